"""Whatever passes a guard only reads what it may, and every refusal says what to do instead.

No program starts and nothing is dialled: a call is only checked, or runs against fakes.
"""

import asyncio
import re
import shlex
from contextlib import suppress
from posixpath import normpath
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import httpx2
from hypothesis import example, given, settings
from hypothesis import strategies as st

from app.errors import RefusedError
from app.github.reader import Reader
from app.investigate.github import GitHubSource
from app.settings.tools import AtlassianSite, Cluster, Subscription
from app.tools.atlassian.api import AtlassianApi
from app.tools.atlassian.bitbucket import Bitbucket
from app.tools.atlassian.confluence import Confluence
from app.tools.atlassian.jira import Jira
from app.tools.az import Azure
from app.tools.health import HealthCheck
from app.tools.kubectl.tool import Kubectl
from app.tools.tool import CallFailedError, ReadTool
from rules.secrets import Redactor

QUICK = settings(max_examples=100)
ADVICE = r"\b(Add|Give|Leave|Make|Name|Read|Say|Select|Sort|Try|Use|Write) "
OURS, THEIRS = (f"00000000-0000-0000-0000-00000000000{letter}" for letter in "ab")
SIGNS = [*"-=,./\\@#?%:;&*'\"`$ \t\n", "--", "..", "../", "%2e%2e/", "%2f", "\N{KELVIN SIGN}", "é"]


def calls(usual, hostile):
    """Usual calls, with hostile words and signs put in anywhere, and parts taken out."""
    hostile = hostile.split()
    pieces = st.sampled_from([*SIGNS, *hostile, *(f" {word} " for word in hostile)])
    edits = st.lists(
        st.tuples(st.integers(0, 150), st.sampled_from([0, 0, 1, 4]), pieces), max_size=3
    )

    def edited(call, edits):
        for position, length, piece in edits:
            start = min(position % (len(call) + 5), len(call))
            call = call[:start] + piece + call[start + length :]
        return call

    return st.builds(edited, st.sampled_from(usual), edits)


def checked(source, arguments):
    try:
        return ReadTool(source, Redactor()).check(arguments)
    except RefusedError as refusal:
        complaint = str(refusal)
    assert re.search(ADVICE, complaint), complaint
    return None


def run(call):
    with suppress(CallFailedError):
        asyncio.run(call.fetch())


KUBECTL_CALLS = calls(
    [
        "get pods,svc -n shop -l app=api -o wide",
        "get deploy/api cm/settings -Aojsonpath={.items[*].metadata.name}",
        "describe pod api --context dev",
        "logs deploy/api -pc web --tail 5 --since=1h",
        "events --for pod/api --types=Warning",
        "rollout status sts db",
        "top no --sort-by cpu",
    ],
    "secret secrets.v1. ,secret secret/db all config delete restart -w -f -k -s "
    "-shttps://evil.test --raw=/api --as=admin --kubeconfig=/k --token=x --context=prod -o -n "
    "-l --template -ogo-template-file=/f -ojsonpath-file=/f --tail=-1 --limit-bytes=0 "
    "--watch=true",
)
KUBECTL_READS = (
    r"(get|describe|logs|top|events|version|api-resources|rollout (history|status))"
    r"( [A-Za-z0-9][\w.,:/-]*)*"
)
KUBECTL_UNSAFE = (
    r"as.*|ca.*|cl(uster|ient-).*|f(ile|ollow).*|insec.*|ku.*|prof.*|raw|server|token|user"
)


@QUICK
@given(KUBECTL_CALLS)
@example("get pods -o wide=")
def test_kubectl(arguments):
    if not (call := checked(Kubectl({"dev": Cluster(context="aks-dev")}), arguments)):
        return
    _, *words = shlex.split(call.shown)
    plain = [word for word in words if not word.startswith("--")]
    flags = dict(word[2:].split("=", 1) for word in words[len(plain) :])
    assert re.fullmatch(KUBECTL_READS, " ".join(plain), re.ASCII)
    targets = plain[2:] if plain[0] == "rollout" else plain[1:]
    kinds = [*targets[:1], *(one for one in targets if "/" in one), flags.get("for", "")]
    assert not any("secret" in one.partition("/")[0].replace("externalsecret", "") for one in kinds)
    assert not any(re.fullmatch(KUBECTL_UNSAFE, name) for name in flags)
    assert flags["context"] == "aks-dev"
    assert flags.get("output", "json") in ("json", "wide", "name")
    assert flags.get("watch", "false") == "false"
    assert "template" not in flags
    assert plain[0] != "logs" or (int(flags["tail"]) > 0 and int(flags["limit-bytes"]) > 0)


AZ_CALLS = calls(
    [
        "aks show -g shop -n main",
        "storage account list --query [].name -o tsv",
        f"vm show --ids /subscriptions/{OURS}/resourceGroups/g/providers/M.C/machines/web -d",
        "monitor metrics list --resource web --resource-type M.C/machines --metric 'Used CPU'",
        "vm list --tag team=shop --subscription dev",
    ],
    f"""@/etc/passwd =@f keys secret delete --debug --sub --subscription {THEIRS} -n -g -s --ids
    /subscriptions/{THEIRS} --resource --resource-id --query [@,@] --include-user-data""",
)


