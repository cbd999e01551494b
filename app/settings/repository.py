"""`.github/autofix.yml`, as read from a repository's default branch."""

from typing import Literal, Self

from pydantic import Field, model_validator

from app.settings.limits import RunLimits
from app.settings.loading import OneOrMany, Section
from rules.catalog import Rule, custom_rule
from rules.evidence import Cause

CONFIG_PATH = ".github/autofix.yml"
MAX_RULES = 100

Automatic = Literal["remedies", "checks", "errors"]


class CustomRule(Section):
    """A rule that knows this repository's own tools."""

    name: str
    pattern: str
    cause: Cause
    message: str
    next: str | None = None

    def compiled(self) -> Rule:
        return custom_rule(self.name, self.pattern, self.cause, self.message, self.next)

    @model_validator(mode="after")
    def _compiles(self) -> Self:
        self.compiled()
        return self


class RepositoryConfig(Section):
    setup: OneOrMany[str] | None = None
    """Replaces the set-up derived from the workflow."""
    test: str | None = None
    """Replaces the failed command derived from the workflow."""
    automatic: OneOrMany[Automatic] = []
    model: str | None = None
    limits: RunLimits = RunLimits()
    rules: list[CustomRule] = Field([], max_length=MAX_RULES)
