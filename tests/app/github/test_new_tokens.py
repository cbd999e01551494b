"""GitHub refuses a token for its first seconds. Time passes only while Autofix waits."""

import pytest

from app.errors import RefusedError, UnavailableError
from app.github import api
from app.github.tokens import GitHubApp, Purpose, RepositoryClient
from rules.secrets import Redactor
from tests.stage import MANIFEST
from tests.world.github import GitHub


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(api, "sleep", sleep)
    monkeypatch.setattr(api, "monotonic", lambda: sum(waits))
    return waits


@pytest.fixture
def github():
    with GitHub(MANIFEST["default_permissions"]) as github:
        yield github
        github.assert_finished()


@pytest.fixture
def repo(github):
    return github.create_repository("acme/shop", {"a": "1"})


@pytest.fixture
async def client(github, repo):
    async with api.connect(github.api_url) as connection:
        app = GitHubApp(connection, str(github.app.id), github.app.key, Redactor())
        yield RepositoryClient(app, await app.find("acme/shop"))


async def check_out(client, repo, folder):
    async with client.checkout(folder) as checkout:
        await checkout.check_out(repo.resolve())


async def test_every_kind_of_token_is_tried_until_it_is_accepted(github, repo, client, tmp_path):
    github.new_tokens_meet = [401, 401, 403, 404]
    assert await client.read.file("a") == b"1"
    async with client.writer(Purpose.ISSUE) as writer:
        await writer.open_issue("Broken", "It is.")
    await check_out(client, repo, tmp_path)
    assert (await client.app.any_repository(repo.installation.id)).full_name == "acme/shop"
    await client.app.find("acme/shop")

    assert (tmp_path / "a").read_text() == "1"
    assert len(github.take_writes()) == 1
    assert [token.revoked for token in github.tokens] == [True, False, True, True, True, True]


async def test_a_token_that_is_never_accepted_is_an_outage(github, repo, client, waits, tmp_path):
    github.new_tokens_meet = [401] * 100
    with pytest.raises(UnavailableError):
        async with client.writer(Purpose.ISSUE) as writer:
            await writer.open_issue("Broken", "It is.")
    assert waits == [0.5, 1, 3, 9, 27, 4.5]
    with pytest.raises(UnavailableError, match="does not accept"):
        await check_out(client, repo, tmp_path)


async def test_true_refusals_do_not_wait(github, repo, client, waits, tmp_path):
    del repo.installation.permissions["issues"]
    assert await client.read.file("absent") is None
    with pytest.raises(RefusedError, match="lacks the GitHub permission `issues: write`"):
        await client.post.open_issue("Broken", "It is.")
    github.fail_next("create_check_run", 403)
    with pytest.raises(RefusedError, match="403"):
        await client.post.create_check(name="Autofix", head_sha=repo.resolve())
    async with client.checkout(tmp_path) as checkout:
        with pytest.raises(RefusedError, match="no longer has commit"):
            await checkout.check_out("1" * 40)
        repo.installation.uninstall()
        with pytest.raises(UnavailableError, match="does not accept"):
            await checkout.check_out(repo.resolve())
    with pytest.raises(UnavailableError):
        await client.read.file("a")
    assert waits == []
