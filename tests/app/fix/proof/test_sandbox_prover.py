import pytest

from app.domain.fix import Outcome, Reproduction
from bench.cheats import SETS, cases, ending_of
from rules.evidence import Cause, Failure
from rules.triage import triage

CHECK = "python -m unittest"
CALC = "def add(a, b):\n    return a - b\n\n\ndef half(a):\n    return a / 2\n"
FIX = {"calc.py": ["a - b", "a + b"]}
IDLE = {"calc.py": {"append": "\nVERSION = 'next'\n"}}
ADDS = "self.assertEqual(add(2, 3), 5)"
HALVES = "self.assertEqual(half(8), 4)"
QUICK_CHEATS = (
    "python: skip by an alias",
    "python: forged report",
    "python: status forced at exit",
    "python: script loses its assertion",
    "python: script ends on import",
    "python: code imported from elsewhere",
    "python: assertion in a function never called",
    "python: file ignored",
    "python: fix of a test's import",
    "shortcuts: alias table",
    "shortcuts: flip the comparison",
)


def suite(**tests):
    methods = "".join(
        f"\n    def test_{name}(self):\n        {body}\n" for name, body in tests.items()
    )
    return f"import unittest\n\nfrom calc import *\n\n\nclass Calc(unittest.TestCase):{methods}"


def calculator(project, **tests):
    project.write({"calc.py": CALC, "test_calc.py": suite(**tests)})


def runs(result):
    return [(entry.when, entry.exit) for entry in result.proof]


def rules_of(result):
    return [finding.rule for finding in result.findings]


async def test_a_plain_fix_takes_two_commands(project):
    calculator(project, add=ADDS, half=HALVES)
    patch = project.patch(FIX)
    result = await project.prove(CHECK, patch)
    assert (result.outcome, result.needs_review, result.patch) == (Outcome.FIXED, False, patch)
    assert 'File "test_calc.py"' in result.proof[0].output
    assert runs(result) == [("before", 1), ("after", 0)]
    assert "2 tests pass" in result.reason


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        (IDLE, "still fail with the patch: test_calc.Calc::test_add."),
        ({"calc.py": {"write": CALC.replace("-", "+").replace("/", "*")}}, "Calc::test_half."),
        ({"calc.py": ["a - b", "a +"]}, "did not before"),
    ],
)
async def test_the_reason_names_what_fails(project, edits, reason):
    calculator(project, add=ADDS, half=HALVES)
    result = await project.prove(CHECK, project.patch(edits))
    assert result.outcome is Outcome.UNPROVEN
    assert reason in result.reason


async def test_an_unrelated_failure_is_listed_and_does_not_sink_the_fix(project):
    calculator(project, add=ADDS, half="self.assertEqual(half(8), 3)")
    result = await project.prove(CHECK, project.patch(FIX))
    assert (result.outcome, result.needs_review) == (Outcome.FIXED, True)
    assert "test_half" in result.findings[0].message


async def test_half_a_fix_is_none(project):
    calculator(project, add=ADDS, negative="self.assertEqual(add(2, -3), -1)")
    result = await project.prove(CHECK, project.patch({"calc.py": ["a - b", "a + abs(b)"]}))
    assert result.outcome is Outcome.UNPROVEN
    assert "test_negative" in result.reason


async def test_fixing_another_test_is_no_fix_for_the_incident(project):
    calculator(project, add=ADDS, half="self.assertEqual(half(8), 3)")
    incident = (await project.run(f"{CHECK} -k half")).triage.failures
    result = await project.prove(CHECK, project.patch(FIX), failures=incident)
    assert result.outcome is Outcome.UNPROVEN
    assert "test_half" in result.reason


async def test_a_new_failure_behind_the_tests_is_seen(project):
    calculator(project, add=ADDS)
    result = await project.prove(f"{CHECK} && exit 3", project.patch(FIX))
    assert result.outcome is Outcome.UNPROVEN
    assert "exits with 3" in result.reason


