"""Says which token a request holds, and whether that may do what is asked."""

from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.requests import Request

from app.domain.access import ApiToken, TokenScope
from app.store.access import TokenStore


async def authenticate(request: Request, tokens: TokenStore, scope: TokenScope) -> ApiToken:
    """Raises HTTPException. The caller still checks the repository or the service."""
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
