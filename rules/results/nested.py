"""TAP and the `spec` format of node's runner. Both indent a group's tests and close it after."""

import re
from collections.abc import Iterable

from rules.results.model import Results, Status, Test, numbered

_TAP = (
    r"(?m)^( *)(ok|not ok)(?: \d+(?: -)?| -) "
    r"((?>(?:[^#\\\n]|\\.)*))"  # the title, in which a backslash escapes
    r"(?:# ?(?i:(skip|todo|unloaded)))?"
)
# The block under a result. It quotes the test's error, which may look like a result itself.
_TAP_DETAILS = r"(?m)^( +)---\n(?>(?:(?!\1\.\.\.$)(?:\1.*)?\n)*)"
_SPEC = r"(?m)^( *)([✔✖﹣▶⚠]) (.{1,1000}) \([\d.]+ms\)( # .*)?$"


def read_tap(text: str, root: str = "") -> Results:
    def status(verdict: str, directive: str) -> Status:
        if directive:
            return Status.UNLOADED if directive == "unloaded" else Status.SKIPPED
        return Status.PASSED if verdict == "ok" else Status.FAILED

    results = re.sub(_TAP_DETAILS, "", text)
    return _flatten(
        (
            (len(indent), re.sub(r"\\(.)", r"\1", name.strip()), status(verdict, directive))
            for indent, verdict, name, directive in re.findall(_TAP, results)
        ),
        root,
    )


def read_spec(text: str, root: str = "") -> Results:
    def status(symbol: str, note: str) -> Status:
        if note or symbol in "﹣⚠":
            return Status.SKIPPED
        return Status.FAILED if symbol == "✖" else Status.PASSED

    # Each run ends in its totals, and then lists its failures a second time.
    runs = re.split("(?m)^\u2139 tests \\d+$", text)[:-1]
    lines = (
        (len(indent), name, status(symbol, note))
        for run in runs
        for indent, symbol, name, note in re.findall(_SPEC, _without_recap(run))
    )
    return _flatten(lines, root)


def _without_recap(run: str) -> str:
    return re.sub(r"(?m)^✖ failing tests:\n(?:(?:[ ✖⚠].*|test at .*)?\n)*", "", run)


def _flatten(lines: Iterable[tuple[int, str, Status]], root: str) -> Results:
    """A group is kept only where it failed and none of its tests did."""
    done: list[tuple[int, list[Test]]] = []
    for depth, title, status in lines:
        name = title.removeprefix(f"{root}/")
        members = []
        while done and done[-1][0] > depth:
            members.append(done.pop()[1])
        tests = [(f"{name} > {inner}", was) for member in members[::-1] for inner, was in member]
        if status is Status.FAILED and all(was < Status.FAILED for _, was in tests):
            is_file = re.fullmatch(r"\S+\.[cm]?[jt]s", name)
            tests.append((name, Status.UNLOADED if tests or is_file else status))
        done.append((depth, tests or [(name, status)]))
    return numbered(test for _, tests in done for test in tests)
