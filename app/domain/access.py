"""API tokens, dashboard sessions and audit entries."""

import secrets
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from app.settings.tools import covers, matching

_Pattern = Annotated[str, matching(r"\*|[^/\s]+/[^/\s]+", "like acme/shop, acme/* or *")]


class TokenScope(StrEnum):
    """None of these includes another."""

    REPORT = "report"
    READ = "read"
    FIX = "fix"
    OPERATE = "operate"


class ApiToken(BaseModel, frozen=True):
    """All that is kept of a token, besides the hash of its secret."""

    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")
    scopes: tuple[TokenScope, ...] = Field(min_length=1)
    repositories: tuple[_Pattern, ...] = ()
    service: str | None = None
    """The one service that it may report for."""
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))

    @model_validator(mode="after")
    def _says_where(self) -> Self:
        if (TokenScope.REPORT in self.scopes) != bool(self.service):
            raise ValueError("the scope `report` and a service go together")
        if set(self.scopes) - {TokenScope.REPORT} and not self.repositories:
            raise ValueError("name the repositories that it is for, or `*` for all")
        return self

    def covers(self, repository: str) -> bool:
        return covers(self.repositories, repository)


class Session(BaseModel):
    login: str
    account: int
    readable: list[int]
    writable: list[int]
    """Decides only which buttons are shown: GitHub is asked again at each press."""
    csrf: str = Field(default_factory=secrets.token_urlsafe)


class Audited(StrEnum):
    QUESTION = "question"
    TOOL_CALL = "tool_call"
    ANSWER = "answer"
    COMMAND = "command"
    PROPOSAL = "proposal"
    APPROVAL = "approval"
    ACTION = "action"


class AuditEntry(BaseModel):
    kind: Audited
    request: str
    """Shared by all that follows from one question or command."""
    who: str
    channel: str
    what: str
    outcome: str = ""
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))


AuditRecorder = Callable[[Audited, str, str], Awaitable[None]]
"""Takes an entry's kind, what happened and its outcome."""
