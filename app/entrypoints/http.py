"""What the dashboard and the API share: checking a token, parsing fields and answering errors."""

from collections.abc import Callable, Mapping
from hmac import compare_digest
from http import HTTPStatus
from typing import Any, TypeVar

import structlog
from pydantic import BaseModel, ValidationError
from redis.exceptions import RedisError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ExceptionHandler

from app.domain.access import ApiToken, TokenScope
from app.errors import ForbiddenError, NotVisibleError, RefusedError, UnavailableError
from app.settings.loading import SettingsError
from app.store.access import TokenStore

MAX_BODY_BYTES = 64 * 1024
PROBLEMS_NAMED = 5
NO_REDIS = "Redis cannot be reached."

log = structlog.get_logger()

Fields = TypeVar("Fields", bound=BaseModel)

_STATUSES = {
    NotVisibleError: HTTPStatus.NOT_FOUND,
    ForbiddenError: HTTPStatus.FORBIDDEN,
    RefusedError: HTTPStatus.CONFLICT,
    UnavailableError: HTTPStatus.SERVICE_UNAVAILABLE,
    SettingsError: HTTPStatus.SERVICE_UNAVAILABLE,
}


def parse_fields(model: type[Fields], given: Mapping[str, object] | bytes) -> Fields:
    """Parses JSON, a query or a form. In the last two, an empty field counts as not given."""
    try:
        if isinstance(given, bytes):
            return model.model_validate_json(given.removeprefix(b"\xef\xbb\xbf"))
        return model.model_validate({name: value for name, value in given.items() if value})
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, problem['loc']))[:100] or 'The body'}: {problem['msg']}."
            for problem in error.errors(include_input=False)[:PROBLEMS_NAMED]
        )
        raise HTTPException(HTTPStatus.BAD_REQUEST, " ".join(problems)) from None


def matches_secret(given: str, secret: str) -> bool:
    return bool(secret) and compare_digest(given.encode(errors="replace"), secret.encode())


def error_handlers(show: Callable[[Request, int, str], Response]) -> dict[Any, ExceptionHandler]:
    """Handlers that pass each expected fault's status and reason to `show`."""

    async def handle(request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            response = show(request, error.status_code, error.detail)
            response.headers.update(error.headers or {})
            return response
        if isinstance(error, RedisError):
            return show(request, HTTPStatus.SERVICE_UNAVAILABLE, NO_REDIS)
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        return show(request, status, str(error))

    expected = (HTTPException, RedisError, *_STATUSES)
    return {**dict.fromkeys(expected, handle), ClientDisconnect: client_disconnected}


async def client_disconnected(_: Request, __: Exception) -> Response:
    """Answers, and logs nothing, when a caller leaves half way through its body."""
    return Response(status_code=HTTPStatus.BAD_REQUEST)


async def redis_unavailable(_: Request, error: Exception) -> Response:
    log.warning("Redis is away", cause=str(error))
    return PlainTextResponse(NO_REDIS, HTTPStatus.SERVICE_UNAVAILABLE)


async def authenticate(request: Request, tokens: TokenStore, scope: TokenScope) -> ApiToken:
    """Gives the request's token if it has this scope. The caller checks the repository."""
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    token = await tokens.find(secret.strip()) if scheme.lower() == "bearer" else None
    if token is None:
        raise HTTPException(
            HTTPStatus.UNAUTHORIZED,
            "The token is missing, unknown or revoked. Send `Authorization: Bearer <token>`.",
            {"WWW-Authenticate": "Bearer"},
        )
    if scope not in token.scopes:
        raise HTTPException(HTTPStatus.FORBIDDEN, f"This token lacks the scope `{scope}`.")
    return token
