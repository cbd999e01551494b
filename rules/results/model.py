"""What became of each test in one run."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum


class Status(IntEnum):
    """In rising order of gravity."""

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
    """Whether a test runner spoke at all, if only to say that it found nothing."""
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
    """Where several speak of one test, the gravest status stands."""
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
