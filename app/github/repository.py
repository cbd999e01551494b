"""One repository on GitHub, with the right token for each kind of call."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from app.domain.repository import Repository
from app.github.checkout import Checkout
from app.github.reader import Reader
from app.github.tokens import GitHubApp, Purpose
from app.github.writer import Writer


class RepositoryClient:
    def __init__(self, app: GitHubApp, repository: Repository) -> None:
        self.app = app
        self._repository = repository
        self.read = Reader(app.cached_api(repository, Purpose.READ))
        self.report = Writer(app.cached_api(repository, Purpose.REPORT))

    @asynccontextmanager
    async def writer(self, purpose: Purpose) -> AsyncIterator[Writer]:
        async with self.app.temporary_api(self._repository, purpose) as api:
            yield Writer(api)

    @asynccontextmanager
    async def checkout(self, folder: Path) -> AsyncIterator[Checkout]:
        """An empty repository to fetch into. Afterwards its files stay; the token is revoked."""
        async with self.app.temporary_api(self._repository, Purpose.CHECKOUT) as api:
            checkout = Checkout(folder, self._repository.clone_url, await api.credential())
            await checkout.initialise()
            yield checkout
