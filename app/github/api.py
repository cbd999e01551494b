"""Requests to GitHub's REST API: their credentials, rate limits and errors."""

import re
import time
from asyncio import sleep
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from time import monotonic
from typing import Any, Self, TypeVar

import httpx
from githubkit import GitHub, Response
from githubkit.exception import RateLimitExceeded, RequestError, RequestFailed
from pydantic import BaseModel, ValidationError

from app.errors import RefusedError, UnavailableError
from rules.secrets import Redactor

NEW_FOR_SECONDS = 45
SHORTEST_WAIT_SECONDS = 0.5
LEVELS = (None, "read", "write", "admin")
API_VERSION = "2022-11-28"
"""The one that every supported GitHub Enterprise Server has."""
TIMEOUT_SECONDS = 20
PAGE_SIZE = 100
UNSTATED_PAUSE_SECONDS = 60
"""What GitHub asks for where no header says how long a rate limit lasts."""
VERBATIM = ("content", "path", "base", "environment_name")
"""Fields that hold a file or a name on GitHub, which the redactor's marks would corrupt."""
TOKEN_REJECTED = "GitHub does not accept Autofix's token for this repository."
_PERMISSION = re.compile(r"(\w+)=(read|write|admin)")
_NOT_PERMITTED = "not accessible by integration"

Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Credential:
    """A token, and what it was granted."""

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
        """After a refusal: waits about 0.5, 1, 3, 9 and 27 s, and says whether to try again.

        A new installation token takes seconds to reach all of GitHub's servers. Until then they
        answer 401, 403, or 404 to git. Another token would start the wait again.
        """
        if self.minted_at is None or (age := monotonic() - self.minted_at) >= NEW_FOR_SECONDS:
            return False
        if self.is_installed and not await self.is_installed():
            return False
        await sleep(max(min(2 * age, NEW_FOR_SECONDS - age), SHORTEST_WAIT_SECONDS))
        return True


def missing_permissions(wanted: Mapping[str, str], held: Mapping[str, str]) -> list[str]:
    return [
        f"`{name}: {level}`"
        for name, level in wanted.items()
        if LEVELS.index(held.get(name)) < LEVELS.index(level)
    ]


