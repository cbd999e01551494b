"""The base of every block of settings."""

from pydantic import BaseModel


class Section(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """A misspelt key is an error, not a silent default."""


def one_or_many(value: object) -> object:
    """Lets people write one item where a list is expected."""
    return [value] if isinstance(value, str) else value
