"""Who is looking, and how far they can see."""

from dataclasses import dataclass
from typing import Self

from app.domain.access import ApiToken, Session, TokenScope
from app.domain.repository import Repository
from app.errors import RefusedError
from app.operations.request import Sender
from app.settings.operator import DashboardSettings
from app.settings.tools import covers
from app.store.installations import InstalledRepositories


class UnknownError(RefusedError):
    """It does not exist, or the viewer may not know that it does."""


class ForbiddenError(RefusedError):
    """The viewer may know of it, but may not do this."""


@dataclass(frozen=True)
class Viewer:
    sender: Sender
    door: str
    readable: dict[int, Repository]
    writable: frozenset[int]
    is_operator: bool

    @classmethod
    async def of_session(
        cls, registry: InstalledRepositories, settings: DashboardSettings, session: Session
    ) -> Self:
        readable = {each.id: each for each in await registry.get_many(session.readable)}
        is_operator = settings.is_operator(session.login, session.account)
        writable = frozenset(session.writable)
        return cls(Sender(session.login), "dashboard", readable, writable, is_operator)

    @classmethod
    async def of_token(cls, registry: InstalledRepositories, token: ApiToken) -> Self:
        readable = {each.id: each for each in await registry.all() if token.covers(each.full_name)}
        writable = frozenset(readable if TokenScope.FIX in token.scopes else ())
        sender = Sender(f"{token.name} (API)", token.repositories)
        return cls(sender, "api", readable, writable, TokenScope.OPERATE in token.scopes)

    def selected(self, name: str | None) -> dict[int, Repository]:
        if name is None:
            return self.readable
        for repository in self.readable.values():
            if repository.full_name.lower() == name.lower():
                return {repository.id: repository}
        raise UnknownError(f"Autofix knows nothing of {name} that you may see.")

    def oversees(self, repository: str) -> bool:
        """An operator sees a service even before Autofix has heard from its repository."""
        granted = self.sender.granted
        return self.is_operator and (granted is None or covers(granted, repository))

    def require_operator(self) -> None:
        if not self.is_operator:
            raise ForbiddenError("This is for Autofix's operators.")