class GitHubRefusedError(RefusedError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class NotFoundError(GitHubRefusedError):
    """The resource never existed, or is deleted, expired or switched off."""


class _Detail(BaseModel):
    message: str = ""


class _ErrorBody(_Detail):
    errors: list[_Detail | str] = []


def connect(api_url: str) -> GitHub[Any]:
    # githubkit's own retries repeat POSTs, and sleep through rate limits inside a worker.
    return GitHub(
        base_url=api_url,
        user_agent="autofix",
        timeout=TIMEOUT_SECONDS,
        auto_retry=False,
        http_cache=False,
    )


@dataclass
class RateLimitPause:
    """Holds back every call that shares a rate limit, for as long as GitHub has asked."""

    until: float = 0

    def begin(self, seconds: float) -> UnavailableError:
        self.until = time.time() + seconds
        return UnavailableError("GitHub's rate limit has been reached.", seconds)

    def check(self) -> None:
        if (left := self.until - time.time()) > 0:
            raise self.begin(left)


@dataclass(frozen=True)
class Api:
    """The part of the API below one path, called with one credential."""

    client: GitHub[Any]
    redactor: Redactor
    credential: Callable[[], Awaitable[Credential]]
    root: str = ""
    on_rejected: Callable[[], None] = lambda: None
    """Drops a cached credential that GitHub no longer accepts."""
    pause: RateLimitPause = field(default_factory=RateLimitPause)

    @classmethod
    def with_token(
        cls,
        client: GitHub[Any],
        redactor: Redactor,
        token: str | Credential,
        root: str = "",
        pause: RateLimitPause | None = None,
    ) -> Self:
        """An API that always uses this token. With an empty one, calls are anonymous."""

        async def credential() -> Credential:
            return Credential(token) if isinstance(token, str) else token

        return cls(client, redactor, credential, root, pause=pause or RateLimitPause())

    async def get(self, model: type[Model], path: str, **query: str | int) -> Model:
        return model.model_validate_json((await self.request("GET", path, query=query)).content)

    async def write(self, model: type[Model], method: str, path: str, /, **body: object) -> Model:
        return model.model_validate_json((await self.request(method, path, body=body)).content)

    async def pages(
        self, model: type[Model], path: str, within: str | None = None, **query: str | int
    ) -> AsyncIterator[Model]:
        """Every item of a list. `within` names the field that holds it, where one does."""
        query["per_page"] = PAGE_SIZE
        while True:
            response = await self.request("GET", path, query=query)
            for item in response.json()[within] if within else response.json():
                yield model.model_validate(item)
            following = response.raw_response.links.get("next")
            if following is None:
                return
            query.update(httpx.URL(following["url"]).params)

    async def all(
        self, model: type[Model], path: str, within: str | None = None, **query: str | int
    ) -> list[Model]:
        return [item async for item in self.pages(model, path, within, **query)]

    async def download(self, path: str) -> AsyncGenerator[bytes]:
        response = (await self.request("GET", path, stream=True)).raw_response
        try:
            async for chunk in response.aiter_bytes():
                yield chunk
        except httpx.HTTPError as error:
            raise UnavailableError("A download from GitHub broke off.") from error
        finally:
            await response.aclose()

    async def request(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, str | int] | None = None,
        body: Mapping[str, object] | None = None,
        accept: str = "application/vnd.github+json",
        stream: bool = False,
    ) -> Response[Any]:
        self.pause.check()
        headers = {"Accept": accept, "X-GitHub-Api-Version": API_VERSION}
        credential = await self.credential()
        if credential.token:
            headers["Authorization"] = f"Bearer {credential.token}"
        with self._translating_errors(credential):
            while True:
                try:
                    return await self.client.arequest(
                        method,
                        self.root + path,
                        params=dict(query or {}),
                        json=self.redactor.redact_nested(body, verbatim=VERBATIM),
                        headers=headers,
                        stream=stream,
                    )
                except RequestFailed as error:
                    is_unknown = _denies_token(credential, error.response)
                    if not (is_unknown and await credential.wait_if_new()):
                        raise

    @contextmanager
    def _translating_errors(self, credential: Credential) -> Iterator[None]:
        try:
            yield
        except RateLimitExceeded as error:
            raise self.pause.begin(error.retry_after.total_seconds()) from None
        except RequestFailed as error:
            status, message = error.response.status_code, _message_of(error.response)
            if status == HTTPStatus.TOO_MANY_REQUESTS or "secondary rate" in message:
                raise self.pause.begin(UNSTATED_PAUSE_SECONDS) from None
            if status == HTTPStatus.UNAUTHORIZED and credential.minted_at is not None:
                self.on_rejected()
                raise UnavailableError(TOKEN_REJECTED, 0) from None
            raise _error_for(error.response) from None
        except RequestError as error:
            cause = type(error.exc).__name__
            raise UnavailableError(f"GitHub cannot be reached ({cause}).") from None


def _denies_token(credential: Credential, response: Response[Any]) -> bool:
    """Whether GitHub denies the token itself, or a permission that it has granted to it."""
    if response.status_code != HTTPStatus.FORBIDDEN:
        return response.status_code == HTTPStatus.UNAUTHORIZED
    choices = _permissions_needed(response)
    is_granted = not choices or any(
        not missing_permissions(each, credential.permissions) for each in choices
    )
    return is_granted and _NOT_PERMITTED in _message_of(response)


def _permissions_needed(response: Response[Any]) -> list[dict[str, str]]:
    """The sets of permissions that GitHub names, of which any one would do."""
    choices = response.headers.get("X-Accepted-GitHub-Permissions", "").split(";")
    return [needs for each in choices if (needs := dict(_PERMISSION.findall(each)))]


def _error_for(response: Response[Any]) -> Exception:
    status, message = response.status_code, _message_of(response)
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return UnavailableError(f"GitHub answered {status}.")
    if (choices := _permissions_needed(response)) and _NOT_PERMITTED in message:
        return permission_error(
            " or ".join(", ".join(missing_permissions(each, {})) for each in choices)
        )
    gone = status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
    kind = NotFoundError if gone else GitHubRefusedError
    return kind(status, f"GitHub answered {status}: {message.rstrip('.')}.")


def permission_error(names: str) -> GitHubRefusedError:
    return GitHubRefusedError(
        HTTPStatus.FORBIDDEN, f"Autofix lacks the GitHub permission {names} in this repository."
    )


def _message_of(response: Response[Any]) -> str:
    try:
        body = _ErrorBody.model_validate_json(response.content)
    except ValidationError:  # It comes from a proxy, or from the store that holds the logs.
        return response.raw_response.reason_phrase
    details = (each if isinstance(each, str) else each.message for each in body.errors)
    return "; ".join(filter(None, (body.message, *details)))
