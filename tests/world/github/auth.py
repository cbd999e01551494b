"""Who is calling, and what they may reach."""

import time

import jwt

from tests.world.github.installations import Token, grants
from tests.world.github.repository import Repository
from tests.world.github.site import ApiError, App, Site

MAX_JWT_SECONDS = 600


def check_jwt(app: App, credential: str) -> None:
    options = {"require": ["iss", "iat", "exp"]}
    try:
        claims = jwt.decode(credential, app.key.public_key(), ["RS256"], options=options)
    except jwt.InvalidTokenError as error:
        raise ApiError(401, f"A JSON web token could not be decoded: {error}") from error
    if str(claims["iss"]) not in (str(app.id), app.client_id):
        raise ApiError(401, "'Issuer' claim ('iss') must name this app")
    if claims["exp"] > time.time() + MAX_JWT_SECONDS:
        raise ApiError(401, "'Expiration time' claim ('exp') is too far in the future")


def check_token(token: Token | None) -> None:
    if not (token and token.alive):
        raise ApiError(401, "Bad credentials")
    token.installation.check_not_suspended()


def find_repository(site: Site, token: Token | None, full_name: str) -> Repository:
    """A private repository that the token does not reach does not seem to exist."""
    repo = site.repositories.get(full_name.lower())
    if repo is None or (repo.private and not (token and token.reaches(repo))):
        raise ApiError(404, "Not Found")
    return repo


def check_permission(token: Token, repo: Repository, needs: str) -> None:
    """`needs` is as in X-Accepted-GitHub-Permissions: `;` between choices, `,` within one."""
    # Anybody may read a public repository. Within its scope a token is held to its grant.
    if not token.reaches(repo) and "write" not in needs:
        return
    for choice in needs.split("; "):
        wanted = (need.split("=") for need in choice.split(","))
        if token.reaches(repo) and all(grants(token.permissions, *need) for need in wanted):
            return
    raise not_accessible(needs)


def not_accessible(needs: str) -> ApiError:
    headers = {"X-Accepted-GitHub-Permissions": needs}
    return ApiError(403, "Resource not accessible by integration", headers=headers)
