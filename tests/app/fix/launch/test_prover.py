import pytest

from app.domain.fix import LaunchTarget
from app.settings.services import Service
from rules.evidence import Evidence
from rules.service.facts import Stage
from rules.triage import triage
from tests.app.fix import scripts
from tests.app.fix.project import CHECK, DIAGNOSE, UNTESTED, Project
from tests.app.fix.scripts import edit
from tests.world.models import ScriptedModel

SERVER = """\
from http.server import HTTPServer, SimpleHTTPRequestHandler

limit = {"items": 5}["item"]
HTTPServer(("127.0.0.1", 8080), SimpleHTTPRequestHandler).serve_forever()
"""
CRASH = b"""\
Traceback (most recent call last):
  File "/app/server.py", line 3, in <module>
    limit = {"items": 5}["item"]
KeyError: 'item'
"""
FIX_CRASH = edit("server.py", '["item"]', '["items"]')
BREAK_DOUBLE = edit("calc.py", "2 * a", "3 * a")
GIVE_UP = scripts.cannot_fix("It is beyond me.")


@pytest.fixture
def fix_server(tmp_path):
    service = Service(
        repository="acme/shop",
        health="http://shop.test:8080/",
        launch={"command": "python3 server.py"},
    )
    crash = triage(CRASH)
    with ScriptedModel() as model:
        yield lambda *edits: Project(tmp_path, model).fix(
            *DIAGNOSE,
            *scripts.fix(*edits),
            *GIVE_UP,
            files=UNTESTED | {"server.py": SERVER},
            evidence=Evidence(failures=crash.failures, excerpt=crash.excerpt),
            launch=LaunchTarget(service, Stage.START),
        )


async def test_a_patch_that_breaks_a_test_is_unproven_and_each_run_shows_its_own_exit(fix_server):
    result = await fix_server(FIX_CRASH, BREAK_DOUBLE)
    assert (result.outcome, "test_double" in result.reason) == ("unproven", True)
    assert [(entry.command, entry.when, entry.exit) for entry in result.proof] == [
        ("start the service and GET /", "before", 1),
        ("start the service and GET /", "after", 0),
        (CHECK, "after", 1),
    ]


async def test_weakening_the_broken_test_does_not_help(fix_server):
    weaken = edit("tests/test_double.py", "Equal(calc.double(2), 4)", "True(calc.double(2))")
    result = await fix_server(FIX_CRASH, BREAK_DOUBLE, weaken)
    assert (result.outcome, "compares less strictly" in result.reason) == ("unproven", True)