@QUICK
@given(AZ_CALLS)
@example("'vm list'")
def test_az(arguments):
    if not (call := checked(Azure({"dev": Subscription(id=OURS)}), arguments)):
        return
    command, words = call.shown.partition(" -")[0], shlex.split(call.shown)
    assert re.fullmatch(r"az [a-z -]+ (show|list)", command)
    assert not {"keys", "secret"} & set(command.split())
    assert not {"--debug", "--query", "--include-user-data", "--sub"} & set(words)
    assert "@" not in call.shown
    ids = [word.lower() for word in words if word.startswith("/")]
    assert all(f"{normpath(one)}/".startswith(f"/subscriptions/{OURS}/") for one in ids)
    assert call.shown.endswith(f" --subscription {OURS} --output json --only-show-errors")


URLS = calls(
    ["https://api.example.com/health", "eu.shop.example:443/a?b=c", "http://db.corp:8080/"],
    "evil.test @evil.test //evil.test .shop.example :6443 xn-- [::1] 127.0.0.1 localhost",
)
PUBLIC, PRIVATE = "93.184.216.34", "10.0.0.5"


@QUICK
@given(URLS, st.none() | URLS, st.sampled_from([PUBLIC, PRIVATE, "127.0.0.1", "fe80::1"]))
def test_health_check(url, location, address):
    requests = []

    async def resolve(host, port):
        return [address]

    def answer(request):
        requests.append(request)
        redirect = [(b"location", location.encode())] if location else []
        return httpx2.Response(302, headers=redirect, stream=httpx2.ByteStream(b""))

    hosts, transport = ["api.example.com", "*.shop.example"], httpx2.MockTransport(answer)
    if call := checked(HealthCheck(hosts, ["db.corp:8080"], resolve, transport), url):
        run(call)
    for request in requests:
        host = request.headers["host"]
        assert re.fullmatch(r"(api\.example\.com|[\w.-]+\.shop\.example)\.?|db\.corp\.?:8080", host)
        assert request.url.host in ([PUBLIC, PRIVATE] if host.endswith(":8080") else [PUBLIC])
        assert (request.method, request.url.userinfo) == ("GET", b"")


def arrives_as(url):
    """The path that a server sees if it decodes first, and resolves dots afterwards."""
    return normpath(unquote(urlsplit(str(httpx2.URL(url))).path))


ATLASSIAN_CALLS = calls(
    [
        *("pipelines acme/shop main", "log acme/shop 20 Build", "diff acme/shop a..b src/"),
        *("file acme/shop fix/cart src/cart.py 3", "file acme/shop main src/cart.py"),
        *("issue OPS-1", "comments OPS-1", 'search text ~ "down"', "page 11 3"),
    ],
    "other/vault /../../other/vault .env /.env /. {0} myself pipelines_config/variables",
)
ATLASSIAN_READS = (
    r"/repositories/acme/[^/]+/(pipelines(/[^/]+/steps)?|src/.+(?<!/\.env)|(diff|refs/branches)/.+"
    r"|pullrequests/\d+/diff)|/rest/api/(search|3/search/jql|2/issue/\w+-\d+(/comment)?)"
)


@QUICK
@given(ATLASSIAN_CALLS)
def test_atlassian(arguments):
    class Recording(AtlassianApi):
        async def text(self, path, query=None, accept=""):
            assert re.fullmatch(
                ATLASSIAN_READS, arrives_as(self.base + path), re.IGNORECASE | re.DOTALL
            )
            raise CallFailedError

    api = Recording("Site", AtlassianSite(url="https://site.test"), None)
    for source in (Bitbucket(api, ["acme/*"]), Jira(api), Confluence(api)):
        if call := checked(source, arguments):
            run(call)


GITHUB_CALLS = calls(
    [
        *("runs acme/shop main", "run acme/shop 12", "deployments acme/shop 'UAT west'"),
        *("file acme/shop src/cart.py main 3", "diff acme/shop v1...fix/cart", "diff acme/shop #5"),
    ],
    "other/vault /../../other/vault .env /.env /. ... actions/secrets",
)
GITHUB_READS = (
    r"/repos/acme/[^/]+/(actions/runs(/\d+)?|deployments|pulls/\d+|(commits|compare)/.+"
    r"|contents(/.+)?(?<!/\.env))"
)


@QUICK
@given(GITHUB_CALLS)
def test_github(arguments):
    async def find(repository):
        async def request(_method_or_model, path, **_):
            url = f"https://github.test/repos/{repository}{path}"
            assert re.fullmatch(GITHUB_READS, arrives_as(url), re.IGNORECASE | re.DOTALL)
            raise CallFailedError

        read = Reader(SimpleNamespace(request=request, get=request))
        return SimpleNamespace(read=read, repository=SimpleNamespace(default_branch="main"))

    if call := checked(GitHubSource(["acme/*"], find), arguments):
        run(call)
