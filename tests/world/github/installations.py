"""The App's installation on one account, and the tokens minted from it."""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import jwt

from tests.world.github.site import MAINTAINER, ApiError, Json, Site, locked, now

if TYPE_CHECKING:
    from tests.world.github.repository import Repository

LEVELS = {"read": 1, "write": 2, "admin": 3}


def grants(permissions: dict[str, str], name: str, level: str) -> bool:
    return LEVELS.get(permissions.get(name, ""), 0) >= LEVELS.get(level, len(LEVELS) + 1)


@dataclass(eq=False)
class Token:
    value: str = field(repr=False)
    installation: Installation = field(repr=False)
    permissions: dict[str, str]
    repositories: list[Repository] | None  # None: all that the installation has
    expires_at: datetime
    revoked: bool = False
    uses: int = 0

    @property
    def alive(self) -> bool:
        expired = datetime.now(UTC) >= self.expires_at
        return not (self.revoked or expired or self.installation.deleted)

    def reaches(self, repo: Repository) -> bool:
        chosen = self.repositories is None or repo in self.repositories
        return chosen and repo in self.installation.repositories


class Installation:
    def __init__(self, site: Site, account: str) -> None:
        self.site, self.account, self.id = site, account, site.next_id()
        self.permissions = dict(site.app.permissions)  # remove one that is "not yet approved"
        self.repositories: list[Repository] = []
        self.tokens: list[Token] = []
        self.created_at = now()
        self.suspended_at: str | None = None
        self.deleted = False

    def mint(self, permissions: dict[str, str], repositories: list[Repository] | None) -> Token:
        if not all(grants(self.permissions, *asked) for asked in permissions.items()):
            raise ApiError(422, "The permissions requested are not granted to this installation.")
        opaque = jwt.encode({"jti": secrets.token_hex(150)}, secrets.token_bytes(32))
        token = Token(
            f"ghs_{self.site.app.id}_{opaque}",
            self,
            {"metadata": "read"} | (permissions or self.permissions),
            repositories,
            datetime.now(UTC) + timedelta(hours=1),
        )
        self.tokens.append(token)
        return token

    def check_not_suspended(self) -> None:
        if self.suspended_at:
            raise ApiError(403, "This installation has been suspended")

    @locked
    def suspend(self) -> None:
        self.suspended_at = now()
        self._emit("installation", "suspend")

    @locked
    def unsuspend(self) -> None:
        self.suspended_at = None
        self._emit("installation", "unsuspend")

    @locked
    def uninstall(self) -> None:
        self._emit("installation", "deleted", repositories=_listing(*self.repositories))
        self.deleted, self.repositories = True, []

    @locked
    def add(self, repo: Repository) -> None:
        self.repositories.append(repo)
        self._emit_selection("added", _listing(repo), [])

    @locked
    def remove(self, repo: Repository) -> None:
        self.repositories.remove(repo)
        self._emit_selection("removed", [], _listing(repo))

    def json(self) -> Json:
        site = self.site
        account = site.user(self.account) | {"type": "Organization"}
        # The REST schema asks for an enterprise's fields as well as a user's.
        account |= dict.fromkeys(("name", "slug"), self.account)
        account |= dict.fromkeys(("created_at", "updated_at"), self.created_at)
        return {
            "id": self.id,
            "app_id": site.app.id,
            "app_slug": site.app.slug,
            "account": account,
            "target_id": account["id"],
            "target_type": "Organization",
            "repository_selection": "selected",
            "single_file_name": None,
            "access_tokens_url": f"{site.api_url}/app/installations/{self.id}/access_tokens",
            "repositories_url": f"{site.api_url}/installation/repositories",
            "html_url": f"{site.url}/organizations/{self.account}/settings/installations/{self.id}",
            "permissions": self.permissions,
            "events": site.app.events,
            "created_at": self.created_at,
            "updated_at": self.suspended_at or self.created_at,
            "suspended_at": self.suspended_at,
            "suspended_by": site.user(MAINTAINER) if self.suspended_at else None,
        }

    def _emit_selection(self, action: str, added: list[Json], removed: list[Json]) -> None:
        self._emit(
            "installation_repositories",
            action,
            repository_selection="selected",
            repositories_added=added,
            repositories_removed=removed,
            requester=None,
        )

    def _emit(self, event: str, action: str, **payload: object) -> None:
        common = {"installation": self.json(), "sender": self.site.user(MAINTAINER)}
        self.site.webhooks.send(event, {"action": action, **payload, **common})


def _listing(*repositories: Repository) -> list[Json]:
    keys = ("id", "node_id", "name", "full_name", "private")
    return [{key: whole[key] for key in keys} for whole in (repo.json() for repo in repositories)]