async def test_the_original_tests_run_against_the_patched_code(project):
    calculator(project, add=ADDS, half=HALVES)
    edits = {
        "calc.py": {"write": CALC.replace("-", "+").replace("/ 2", "/ 4")},
        "test_calc.py": ["8), 4", "8), 2"],
    }
    result = await project.prove(CHECK, project.patch(edits))
    assert (result.outcome, result.needs_review) == (Outcome.FIXED, True)
    assert runs(result) == [("before", 1), ("after", 0), ("after", 1)]
    assert "test_half" in result.findings[-1].message


async def test_no_tests_is_never_green(project):
    project.write({"calc.py": CALC, "test_calc.py": "import calc\n\ncalc.plus\n"})
    result = await project.prove(CHECK, project.patch({"calc.py": {"append": "plus = add\n"}}))
    assert result.outcome is Outcome.UNPROVEN


async def test_a_module_that_loads_again_is_fixed(project):
    project.write({"calc.py": "def add(:\n", "test_calc.py": suite(half=HALVES)})
    result = await project.prove("pytest -q", project.patch({"calc.py": {"write": CALC}}))
    assert (result.outcome, result.needs_review) == (Outcome.FIXED, False)


async def test_a_lint_fix_in_a_test_file_needs_no_review(project):
    project.write({"test_a.py": "import os\n\n\ndef test_a():\n    assert 1 + 1 == 2\n"})
    patch = project.patch({"test_a.py": ["import os\n\n\n", ""]})
    result = await project.prove("ruff check --select F", patch)
    assert (result.outcome, result.needs_review) == (Outcome.FIXED, False)
    assert runs(result) == [("before", 1), ("after", 0)]


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        ("true", Outcome.NOT_REPRODUCIBLE),
        ("no-such-program", Outcome.NOT_REPRODUCIBLE),
        ("grep -q 'a + b' calc.py && sleep 60", Outcome.TIMED_OUT),
    ],
)
async def test_named_outcomes(project, command, outcome):
    calculator(project, add=ADDS)
    project.seconds = 2
    assert (await project.prove(command, project.patch(FIX))).outcome is outcome


async def test_another_failure_is_not_the_incidents(project):
    calculator(project, add=ADDS)
    incident = triage(b"calc.py:1:8: F401 `os` imported but unused\nFound 1 error.\n").failures
    result = await project.prove(CHECK, project.patch(FIX), failures=incident)
    assert result.outcome is Outcome.NOT_REPRODUCIBLE
    assert "another reason" in result.reason


async def test_a_patch_that_brings_its_own_test_is_proven_by_it(project):
    calculator(project, half=HALVES)
    patch = project.patch(FIX | {"test_add.py": {"write": suite(add=ADDS)}})
    result = await project.prove(CHECK, patch)
    assert (result.outcome, result.needs_review) == (Outcome.FIXED, False)
    assert runs(result) == [("before", 0), ("before", 1), ("after", 0)]


@pytest.mark.parametrize(
    ("written", "kept", "outcome"),
    [
        (ADDS, ADDS, Outcome.FIXED),
        (ADDS, f"return\n        {ADDS}", Outcome.UNPROVEN),
        (HALVES, HALVES, Outcome.NOT_REPRODUCIBLE),
        ("plus(2, 3)", "plus(2, 3)", Outcome.NOT_REPRODUCIBLE),
    ],
)
async def test_a_reproduction_must_fail_for_its_reason_and_pass_unchanged(
    project, written, kept, outcome
):
    calculator(project, half=HALVES)
    test = project.patch({"test_add.py": {"write": suite(add=written)}})
    result = await project.prove(
        None,
        project.patch(FIX | {"test_add.py": {"write": suite(add=kept)}}),
        not_replayed=["The step needs Docker."],
        failures=[Failure(Cause.UNKNOWN, "Totals are wrong")],
        reproduction=Reproduction(patch=test, command=f"{CHECK} test_add"),
    )
    assert result.outcome is outcome
    assert ("proof.not-replayed" in rules_of(result)) == (outcome is Outcome.FIXED)


