"""A bound on the work that a repository's files can ask for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")


@dataclass
class Allowance:
    """Shared by every level of a recursion, so that nesting cannot multiply it."""

    left: int

    def spend(self, amount: int = 1) -> bool:
        """False once it is used up."""
        self.left -= amount
        return self.left >= 0

    def each(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            if not self.spend():
                return
            yield item
