"""Prepaid credit, and the ledger of what was paid in and spent."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from app.domain.views import Page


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
