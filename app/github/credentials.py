"""A token, what it was granted, and how long to wait for GitHub to accept it.

A new installation token takes some seconds to reach all of GitHub's servers. Until then they answer
401 (the token is unknown), 403 (its permissions are), or 404 to git. Another token would start the
wait again, so the same one is tried.
"""

from asyncio import sleep
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from time import monotonic

NEW_FOR_SECONDS = 45
SHORTEST_WAIT_SECONDS = 0.5
LEVELS = (None, "read", "write", "admin")


@dataclass(frozen=True)
class Credential:
    token: str = field(repr=False)
    """If it is empty, calls are anonymous."""
    permissions: Mapping[str, str] = field(default_factory=dict)
    minted_at: float | None = None
    """Only an installation token has it."""
    is_installed: Callable[[], Awaitable[bool]] | None = None
    """Whether the App still has the token's repository. If not, waiting cannot help."""

    @classmethod
    def new(
        cls,
        token: str,
        permissions: Mapping[str, str],
        is_installed: Callable[[], Awaitable[bool]] | None = None,
    ) -> "Credential":
        return cls(token, permissions, monotonic(), is_installed)

    async def wait_if_new(self) -> bool:
        """After a refusal: waits about 0.5, 1, 3, 9 and 27 s, and says whether to try again."""
        if self.minted_at is None or (age := monotonic() - self.minted_at) >= NEW_FOR_SECONDS:
            return False
        if self.is_installed and not await self.is_installed():
            return False
        await sleep(max(min(2 * age, NEW_FOR_SECONDS - age), SHORTEST_WAIT_SECONDS))
        return True


def lacking(wanted: Mapping[str, str], held: Mapping[str, str]) -> list[str]:
    return [
        f"`{name}: {level}`"
        for name, level in wanted.items()
        if LEVELS.index(held.get(name)) < LEVELS.index(level)
    ]
