"""A small project, the ways in which it breaks, and how to read what Autofix says of it."""

import re

from tests.app.fix import scripts
from tests.world.github import WORKFLOW, Step

CART = """\
def total(prices, discount=0):
    return sum(prices) - discount


def average(prices):
    return total(prices) / len(prices)
"""
BROKEN_CART = CART.replace("- discount", "+ discount")

FILES = {
    WORKFLOW: """\
name: CI
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: ruff format --check .
      - run: pytest -q
""",
    "AGENTS.md": "Prices are whole cents.\n",
    "pytest.ini": "[pytest]\npythonpath = .\naddopts = --disable-plugin-autoload\n",
    "cart.py": CART,
    "tests/test_cart.py": """\
from cart import total


def test_discount():
    assert total([500, 250], discount=50) == 700
""",
}

EMPTY_CART_TEST = """\
from cart import average


def test_empty_cart():
    assert average([]) == 0
"""


def failing_test(name="test_discount", error="assert 800 == 700"):
    output = f"""\
F                                                                        [100%]
=================================== FAILURES ===================================
________________________________ {name} _________________________________
E       {error}

tests/test_cart.py:5: AssertionError
=========================== short test summary info ============================
FAILED tests/test_cart.py::{name} - {error}
1 failed in 0.01s
"""
    return Step("pytest -q", output, exit_code=1)


def fail(run, step=None, job="test"):
    run.finish_job(job, "failure", steps=[step or failing_test()])
    return run.finish()


def succeed(run, job="test"):
    run.finish_job(job, "success", steps=[Step("pytest -q", "1 passed in 0.01s")])
    return run.finish()


def open_pull(repo, files=None, branch="discounts", **options):
    repo.commit(branch, files or {"cart.py": BROKEN_CART})
    return repo.open_pull(branch, **options)


def fix_discount(*more):
    return [
        *scripts.diagnose("`total` adds the discount.", files=["cart.py"]),
        *scripts.fix(
            scripts.edit("cart.py", "+ discount", "- discount"),
            *more,
            title="Subtract the discount",
            summary="`total` subtracts the discount again.",
            risks="A discount larger than the cart gives a negative total.",
        ),
    ]


def fix_average():
    return [
        *scripts.diagnose("`average` divides by zero for an empty cart.", files=["cart.py"]),
        *scripts.reproduce(
            "tests/test_average.py",
            EMPTY_CART_TEST,
            command="pytest -q tests/test_average.py",
        ),
        *scripts.fix(
            scripts.edit("cart.py", "/ len(prices)", "/ len(prices) if prices else 0"),
            title="Give an empty cart an average of 0",
            summary="`average` no longer divides by zero.",
        ),
    ]


def said(text):
    """The text, with what differs from one run of a test to the next made the same."""
    text = re.sub(r"http://127\.0\.0\.1:\d+", "https://github.test", text)
    text = re.sub(r"\b7\d{9}\b", "ID", text)
    text = re.sub(r"\b(?:[0-9a-f]{40}|[0-9a-f]{7})\b", "SHA", text)
    text = re.sub(r"\b[0-9a-f]{12,16}\b", "HASH", text)
    # Of a tool's real output, which changes with its version, the last line is enough.
    text = re.sub(r"(```console\n.*\n)(?:(?!```).*\n)*(.*\n```)", r"\1…\n\2", text)
    return re.sub(r"\d+\.\d+s\b", "0.01s", text)


def verdict(conversation):
    """The first paragraph of Autofix's first comment."""
    return said(conversation.app_comments[0].body.split("\n\n")[0])


def fix_status(conversation):
    """The paragraph that says how the latest fix stands."""
    status = next(c for c in conversation.app_comments if c.body.endswith("autofix:status -->"))
    return said(status.body.split("\n\n")[1 if hasattr(conversation, "head") else 0])


def last_reply(conversation):
    return said(conversation.app_comments[-1].body.rpartition("\n\n<!--")[0])


def writes(stage):
    """The kinds of every write since the last look, once Autofix has come to rest.

    Edits are left out: how many there are depends on which states a worker happened to see.
    """
    stage.settle()
    edits = ("update_comment", "update_check_run", "update_issue")
    return sorted(w.operation for w in stage.github.take_writes() if w.operation not in edits)


FIRST_REPORT = ["create_check_run", "create_comment"]
REACTION = "react_to_comment"
COMMIT = ["create_blob", "create_commit", "create_tree"]
PULL = [*COMMIT, "add_labels", "create_pull", "create_ref"]


def red_pull(stage, repo, files=None, **options):
    """A pull request whose workflow has really run, and failed."""
    pull = open_pull(repo, files, **options)
    pull.start_run().execute()
    assert writes(stage) == FIRST_REPORT
    return pull
