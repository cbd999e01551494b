from functools import partial

import pytest
from pydantic import SecretStr

from app.errors import RefusedError
from app.settings.tools import AtlassianSite
from app.tools.atlassian.api import AtlassianApi
from app.tools.atlassian.bitbucket import Bitbucket
from app.tools.atlassian.confluence import Confluence
from app.tools.atlassian.jira import Jira
from app.tools.tool import CallFailedError, ReadTool
from rules.secrets import Redactor
from tests.world.atlassian import EMAIL, TOKEN, BitbucketStandIn, ConfluenceStandIn, JiraStandIn

FAILING_LOG = "collecting\n" * 3000 + "FAILED tests/test_cart.py::test_total - assert 3 == 4\n"


def api(product, url, *, email=EMAIL, token=TOKEN):
    return AtlassianApi(product, AtlassianSite(url=url, email=email), token and SecretStr(token))


async def call(source, arguments):
    tool = ReadTool(source, Redactor([TOKEN]))
    return await tool.run(tool.check(arguments))


def serving(site):
    with site:
        yield site
    site.assert_no_problems()


@pytest.fixture(scope="module")
def jira_site():
    site = JiraStandIn()
    comments = tuple(f"note {n}" for n in range(10))
    site.add("OPS-1", "Checkout is down", comments, description="502s\ndb_password: swordfish")
    for number in range(2, 50):
        site.add(f"OPS-{number}", f"Issue {number}")
    yield from serving(site)


@pytest.fixture
def jira(jira_site):
    return Jira(api("Jira", jira_site.url))


@pytest.fixture(scope="module")
def confluence():
    site = ConfluenceStandIn()
    for number in range(1, 11):
        site.add(number, f"Runbook {number}", "<p>restart the queue</p>")
    code = "<ac:plain-text-body><![CDATA[helm rollback <name>]]></ac:plain-text-body>"
    site.add(11, "Long", f"<h1>Steps</h1>{code}" + "".join(f"<p>step {n}</p>" for n in range(2000)))
    for _ in serving(site):
        yield Confluence(api("Confluence", f"{site.url}/wiki"))


@pytest.fixture(scope="module")
def bitbucket():
    site = BitbucketStandIn()
    for _ in range(19):
        site.add_pipeline("main", ("Build", "SUCCESSFUL", None))
    site.add_pipeline("fix/cart", ("Build", "SUCCESSFUL", "built"), ("Test", "FAILED", FAILING_LOG))
    site.branches["fix/cart"] = "abc123"
    site.texts["src/abc123/values.yaml"] = "replicas: 2\nsmtpPassword: swordfish\n"
    site.texts["src/main/db.yaml"] = "kind: Secret\ndata:\n  url: c3dvcmRmaXNo\n"
    site.texts["pullrequests/5/diff"] = (
        "diff --git a/poetry.lock b/poetry.lock\n@@ -1 +1 @@\n" + "+hash\n" * 9000
        + "diff --git a/.env b/.env\n@@ -1 +1 @@\n+DB=swordfish\n"
        + "diff --git a/cart.py b/cart.py\n@@ -1 +1 @@\n-total = 4\n+total = 3\n"
    )  # fmt: skip
    for _ in serving(site):
        yield Bitbucket(api("Bitbucket", f"{site.url}/2.0"), ["acme/*"])


async def test_jira_follows_short_pages_and_marks_the_cut(jira, jira_site):
    lines = (await call(jira, 'search text ~ "it\'s down"')).splitlines()
    assert jira_site.requests[-1].query["jql"] == 'text ~ "it\'s down"'
    assert lines[0] == "OPS-1 | Open | Checkout is down"
    assert lines[29:] == ["OPS-30 | Open | Issue 30", "[cut: more issues match; narrow the JQL]"]


async def test_jira_issue_and_comments(jira):
    issue = await call(jira, "issue ops-1")
    assert "502s" in issue
    assert "swordfish" not in issue
    comments = (await call(jira, "comments OPS-1")).splitlines()
    assert (len(comments), comments[0].strip()) == (10, "Dev: note 9")


async def test_jira_data_center_pages_by_offset_with_a_bearer_token():
    with JiraStandIn(data_center=True) as site:
        for number in range(9):
            site.add(f"OPS-{number}", "Slow")
        source = Jira(api("Jira", site.url, email=None), data_center=True)
        assert len((await call(source, "search 'project = OPS'")).splitlines()) == 9


async def test_each_failure_is_explained(jira, jira_site):
    for source, arguments, explanation in [
        (Jira(api("Jira", jira_site.url, token=None)), "issue OPS-1", "not set AUTOFIX_JIRA_TOKEN"),
        (jira, "issue OPS-99", "404. It does not exist"),
        (jira, "search ORDER BY created", "400.*Unbounded"),
        (Jira(jira.api, data_center=True), "search project = OPS", "410.*tools.jira"),
    ]:
        with pytest.raises(CallFailedError, match=explanation):
            await call(source, arguments)


