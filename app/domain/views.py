"""The API's queries, bodies and answers, which the dashboard uses too."""

from datetime import datetime
from typing import Annotated, Generic, Literal, TypeVar

from pydantic import BaseModel, Field

from app.domain.cases import Verdict
from app.domain.events import Verb
from app.domain.fix import ChangeSummary, Diagnosis, Outcome, ProofEntry, Step
from app.domain.incidents import Closure, Scope, ScopeKind
from app.domain.posts import Button
from app.domain.runs import FixPull, Withheld
from rules.evidence import MAX_MESSAGE_CHARS, Cause, ExcerptLine, Finding

Item = TypeVar("Item")
PageSize = Annotated[int, Field(ge=1, le=200)]
StreamId = Annotated[str, Field(pattern=r"^[1-9][0-9]{0,14}-[0-9]{1,15}$")]


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    older: str | None = None
    """What to pass as `before` for the next page, as it is. None on the last."""


class RepositoryFilter(BaseModel, extra="forbid"):
    """With no repository named, all that the reader may read."""

    repository: str | None = None


class Paging(BaseModel, extra="forbid"):
    before: float | None = Field(None, gt=0, allow_inf_nan=False)
    limit: PageSize = 50


class AuditPaging(BaseModel, extra="forbid"):
    before: StreamId | None = None
    limit: PageSize = 50


class RepositoryPaging(RepositoryFilter, Paging):
    """A page of what the selected repositories have."""


class IncidentFilter(RepositoryPaging):
    state: Literal["open", "closed", "all"] = "open"
    cause: Cause | None = None
    kind: ScopeKind | None = None


class ScorecardQuery(RepositoryFilter):
    days: int = Field(30, ge=1, le=180)


class RunQuery(RepositoryFilter):
    after: StreamId | None = None
    """The last turn of the transcript that the reader has."""


class ServiceQuery(BaseModel, extra="forbid"):
    fresh: bool = False
    """Whether to have the service looked at first."""


class CommandBody(BaseModel, extra="forbid"):
    """A command about an incident."""

    verb: Literal[Verb.FIX, Verb.ISSUE, Verb.CANCEL, Verb.RETRY, Verb.APPLY]
    argument: str = Field("", max_length=MAX_MESSAGE_CHARS)
    key: str | None = Field(None, max_length=100)
    """A fix that is asked for again under the same key is the same run."""


class CommandResponse(BaseModel):
    repository: str
    message: str | None
    """In Markdown. None where there is nothing to say."""
    is_refusal: bool
    run: str | None
    issues: list[str]


class RunRow(BaseModel):
    id: str
    repository: str
    incidents: list[str]
    where: str
    title: str
    requester: str | None
    created_at: datetime
    step: Step | None
    outcome: Outcome | None
    """None until it has finished."""
    status: str
    cost_usd: float
    pull: FixPull | None


class Turn(BaseModel):
    id: str
    step: Step
    role: str
    """`autofix` for a note on progress."""
    text: str


class RunView(RunRow):
    hint: str
    reason: str
    needs_review: bool
    diagnosis: Diagnosis | None
    change: ChangeSummary | None
    findings: list[Finding]
    patch: str
    proof: list[ProofEntry]
    not_replayed: list[str]
    remedy: str | None
    model: str | None
    shown_patch: str | None
    withheld: Withheld | None
    offers: list[Button]
    transcript: list[Turn]
    has_more_turns: bool = False


class IncidentRow(BaseModel):
    id: str
    repository: str
    state: Literal["open", "closed"]
    closure: Closure | None = None
    """Why it is closed."""
    cause: Cause
    summary: str
    scope: Scope
    where: str
    check: str | None
    occurrences: int
    first_seen: datetime
    last_seen: datetime


class IncidentView(IncidentRow):
    verdict: Verdict
    closed_at: datetime | None
    commit: str
    commit_url: str | None
    check_url: str | None
    scope_url: str | None
    issue_url: str | None
    message: str
    command: str | None
    gap: str | None
    findings: list[Finding]
    excerpt: list[ExcerptLine]
    runs: list[RunRow]
    offers: list[Button]
    """What this reader can ask for, as things stand."""


class FlakeRow(BaseModel):
    repository: str
    summary: str
    times: int
    last_seen: datetime
    url: str | None


class ServiceRow(BaseModel):
    name: str
    repository: str
    environment: str
    verdict: str | None
    """None until it has been checked, or where it cannot be."""
    checked_at: datetime | None
    age_seconds: int | None
    """How long ago that was."""
    commit: str | None
    findings: list[Finding]
    problem: str | None
    """This and the findings are for operators."""


class TopUp(BaseModel, extra="forbid"):
    usd: float = Field(ge=-1_000_000, le=1_000_000)
    """A negative sum corrects a mistake."""
    note: str = Field("", max_length=200)
    key: str | None = Field(None, max_length=100)
    """A top-up that is sent again under the same key adds nothing."""


class LedgerEntry(BaseModel):
    at: datetime
    kind: Literal["held", "settled", "added"]
    """A model call is held and then settled. One that was cut off stays held, and charged."""
    usd: float
    """Negative for a model call."""
    reserve_usd: float | None = None
    run: str | None = None
    repository: str | None = None
    question: str | None = None
    who: str | None = None
    note: str = ""


class Credit(Page[LedgerEntry]):
    """The balance, and a page of the ledger."""

    balance_usd: float | None
    """None while credit is off, and only the caps limit spending."""
    is_low: bool
