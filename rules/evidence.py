"""The records that rules produce: findings, failures, and the evidence for a fix."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

MAX_MESSAGE_CHARS = 2000


class Cause(StrEnum):
    TEST = "test"
    COMPILE = "compile"
    TYPES = "types"
    LINT = "lint"
    FORMAT = "format"
    DEPENDENCY = "dependency"
    CONFIG = "config"
    INFRASTRUCTURE = "infrastructure"
    POLICY = "policy"
    UNKNOWN = "unknown"


class Severity(StrEnum):
    """How serious a finding is. An error blocks a patch, and a warning marks it for review."""

    ERROR = "error"
    WARNING = "warning"
    NOTICE = "notice"


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing that a rule saw."""

    rule: str
    severity: Severity
    message: str
    path: str | None = None
    line: int | None = None
    next: str | None = None
    """The command to run next."""
    fingerprint: str | None = None
    """Equal for the same complaint in CI's log and in a replay's output."""
    remedy: str | None = None
    """The name of the remedy that repairs this complaint without a model."""

    @property
    def location(self) -> str:
        return ":".join(str(part) for part in (self.path, self.line) if part)


@dataclass(frozen=True, slots=True)
class ExcerptLine:
    line: int
    text: str


@dataclass(frozen=True, slots=True)
class Failure:
    """Findings that belong together. Each failure becomes one incident."""

    cause: Cause
    summary: str
    fingerprint: str | None = None
    findings: tuple[Finding, ...] = ()
    in_code: bool = True
    """False where no edit to the repository would help: a lost runner, a missing secret."""


@dataclass(frozen=True, slots=True)
class Signature:
    """Digests of a failure's masked lines, by which it is compared with another run's."""

    lines: tuple[str, ...]
    """Of the lines that may say what went wrong."""
    context: tuple[str, ...]
    """Of the lines nearby, among which another run's `lines` may be found too."""
    is_whole: bool = True
    """False where there was more than could be read."""


@dataclass(frozen=True, slots=True)
class RunnerTotals:
    """What the test runners of a failed step counted."""

    runs: tuple[str, ...]
    """The runner of each summary, with its package or task where it names one."""
    ran: int
    skipped: int
    stopped_early: bool


@dataclass(frozen=True, slots=True)
class Passes:
    """What a failed job's log shows to have passed."""

    commands: frozenset[str] = frozenset()
    tests: frozenset[str] = frozenset()
    on_retry: tuple[tuple[Failure, Signature], ...] = ()
    """Tests that failed first."""


@dataclass(frozen=True, slots=True)
class Triage:
    """What one log shows. There is always a failure, and the first is the main one."""

    failures: tuple[Failure, ...]
    excerpt: tuple[ExcerptLine, ...]
    command: str | None = None
    """The command that failed, where the log shows it."""
    signatures: tuple[Signature, ...] = ()
    """One for each failure. This and the fields below need `comparable=True`."""
    tally: RunnerTotals | None = None
    passes: Passes = Passes()


@dataclass(frozen=True, slots=True)
class Evidence:
    """What a fix starts from."""

    commit: str = ""
    message: str = ""
    """A check's or deployment's description, or a bug report."""
    failures: tuple[Failure, ...] = ()
    excerpt: tuple[ExcerptLine, ...] = ()
    command: str | None = None
    signature: Signature | None = None
    """Of the first failure."""
    tally: RunnerTotals | None = None


def excerpt_parts(excerpt: Sequence[ExcerptLine]) -> list[list[ExcerptLine]]:
    """Splits an excerpt at its cuts. Blank lines are left out, so a small gap is no cut."""
    parts: list[list[ExcerptLine]] = []
    for shown in excerpt:
        if not parts or shown.line - parts[-1][-1].line > 3:
            parts.append([])
        parts[-1].append(shown)
    return parts


def excerpt_text(excerpt: Sequence[ExcerptLine]) -> str:
    """The excerpt as text, with each cut marked."""
    return "\n…\n".join("\n".join(shown.text for shown in part) for part in excerpt_parts(excerpt))
