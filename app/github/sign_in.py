"""Signs a person in with GitHub, and asks which of the App's repositories they can reach."""

from base64 import urlsafe_b64encode
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from ssl import SSLContext
from urllib.parse import urlencode

import httpx
from pydantic import BaseModel

from app.domain.access import Session
from app.errors import RefusedError, UnavailableError
from app.github import api
from app.github.models import Installation, User
from rules.secrets import Redactor


class _Reachable(BaseModel):
    id: int
    permissions: dict[str, bool] = {}


@dataclass(frozen=True)
class SignIn:
    web_url: str
    api_url: str
    client_id: str
    client_secret: str
    redactor: Redactor
    tls: SSLContext = field(default_factory=httpx.create_ssl_context)
    """Made once: it takes a while, and anybody can begin a sign-in."""

    def address(self, callback: str | None, state: str, verifier: str) -> str:
        """Where to send the browser. With no `callback`, GitHub uses the App's first."""
        challenge = urlsafe_b64encode(sha256(verifier.encode()).digest()).decode().rstrip("=")
        query = {
            "client_id": self.client_id,
            **_redirect(callback),
            "state": state,
            "code_challenge": challenge,
            "code_challenge_method": "S256",
        }
        return f"{self.web_url}/login/oauth/authorize?{urlencode(query)}"

    async def finish(self, callback: str | None, code: str, verifier: str) -> Session:
        """Exchanges the code for a session. The person's token is then revoked."""
        async with httpx.AsyncClient(verify=self.tls, timeout=api.TIMEOUT_SECONDS) as http:
            token = await self._exchange(
                http, code=code, code_verifier=verifier, **_redirect(callback)
            )
            try:
                return await self._session(token)
            finally:
                with suppress(httpx.HTTPError):  # Nobody else has it, and it expires.
                    await http.request(
                        "DELETE",
                        f"{self.api_url.rstrip('/')}/applications/{self.client_id}/token",
                        auth=(self.client_id, self.client_secret),
                        json={"access_token": token},
                    )

    async def _exchange(self, http: httpx.AsyncClient, **fields: str) -> str:
        try:
            response = await http.post(
                f"{self.web_url}/login/oauth/access_token",
                data={"client_id": self.client_id, "client_secret": self.client_secret, **fields},
                headers={"Accept": "application/json"},
            )
            answer = response.json()
        except (httpx.HTTPError, ValueError) as error:
            raise UnavailableError(f"GitHub cannot be reached ({type(error).__name__}).") from None
        if "access_token" not in answer:  # A refusal comes with status 200.
            reason = answer.get("error_description") or answer.get("error")
            raise RefusedError(f"GitHub refused the sign-in. {reason}")
        return str(answer["access_token"])

    async def _session(self, token: str) -> Session:
        async with api.connect(self.api_url) as client:
            github = api.Api.with_token(client, self.redactor, token, "/user")
            user, reachable = await github.get(User, ""), []
            async for each in github.pages(Installation, "/installations", "installations"):
                if not each.suspended_at:
                    path = f"/installations/{each.id}/repositories"
                    reachable += [r async for r in github.pages(_Reachable, path, "repositories")]
        return Session(
            login=user.login,
            account=user.id,
            readable=[each.id for each in reachable],
            writable=[each.id for each in reachable if each.permissions.get("push")],
        )


def _redirect(callback: str | None) -> dict[str, str]:
    return {"redirect_uri": callback} if callback else {}
