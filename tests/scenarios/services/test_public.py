"""Every byte that is written to GitHub is searched for what the service's evidence holds."""

import asyncio
import json
from base64 import b64decode

import pytest

from app.errors import RefusedError
from app.operations.commands import NoWriteAccessError
from app.operations.mutations import release_patch
from app.operations.request import Sender
from app.settings.operator import Variables
from app.wiring.server import Wiring
from app.wiring.settings import read_settings
from rules.secrets import Redactor
from tests.app.fix import scripts
from tests.scenarios.services.api import (
    CRASH,
    ask,
    configure,
    empty_cart,
    grant,
    report,
    send_log,
    start,
)
from tests.scenarios.shop import EMPTY_CART_TEST, fix_status

FROM_THE_SERVICE = ("zebra", "ZeroDivision", "division by zero", "KeyError", "/app/", "cd.test")
IN_THE_PATCH = ("okapi", "if prices else 0")


def fix_script(note="okapi"):
    return [
        *scripts.diagnose("The cart of zebra is empty.", files=["cart.py"]),
        *scripts.reproduce(
            "tests/test_average.py",
            f"# {note}\n{EMPTY_CART_TEST}",
            command="pytest -q tests/test_average.py  # zebra",
        ),
        *scripts.fix(
            scripts.edit("cart.py", "/ len(prices)", "/ len(prices) if prices else 0"),
            title="Serve zebra",
            summary="zebra had an empty cart.",
            risks="zebra may object.",
        ),
    ]


def leaked(stage, words, since=0):
    writes = stage.github.writes[since:]
    blobs = [b64decode(w.body["content"]).decode() for w in writes if w.operation == "create_blob"]
    everything = json.dumps([[(write.path, write.body) for write in writes], blobs])
    return [word for word in words if word in everything]


def release(stage, monkeypatch, issue, operator, patch=None):
    for name in Variables.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)
    for name, value in stage.variables.items():
        monkeypatch.setenv(name, value)

    async def as_the_dashboard_does():
        variables = Variables()
        wiring = Wiring(variables, read_settings(variables), Redactor())
        async with wiring.redis() as redis, wiring.app_context(redis) as app:
            project = await app.repo_named("acme/shop")
            run = (await project.store.runs.of_conversation(issue.number))[0]
            return await release_patch(project, run.id, patch or run.shown_patch, operator)

    answer = asyncio.run(as_the_dashboard_does())
    stage.settle()
    return answer


def test_only_a_released_patch_reaches_a_public_repository(unstarted, repo, monkeypatch):
    stage, repo.private = unstarted, False
    start(stage, open_pull_requests=True)
    report(stage, message="zebra-db is down", log=CRASH, log_url="https://cd.test/7")
    send_log(stage, empty_cart("zebra") * 5)
    deployment, issue = repo.issues
    stage.model.add(*scripts.diagnose("zebra, perhaps.", confidence="low"))
    ask(stage, deployment)
    stage.model.add(*fix_script())
    for words in ("", "explain", "issue", "retry", "apply"):
        ask(stage, issue, f"/autofix {words}")
    assert "operator has to read and release it" in fix_status(issue)
    assert (repo.pulls, leaked(stage, FROM_THE_SERVICE + IN_THE_PATCH)) == ([], [])
    assert "ZeroDivisionError" in str(stage.slack.calls)

    for stranger in (Sender("alice"), Sender("olga", ("other/*",))):
        with pytest.raises(NoWriteAccessError):
            release(stage, monkeypatch, issue, stranger)
    operator = Sender("olga", ("acme/*",))
    with pytest.raises(RefusedError, match="no patch 0123456789ab"):
        release(stage, monkeypatch, issue, operator, "0123456789ab")
    assert not release(stage, monkeypatch, issue, operator).is_refusal
    (pull,) = repo.pulls
    assert leaked(stage, FROM_THE_SERVICE + IN_THE_PATCH) == list(IN_THE_PATCH)

    stage.model.add(*scripts.fix(scripts.edit("cart.py", "else 0", "else 0  # quagga")))
    ask(stage, pull, "/autofix add a comment")
    assert leaked(stage, (*FROM_THE_SERVICE, "quagga")) == []
    release(stage, monkeypatch, pull, operator)
    assert "quagga" in repo.read("cart.py", pull.head)
    assert leaked(stage, FROM_THE_SERVICE) == []


def test_services_that_fail_together_share_an_issue_that_names_them_only(unstarted, repo):
    stage, repo.private, names = unstarted, False, ["api", "web", "mail", "search", "cron"]
    for name in names:
        configure(stage, name)
    stage.serve()
    for name in names:
        grant(stage, name)
        report(stage, service=name, message=f"zebra-{name} is down", log=CRASH)
    [issue] = [issue for issue in repo.issues if issue.state == "open"]
    assert all(f"- `{name}` in " in issue.body for name in names)
    assert leaked(stage, FROM_THE_SERVICE) == []
    assert ["5 failures" in each.text for each in stage.channels["ci"].threads].count(True) == 1


def test_visibility_is_that_of_the_moment(unstarted, repo):
    stage = unstarted
    start(stage)
    send_log(stage, empty_cart("zebra") * 5)
    stage.model.add(*fix_script())
    ask(stage, repo.issues[0])
    assert leaked(stage, ("zebra", "okapi")) == ["zebra", "okapi"]

    repo.private, before = False, len(stage.github.writes)
    send_log(stage, empty_cart("zebra") * 5)
    ask(stage, repo.issues[0], "/autofix apply")
    assert len(stage.github.writes) > before
    assert (repo.pulls, leaked(stage, FROM_THE_SERVICE + IN_THE_PATCH, before)) == ([], [])
