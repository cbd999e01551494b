"""Builds what the dashboard and the API work through. Reading loads no client of GitHub."""

from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from redis.asyncio import Redis

from app.domain.repository import Repository
from app.operations.queries import Queries, Viewer
from app.store.access import SessionStore, TokenStore
from app.store.installations import InstalledRepositories
from app.wiring.server import Wiring

if TYPE_CHECKING:
    from app.context import AppContext, RepoContext
    from app.github.sign_in import SignIn
    from app.operations.mutations import Mutations


class Backend:
    def __init__(self, wiring: Wiring, redis: Redis) -> None:
        self._wiring = wiring
        self._redis = redis
        self._app: AppContext | None = None
        self.settings = wiring.settings
        self.installed = InstalledRepositories(redis)
        self.tokens = TokenStore(redis)
        self.sessions = SessionStore(
            redis, timedelta(minutes=self.settings.dashboard.session_minutes)
        )

    def queries(self, viewer: Viewer) -> Queries:
        return Queries(self._redis, self.settings, self._wiring.redactor, viewer)

    def mutations(self, viewer: Viewer) -> "Mutations":
        from app.operations.mutations import Mutations

        return Mutations(self.queries(viewer), self._repo)

    @cached_property
    def sign_in(self) -> "SignIn | None":
        """None where the App's OAuth client is not known."""
        from app.github.sign_in import SignIn

        known = self._wiring.variables
        if not (known.github_client_id and known.github_client_secret):
            return None
        return SignIn(
            known.github_url,
            known.github_api_url,
            known.github_client_id,
            known.github_client_secret.get_secret_value(),
            self._wiring.redactor,
        )

    async def _repo(self, repository: Repository) -> "RepoContext":
        if self._app is None:
            # Outside this block githubkit connects anew for each call, which does for a button.
            async with self._wiring.app_context(self._redis) as app:
                self._app = app
        return self._app.repo(repository)