@pytest.mark.parametrize(
    ("site", "tool", "path", "calls"),
    [
        (JiraStandIn, Jira, "", ["search project = OPS", "issue OPS-1", "comments OPS-1"]),
        (partial(JiraStandIn, data_center=True), Jira, "", ["search project = OPS"]),
        (ConfluenceStandIn, Confluence, "/wiki", ["search restart", "page 1"]),
        (BitbucketStandIn, partial(Bitbucket, repositories=["*"]), "/2.0", ["pipelines acme/shop"]),
    ],
)
async def test_an_expired_token_does_not_read_as_nothing_found(site, tool, path, calls):
    with site() as serving:
        source = tool(api("Product", serving.url + path, token="old"))
        for arguments in calls:
            with pytest.raises(CallFailedError, match="must renew AUTOFIX_PRODUCT_TOKEN"):
                await call(source, arguments)


async def test_confluence_is_read_with_a_token_that_may_not_see_users():
    with ConfluenceStandIn() as site:
        site.shows_user = False
        source = Confluence(api("Confluence", f"{site.url}/wiki"))
        assert await call(source, "search restart") == "Nothing found."


async def test_a_short_rate_limit_is_waited_out_once(jira, jira_site):
    jira_site.waits[:] = [0]
    assert "Checkout" in await call(jira, "issue OPS-1")
    for waits in ([0, 0], [600]):
        jira_site.waits[:] = waits
        with pytest.raises(CallFailedError, match="429"):
            await call(jira, "issue OPS-1")


async def test_confluence_search_pages_and_words_stay_words(confluence):
    lines = (await call(confluence, 'search restart "queue\\')).splitlines()
    assert (len(lines), lines[9]) == (10, "10 | Runbook 10 | Runbook 10 & more")
    assert await call(confluence, 'search text ~ "nothing"') == "Nothing found."


async def test_a_long_page_is_read_in_parts(confluence):
    first = await call(confluence, "page https://x.example/wiki/spaces/OPS/pages/11/Long")
    assert first.startswith("11 | Long\nSteps\nhelm rollback <name>\nstep 0\n")
    onward = int(first.rpartition("FIRST_LINE ")[2].rstrip("]"))
    assert (await call(confluence, f"page 11 {onward}")).splitlines()[1] == f"step {onward - 3}"
    assert "no such page" in await call(confluence, "page 404")


async def test_pipelines_come_newest_first(bitbucket):
    lines = (await call(bitbucket, "pipelines acme/shop")).splitlines()
    assert lines[0].startswith("#20 FAILED | fix/cart")
    assert lines[15:] == ["[cut: older pipelines; give a BRANCH]"]
    assert len((await call(bitbucket, "pipelines acme/shop fix/cart")).splitlines()) == 1
    assert "2 FAILED | Test" in await call(bitbucket, "steps acme/shop #20")


async def test_the_failed_steps_log_is_triaged(bitbucket):
    result = await call(bitbucket, "log acme/shop 20")
    assert result.startswith("test: ")
    assert "3001: FAILED tests/test_cart.py::test_total" in result
    assert await call(bitbucket, "log acme/shop 20 build") == "built"
    with pytest.raises(CallFailedError, match="404"):
        await call(bitbucket, "log acme/shop 1 1")


async def test_files_and_diffs_hide_secrets(bitbucket):
    values = await call(bitbucket, "file acme/shop fix/cart values.yaml")
    assert values == "replicas: 2\nsmtpPassword: [REDACTED:autofix]"
    assert "not shown" in await call(bitbucket, "file acme/shop main db.yaml")
    diff = await call(bitbucket, "diff acme/shop #5")
    assert diff.index("+total = 3") < diff.index("poetry.lock") < diff.index("give this PATH")
    assert "swordfish" not in diff


@pytest.mark.parametrize(
    "arguments",
    [
        "pipelines other/shop",
        "pipelines acme/../other/shop",
        "pipelines acme/shop/../../other/shop",
        "file acme/shop main ../../../other/shop/src/main/a",
        "file acme/shop .. a",
        "file acme/shop main config/.env.production",
        "file acme/shop main certs/tls.key",
        "diff acme/shop a/../../../other",
        "steps acme/shop ../../pipelines_config/variables",
        "rerun acme/shop 1",
    ],
)
def test_bitbucket_refuses(bitbucket, arguments):
    with pytest.raises(RefusedError):
        bitbucket.check(arguments)


@pytest.mark.parametrize(
    "arguments", ["issue ../../myself", "page ../1", "delete OPS-1", "search", ""]
)
def test_jira_and_confluence_refuse(jira, confluence, arguments):
    for source in (jira, confluence):
        with pytest.raises(RefusedError):
            source.check(arguments)
