"""The App's credentials: a token for one purpose and one repository at a time."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

import jwt
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from githubkit import GitHub

from app.domain.repository import Repository
from app.errors import RefusedError, UnavailableError
from app.github.api import (
    Api,
    Credential,
    GitHubRefusedError,
    NotFoundError,
    RateLimitPause,
    missing_permissions,
    permission_error,
)
from app.github.checkout import Checkout
from app.github.models import App, Delivery, Installation, Token, User
from app.github.reader import Reader
from app.github.registration import AppReader
from app.github.writer import Writer
from rules.secrets import Redactor

METADATA = {"metadata": "read"}
RENEW_BEFORE_SECONDS = 300
INCOMPLETE_FOR_SECONDS = 30
"""A token that lacks a permission is soon replaced, in case the owner has granted it."""


class Purpose(Enum):
    """What a token is for. Each value is the permissions that it asks for."""

    READ = dict.fromkeys(
        ("actions", "checks", "contents", "deployments", "issues", "pull_requests", "statuses"),
        "read",
    )
    REPORT = dict.fromkeys(("checks", "issues", "pull_requests"), "write")
    CHECKOUT = dict.fromkeys(("contents",), "read")
    ISSUE = dict.fromkeys(("issues",), "write")
    PUBLISH = dict.fromkeys(("contents", "pull_requests"), "write")
    RERUN = dict.fromkeys(("actions",), "write")
    APPROVE_DEPLOYMENT = dict.fromkeys(("deployments",), "write")


@dataclass(frozen=True)
class _CachedToken:
    credential: Credential
    until: float


class GitHubApp:
    def __init__(
        self, client: GitHub[Any], app_id: str, key: RSAPrivateKey, redactor: Redactor
    ) -> None:
        self._client = client
        self._app_id = app_id
        self._key = key
        self._redactor = redactor
        self._as_app = Api(client, redactor, self._sign)
        self.read = AppReader(self._as_app)
        self._identity: App | None = None
        self._cached: dict[tuple[Repository, Purpose], _CachedToken] = {}
        self._minting: defaultdict[object, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._pauses: defaultdict[int, RateLimitPause] = defaultdict(RateLimitPause)

    async def identity(self) -> App:
        self._identity = self._identity or await self._as_app.get(App, "/app")
        return self._identity

    async def login(self) -> str:
        return f"{(await self.identity()).slug}[bot]"

    async def account(self, repository: Repository) -> User:
        api = replace(self.cached_api(repository, Purpose.READ), root="")
        return await api.get(User, f"/users/{await self.login()}")

    async def is_installed(self, repository: Repository) -> bool:
        try:
            return (await self._installation_on(repository.full_name)).id == repository.installation
        except NotFoundError:
            return False

    async def find(self, full_name: str) -> Repository:
        """A repository by its name, as described along with a token that can read nothing more."""
        installation, name = await self._installation_on(full_name), full_name.partition("/")[2]
        token = await self._new_token(installation.id, METADATA, repositories=[name])
        await self._revoke(Credential.new(token.token, token.permissions))
        found = Repository.model_validate(
            {**token.repositories[0], "installation": installation.id}
        )
        if found.full_name.lower() != full_name.lower():  # A grant does not follow a move.
            raise RefusedError(f"{full_name} has been renamed or moved.")
        return found

    async def any_repository(self, installation: int) -> Repository | None:
        token = await self._new_token(installation, METADATA)
        credential = Credential.new(token.token, token.permissions)
        try:
            api = Api.with_token(self._client, self._redactor, credential)
            listed = await api.request("GET", "/installation/repositories", query={"per_page": 1})
        finally:
            await self._revoke(credential)
        found = listed.json()["repositories"]
        return Repository(**found[0], installation=installation) if found else None

    async def failed_deliveries(self, since: datetime) -> list[Delivery]:
        """The webhooks that never arrived, oldest first. GitHub's filter omits unanswered ones."""
        arrived, failed = set(), {}
        async for delivery in self._as_app.pages(Delivery, "/app/hook/deliveries"):
            if delivery.delivered_at < since:
                break
            if HTTPStatus.OK <= delivery.status_code < HTTPStatus.MULTIPLE_CHOICES:
                arrived.add(delivery.guid)
            else:
                failed[delivery.guid] = delivery
        return [delivery for guid, delivery in reversed(failed.items()) if guid not in arrived]

    async def delivery_payload(self, delivery: int) -> dict[str, Any]:
        response = await self._as_app.request("GET", f"/app/hook/deliveries/{delivery}")
        return response.json()["request"]["payload"] or {}

    def cached_api(self, repository: Repository, purpose: Purpose) -> Api:
        """An API whose token is kept in memory until it expires, for triage's many calls."""
        key = (repository, purpose)

        async def credential() -> Credential:
            async with self._minting[key]:
                if key not in self._cached or self._cached[key].until < time.time():
                    self._cached[key] = await self._mint_for_cache(repository, purpose)
                return self._cached[key].credential

        def forget() -> None:
            self._cached.pop(key, None)

        root, pause = f"/repos/{repository.full_name}", self._pauses[repository.installation]
        return Api(self._client, self._redactor, credential, root, forget, pause)

    @asynccontextmanager
    async def temporary_api(self, repository: Repository, purpose: Purpose) -> AsyncIterator[Api]:
        """An API whose token is minted now and revoked after use."""
        pause = self._pauses[repository.installation]
        pause.check()
        credential = self._credential(repository, await self._mint(repository, purpose))
        try:
            if missing := missing_permissions(purpose.value, credential.permissions):
                raise permission_error(", ".join(missing))
            root = f"/repos/{repository.full_name}"
            yield Api.with_token(self._client, self._redactor, credential, root, pause)
        finally:
            await self._revoke(credential)

    def _credential(self, repository: Repository, token: Token) -> Credential:
        is_installed = partial(self.is_installed, repository)
        return Credential.new(token.token, token.permissions, is_installed)

    async def _sign(self) -> Credential:
        issued = int(time.time()) - 60  # GitHub's clock may be behind ours.
        claims = {"iss": self._app_id, "iat": issued, "exp": issued + 540}
        return Credential(jwt.encode(claims, self._key, algorithm="RS256"))

    async def _mint_for_cache(self, repository: Repository, purpose: Purpose) -> _CachedToken:
        token = await self._mint(repository, purpose)
        # The redactor knows it by its shape. To look for each of thousands would slow every line.
        self._redactor.discard(token.token)
        credential = self._credential(repository, token)
        if missing_permissions(purpose.value, token.permissions):
            return _CachedToken(credential, time.time() + INCOMPLETE_FOR_SECONDS)
        return _CachedToken(credential, token.expires_at.timestamp() - RENEW_BEFORE_SECONDS)

    async def _mint(self, repository: Repository, purpose: Purpose) -> Token:
        """Mints a token with as many of the permissions as the installation has granted."""
        try:
            return await self._request_token(repository, purpose.value)
        except GitHubRefusedError as refusal:
            if refusal.status != HTTPStatus.UNPROCESSABLE_ENTITY:
                raise
        grant = await self._installation_on(repository.full_name)
        granted = {
            name: level
            for name, level in purpose.value.items()
            if not missing_permissions({name: level}, grant.permissions)
        }
        return await self._request_token(repository, granted or METADATA)

    async def _request_token(self, repository: Repository, permissions: Mapping[str, str]) -> Token:
        token = await self._new_token(
            repository.installation, permissions, repository_ids=[repository.id]
        )
        self._redactor.add(token.token)
        if excess := missing_permissions(token.permissions, {**METADATA, **permissions}):
            await self._revoke(self._credential(repository, token))
            raise RefusedError(f"GitHub granted more than was asked for: {', '.join(excess)}.")
        return token

    async def _installation_on(self, full_name: str) -> Installation:
        return await self._as_app.get(Installation, f"/repos/{full_name}/installation")

    async def _new_token(self, installation: int, wanted: Mapping[str, str], **on: object) -> Token:
        path = f"/app/installations/{installation}/access_tokens"
        return await self._as_app.write(Token, "POST", path, **on, permissions=wanted)

    async def _revoke(self, credential: Credential) -> None:
        api = Api.with_token(self._client, self._redactor, credential)
        with suppress(RefusedError, UnavailableError):  # It then expires within the hour.
            await api.request("DELETE", "/installation/token")
            self._redactor.discard(credential.token)


class RepositoryClient:
    """One repository on GitHub, with the right token for each kind of call."""

    def __init__(self, app: GitHubApp, repository: Repository) -> None:
        self.app = app
        self._repository = repository
        self.read = Reader(app.cached_api(repository, Purpose.READ))
        self.post = Writer(app.cached_api(repository, Purpose.REPORT))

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
