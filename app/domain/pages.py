"""The shape of every list that the API gives."""

from typing import Generic, TypeVar

from pydantic import BaseModel

Item = TypeVar("Item")


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    older: str | None = None
    """What to pass as `before` for the next page, as it is. None on the last."""
