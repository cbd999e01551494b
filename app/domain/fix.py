"""What a fix takes and what it gives back."""

from dataclasses import dataclass
from enum import StrEnum
from hashlib import sha256
from pathlib import Path
from typing import Literal, Protocol

from pydantic import BaseModel

from app.domain.recipe import Recipe
from app.settings.services import Service
from rules.evidence import Evidence, Finding
from rules.service.facts import Stage

CONVENTION_FILES = (
    "AGENTS.md",
    "CLAUDE.md",
    ".github/copilot-instructions.md",
    "CONTRIBUTING.md",
    ".github/CONTRIBUTING.md",
)
"""Where a repository tells contributors how to work, the most useful first."""


class Outcome(StrEnum):
    FIXED = "fixed"
    NOT_NEEDED = "not_needed"
    NOT_CODE = "not_code"
    NO_EVIDENCE = "no_evidence"
    REJECTED = "rejected"
    NOT_REPRODUCIBLE = "not_reproducible"
    UNPROVEN = "unproven"
    BLOCKED = "blocked"
    OVER_BUDGET = "over_budget"
    NO_CREDIT = "no_credit"
    RATE_LIMITED = "rate_limited"
    TIMED_OUT = "timed_out"
    CANCELLED = "cancelled"
    FAILED = "failed"


class Step(StrEnum):
    GATHER = "gather"
    REMEDY = "remedy"
    DIAGNOSE = "diagnose"
    REPRODUCE = "reproduce"
    FIX = "fix"
    VALIDATE = "validate"
    PROVE = "prove"
    PUBLISH = "publish"


class RunEnded(Exception):  # noqa: N818 (most endings are not errors)
    """Ends a run early, from any depth, in a named outcome."""

    def __init__(self, outcome: Outcome, reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome
        self.reason = reason


class Diagnosis(BaseModel):
    cause: str
    files: list[str]
    confidence: Literal["high", "medium", "low"]
    testable: bool


class Reproduction(BaseModel):
    """A new test that fails for the incident's reason."""

    patch: str
    command: str


class ChangeSummary(BaseModel):
    """A patch in its author's words."""

    title: str
    summary: str
    risks: str = ""


class ProofEntry(BaseModel):
    command: str
    when: Literal["before", "after"]
    exit: int
    output: str


class FixResult(BaseModel):
    outcome: Outcome
    reason: str
    """Why it ended so, in a sentence or two of plain text. It may quote untrusted text."""
    needs_review: bool = False
    findings: list[Finding] = []
    patch: str = ""
    """A git patch against the checkout, the new test included."""
    proof: list[ProofEntry] = []
    cost_usd: float = 0
    diagnosis: Diagnosis | None = None
    reproduction: Reproduction | None = None
    change: ChangeSummary | None = None
    remedy: str | None = None
    """The tool that made the patch, where no model did."""
    model: str | None = None
    not_replayed: list[str] = []


def patch_hash(patch: str) -> str:
    """The short id by which people and buttons name a patch."""
    return sha256(patch.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class LaunchTarget:
    """A failed deployment, which building and starting the service may show again."""

    service: Service
    stage: Stage | None


@dataclass(frozen=True)
class FixTask:
    checkout: Path
    recipe: Recipe
    evidence: Evidence | None = None
    """None on a local checkout, where running the check gives the evidence."""
    hint: str = ""
    conventions: str = ""
    """AGENTS.md and the like, from a branch that is trusted."""
    cache_scope: str | None = None
    """Runs with the same scope share environments. None, as for a fork, shares nothing."""
    from_fork: bool = False
    remedies_only: bool = False
    launch: LaunchTarget | None = None
    revises: FixResult | None = None
    """An earlier fix of this checkout, which `hint` gives feedback on."""
    rejected_patches: tuple[str, ...] = ()
    """Patches that people have turned down."""


@dataclass(frozen=True)
class Hold:
    id: str
    usd: float


class Budget(Protocol):
    async def hold(self, least_usd: float, most_usd: float) -> Hold:
        """Sets aside as much as is left, up to `most_usd`, before a model call.

        Raises RunEnded where less than `least_usd` is left, or another limit forbids the call.
        """

    async def settle(self, hold: Hold, usd: float) -> None:
        """Charges what the call cost and frees the rest. A hold never settled stays charged."""

    async def spent(self) -> float:
        """What this run has cost so far."""


FAULT = "error"
"""The role under which the traceback of a fault of Autofix's own enters a transcript."""


class Journal(Protocol):
    async def progress(self, step: Step, note: str) -> None:
        """Shows what is happening now to whoever is watching."""

    async def save(self, key: str, value: str) -> None:
        """Keeps a finished step's result, so that a resumed run need not pay for it again."""

    async def load(self, key: str) -> str | None: ...

    async def transcribe(self, step: Step, role: str, text: str) -> None:
        """Adds one redacted turn to the run's transcript."""
