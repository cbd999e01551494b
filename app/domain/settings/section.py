"""The base of every block of settings."""

from pydantic import BaseModel, model_validator


class Section(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """A misspelt key is an error, not a silent default."""

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, given: object) -> object:
        """A setting with nothing after it, or with its lines commented out, has its default."""
        if not isinstance(given, dict):
            return {} if given is None else given
        known = cls.model_fields
        return {key: value for key, value in given.items() if value is not None or key not in known}


def one_or_many(value: object) -> object:
    """Lets people write one item where a list is expected."""
    return [value] if isinstance(value, str) else value
