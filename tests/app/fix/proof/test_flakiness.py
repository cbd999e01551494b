from dataclasses import replace
from itertools import chain, cycle, repeat

import pytest

from app.domain.fix import Outcome
from app.fix.proof import flakiness
from app.fix.proof.checks import CommandCheck
from app.fix.proof.flakiness import RepeatCounts

DRAW = "import random\ndef draw():\n    return random.choice([1])\n"
DICE = """\
import time
from lib.draws import draw
def roll():
    return draw()
def sides():
    time.sleep(0)
    return 5
"""
TEST = """\
import os
import unittest

import dice


class Dice(unittest.TestCase):
    def test_it(self):
        self.assertTrue(dice.{}() and os.environ.get("PASS"))
"""


def rounds(counts, failures_before):
    while counts.wants_another():
        counts.count(failed_before=next(failures_before), seconds=counts.round_seconds)
    return counts.rounds


@pytest.mark.parametrize(
    ("seconds", "doubtful", "expected"),
    [(0.1, False, 4), (1, False, 2), (10, False, 1), (10, True, 4), (900, True, 2)],
)
def test_repeats_cost_little_unless_there_is_doubt(seconds, doubtful, expected):
    assert rounds(RepeatCounts(seconds, doubtful), cycle([True])) == expected


@pytest.mark.parametrize(("pattern", "convinces"), [([False, True], True), ([False], False)])
def test_a_failure_that_comes_and_goes_takes_more_runs_to_rule_out(pattern, convinces):
    counts = RepeatCounts(0.1, doubtful=False)
    assert rounds(counts, cycle(pattern)) > 10
    assert counts.is_convincing == convinces


@pytest.mark.parametrize(
    ("function", "edit", "outcome"),
    [
        ("roll", ["5", "6"], Outcome.UNPROVEN),
        ("sides", ["5", "6"], Outcome.FIXED),
        ("sides", {"append": "\n# Six.\nNAME = 'dice'\n"}, Outcome.UNPROVEN),
    ],
    ids=["chance", "no chance", "inert patch"],
)
async def test_a_pass_is_repeated_only_in_doubt(project, monkeypatch, function, edit, outcome):
    """The first run with the patch passes, and no other."""
    passes, execute = chain([False, True], repeat(False)), CommandCheck.execute

    async def rigged(check, workspace, seed):
        script = check.script.model_copy(update={"environment": {"PASS": "yes" * next(passes)}})
        return await execute(replace(check, script=script), workspace, seed)

    monkeypatch.setattr(CommandCheck, "execute", rigged)
    project.write({"dice.py": DICE, "lib/draws.py": DRAW, "test_dice.py": TEST.format(function)})
    patch = project.patch({"dice.py": edit})
    result = await project.prove("python -m unittest", patch)
    assert result.outcome is outcome
    assert ("ran again" in result.reason) == (outcome is Outcome.UNPROVEN)


@pytest.mark.parametrize(
    ("condition", "sizes"),
    [("True", [2, 2, *[1] * 6]), ("hasattr(dice, 'ready')", [2, 2, 1, *[2] * 8])],
    ids=["on its own", "only after another test"],
)
async def test_repeats_leave_out_the_other_tests_where_they_can(
    project, monkeypatch, condition, sizes
):
    seen, execute = [], CommandCheck.execute

    async def counted(*arguments):
        result, tests = await execute(*arguments)
        seen.append(len(tests.named))
        return result, tests

    monkeypatch.setattr(CommandCheck, "execute", counted)
    tests = TEST.replace('dice.{}() and os.environ.get("PASS")', f"dice.roll() and {condition}")
    first = "\n    def test_first(self):\n        dice.ready = True\n"
    project.write({"dice.py": DRAW.replace("draw", "roll").replace("1", "0")})
    project.write({"test_dice.py": tests + first})
    result = await project.prove("python -m unittest", project.patch({"dice.py": ["0", "1"]}))
    assert (result.outcome, result.needs_review, seen) == (Outcome.FIXED, False, sizes)


async def test_runs_that_are_compared_share_the_order_of_sets(project):
    project.write({"state": "broken\n"})
    command = """python -c 'print(hash("a"))' && grep -q fixed state"""
    result = await project.prove(command, project.patch({"state": ["broken", "fixed"]}))
    before, after = (int(entry.output) for entry in result.proof)
    assert before == after


async def test_too_few_rounds_for_a_doubt_need_review(project, monkeypatch):
    monkeypatch.setattr(flakiness, "_SECONDS_FOR_DOUBT", 0)
    project.write({"state": "broken\n"})
    command = "echo $RANDOM && grep -q fixed state"
    result = await project.prove(command, project.patch({"state": ["broken", "fixed"]}))
    assert [finding.rule for finding in result.findings] == ["proof.few-runs"]
