"""Caps on money, attempts and time."""

from pydantic import Field

from app.settings.loading import Section

MAX_USD = 1_000_000
MAX_MINUTES = 24 * 60


class RunLimits(Section):
    """The limits that a repository may lower."""

    incident_usd: float = Field(2, ge=0, le=MAX_USD)
    """For one incident. Renewed when it reopens, or a person asks again."""
    fixes_per_day: int = Field(3, ge=0)
    """Fixes that use a model, for each branch, pull request or service."""
    prompt_minutes: float = Field(10, gt=0, le=MAX_MINUTES)
    """For one prompt."""
    command_minutes: float = Field(15, gt=0, le=MAX_MINUTES)
    """For one command of set-up or proof."""
    run_minutes: float = Field(60, gt=0, le=MAX_MINUTES)
    """For one fix."""


class Limits(RunLimits):
    daily_usd: float = Field(25, ge=0, le=MAX_USD)
    """For everything together, by the UTC day."""

    def lowered_by(self, requested: RunLimits) -> "Limits":
        lower = {
            name: min(getattr(self, name), getattr(requested, name))
            for name in requested.model_fields_set
        }
        return self.model_copy(update=lower)