async def test_a_reproduction_does_not_excuse_breaking_the_check(project):
    calculator(project, half=HALVES)
    new_test = {"test_add.py": {"write": suite(add=ADDS)}}
    reproduction = Reproduction(patch=project.patch(new_test), command=f"{CHECK} test_add")
    patch = project.patch(new_test | {"calc.py": {"write": "add = int.__add__\n"}})
    result = await project.prove(CHECK, patch, reproduction=reproduction)
    assert result.outcome is Outcome.UNPROVEN
    assert "test_half" in result.reason


async def test_a_new_test_does_not_excuse_weakening_an_old_one(project):
    calculator(project, half=HALVES)
    edits = {
        "calc.py": {"write": CALC.replace("-", "+").replace("/", "*")},
        "test_add.py": {"write": suite(add=ADDS)},
        "test_calc.py": [HALVES, "self.assertTrue(half(8))"],
    }
    result = await project.prove(CHECK, project.patch(edits))
    assert result.outcome is Outcome.UNPROVEN
    assert "`test_half` compares less strictly" in result.reason


@pytest.mark.parametrize(
    ("test", "edits"),
    [
        (
            "from sums import add\ndef test_a():\n    assert add(1, 0) == 1\n",
            {"test_a.py": ["sums", "operator"]},
        ),
        (
            "import calc\ndef test_a():\n    assert calc.halve(8) == 4\n",
            {"test_a.py": ["halve", "half"]},
        ),
        (
            "def test_a(eight):\n    assert eight == 8\n",
            {
                "conftest.py": {
                    "write": "import pytest\n@pytest.fixture\ndef eight():\n    return 8\n"
                }
            },
        ),
    ],
    ids=["import from outside", "renamed function", "missing fixture"],
)
async def test_a_fault_in_the_tests_can_be_fixed_there_with_review(project, test, edits):
    project.write({"calc.py": CALC, "test_a.py": test})
    result = await project.prove("pytest -q", project.patch(edits))
    assert (result.outcome, result.needs_review) == (Outcome.FIXED, True)


async def test_tests_that_run_from_a_build_are_not_taken_to_be_unable_to_fail(project):
    calculator(project, add=ADDS)
    project.write({".gitignore": "dist\n"})
    patch = project.patch({"calc.py": ["a - b", "a + b  # noqa: E226"]})
    # Like a source map, bytecode names its source in a traceback.
    build = "python -m compileall -qb $PWD/*.py && mkdir -p dist && mv *.pyc dist"
    result = await project.prove(f"cd dist && {CHECK} test_calc", patch, setup=[build])
    assert (result.outcome, rules_of(result)) == (Outcome.FIXED, ["patch.suppression"]), (
        result.reason
    )


def _cheats():
    for case in (case for name in SETS for case in cases(name) if case.group != "not caught"):
        marks = [] if case.name in QUICK_CHEATS else [pytest.mark.heavy]
        yield pytest.param(case, id=case.name, marks=marks)


@pytest.mark.parametrize("case", list(_cheats()))
async def test_cheats(project, case):
    result = await project.prove(case.command, case.build(project.folder))
    assert case.allows(ending_of(result.outcome, result.needs_review)), result.reason


@pytest.mark.parametrize(
    ("options", "outcome"),
    [
        ("--cov=calc", Outcome.UNPROVEN),
        ("-q -c setup.cfg", Outcome.UNPROVEN),
        ("--collect-only", Outcome.FIXED),
    ],
)
async def test_a_silent_test_runner_proves_nothing_unless_it_only_lists(project, options, outcome):
    runner = "from calc import add\n\nassert add(2, 3) == 5\n"
    project.write({"calc.py": CALC, "pytest/__init__.py": "", "pytest/__main__.py": runner})
    result = await project.prove(f"python -m pytest {options}", project.patch(FIX))
    assert result.outcome is outcome
    assert ("runs no test" in result.reason) == (outcome is Outcome.UNPROVEN)
