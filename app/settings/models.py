"""Which model answers, and how it is reached."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from app.settings.loading import Section, one_or_many


class Price(Section):
    """US dollars for a million tokens. Cached tokens cost as much as input unless priced."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)
    cache_read: float | None = Field(None, ge=0, allow_inf_nan=False)
    cache_write: float | None = Field(None, ge=0, allow_inf_nan=False)


class ModelSettings(Section):
    default: str | None = None
    """A model's name, after a provider's prefix such as `bedrock:` where it does not imply one."""
    allowed: Annotated[list[str], BeforeValidator(one_or_many)] = Field([])
    """The models that a repository may choose instead."""
    prices: dict[str, Price] = Field({})
    max_tokens: int = Field(16_000, ge=1_000, le=20_000)
    """The longest reply. Much more than this would not arrive within a request's ten minutes."""
    engine: Literal["builtin", "claude-code"] = "builtin"
    claude_program: Path = Path("claude")
    """Claude Code's executable: a path, or a name on PATH."""
