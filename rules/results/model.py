"""What became of each test in one run, and how two runs compare."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum


class Status(IntEnum):
    """From best to worst."""

    PASSED = 0
    SKIPPED = 1
    FAILED = 2
    UNLOADED = 3
    """Not a test, but a file or package whose tests could not be loaded."""


Test = tuple[str, Status]


@dataclass(frozen=True, slots=True)
class Results:
    named: dict[str, Status] = field(default_factory=dict)
    """By full name: `module::function[case]`, `package::Test/case` or `group > title`."""
    unnamed: int = 0
    """Tests that passed, where the runner only counts them."""
    from_runner: bool = False
    """Whether a test runner reported at all, if only to say that it found nothing."""
    on_request: bool = False
    """Whether it wrote a report where it was asked to, which project code has no reason to do."""

    def having(self, *statuses: Status) -> list[str]:
        return [name for name, status in self.named.items() if status in statuses]

    @property
    def failing(self) -> list[str]:
        return self.having(Status.FAILED, Status.UNLOADED)

    @property
    def passes(self) -> int:
        return len(self.having(Status.PASSED)) + self.unnamed

    @property
    def ran(self) -> int:
        return self.passes + len(self.failing)


def numbered(tests: Iterable[Test]) -> Results:
    """Keeps tests of the same name apart, by their order."""
    seen: Counter[str] = Counter()
    named = {}
    for name, status in tests:
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} #{seen[name]}"] = status
    return Results(named, from_runner=bool(named))


def merged(parts: Iterable[Results]) -> Results:
    """Merges results. Where several name one test, its worst status is kept."""
    named: dict[str, Status] = {}
    unnamed, from_runner, on_request = 0, False, False
    for part in parts:
        for name, status in part.named.items():
            named[name] = max(status, named.get(name, status))
        unnamed += part.unnamed
        from_runner |= part.from_runner
        on_request |= part.on_request
    return Results(named, unnamed, from_runner, on_request)


def family(name: str) -> str:
    """The name without its parameters, which all cases of one test function share."""
    name = re.sub(r" #\d+$", "", name)
    function = None if " > " in name else re.search(r"::\w+(?=[\[/]|$)", name)
    return name[: function.end()] if function else name


def own_name(name: str) -> str:
    """The name as the test's source spells it."""
    return family(name).rpartition(" > " if " > " in name else "::")[2]


@dataclass(frozen=True, slots=True)
class Comparison:
    fixed: list[str]
    """Failed before and pass now."""
    broken: list[str]
    """Fail now and did not before."""
    still_failing: list[str]
    missing: list[str]
    """Ran before, and are skipped or gone now."""
    replaced: list[str]
    """Cases that are gone, while their test function has as many others in their place."""


def compare(before: Results, after: Results) -> Comparison:
    failed = set(before.failing)
    added = [name for name in after.having(Status.PASSED) if name not in before.named]
    ran = before.having(Status.PASSED, Status.FAILED)
    absent, replaced = _pair_cases([name for name in ran if name not in after.named], added)
    missing = [name for name in ran if after.named.get(name) is Status.SKIPPED]
    # Where a runner only counts its passes, a test that starts to pass just loses its name.
    nameless = after.unnamed - before.unnamed
    if nameless < 0 and (lost := -nameless - len(set(after.failing) - failed)) > 0:
        missing.append(f"{lost} that the runner does not name")
    if nameless < len(absent):
        missing += absent
    for name in before.having(Status.UNLOADED):
        if name not in after.named and after.passes <= before.passes and not after.failing:
            missing.append(name)
    unaccounted = {*missing, *after.failing, *after.having(Status.SKIPPED)}
    return Comparison(
        fixed=[name for name in before.failing if name not in unaccounted],
        broken=[name for name in after.failing if name not in failed],
        still_failing=[name for name in after.failing if name in failed],
        missing=missing,
        replaced=replaced,
    )


def _pair_cases(absent: list[str], added: list[str]) -> tuple[list[str], list[str]]:
    """Splits absent cases into missing and replaced: a case's name changes with its values."""
    spare = Counter(map(_template, added))
    unpaired: list[str] = []
    replaced: list[str] = []
    for name in absent:
        spare[_template(name)] -= 1
        (replaced if spare[_template(name)] >= 0 else unpaired).append(name)
    return unpaired, replaced


def _template(name: str) -> str:
    """The name without a case's values, which JavaScript's runners write into its title."""
    return re.sub(r"-?\d[\d.]*", "", name) if " > " in name else family(name)
