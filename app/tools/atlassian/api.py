"""GET requests to one Atlassian site. Its token goes nowhere else."""

import asyncio
import json
from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import httpx2
from pydantic import SecretStr

from app.settings.tools import AtlassianSite
from app.tools.tool import CallFailedError, read_up_to

TIMEOUT_SECONDS = 60
MAX_BODY_BYTES = 32 * 1024 * 1024
MAX_PAGES = 5
MAX_REDIRECTS = 3
MAX_WAIT_SECONDS = 5

Query = Mapping[str, str | int]

_ADVICE = {
    401: "The token was refused. Tell the asker that the operator must renew {variable}.",
    403: "The token may not read this.",
    404: "It does not exist, or the token may not see it.",
    410: "This API is gone. The operator should check tools.{product} in the settings.",
    429: "Too many requests. Go on with other tools, and try again later.",
}


@dataclass(frozen=True)
class AtlassianApi:
    product: str
    site: AtlassianSite
    token: SecretStr | None

    @property
    def base(self) -> str:
        return str(self.site.url).rstrip("/")

    async def text(self, path: str, query: Query | None = None, accept: str = "*/*") -> str:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS), httpx2.AsyncClient(timeout=None) as client:
                url = httpx2.URL(self.base + path, params=query)
                response, body = await self._follow(client, url, accept)
                wait = response.headers.get("retry-after", "")
                if response.status_code == 429 and wait.isdigit() and int(wait) <= MAX_WAIT_SECONDS:
                    await asyncio.sleep(int(wait))
                    response, body = await self._follow(client, url, accept)
        except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError) as error:
            raise CallFailedError(f"{self.product} cannot be reached: {error!r}") from None
        if _was_anonymous(response):
            raise self.token_refused()
        if not response.is_success:
            raise CallFailedError(self._error_message(response.status_code, body))
        return body

    async def json(self, path: str, query: Query | None = None) -> Any:
        try:
            return json.loads(await self.text(path, query, "application/json"))
        except ValueError:
            raise CallFailedError(
                f"{self.product} did not answer in JSON. The operator should check its url."
            ) from None

    async def pages(
        self,
        path: str,
        query: Query,
        key: str,
        limit: int,
        next_page: Callable[[Any], Query | None],
    ) -> str:
        """Gives JSON with up to `limit` items under `key`, and under "more" whether any are left.

        Only the query of a next page is used, so an answer cannot lead the token elsewhere.
        """
        items: list[Any] = []
        next_query: Query | None = {}
        for _ in range(MAX_PAGES):
            if next_query is None or len(items) >= limit:
                break
            page = await self.json(path, {**query, **next_query})
            items += page.get(key, [])
            next_query = next_page(page)
        more = next_query is not None or len(items) > limit
        return json.dumps({key: items[:limit], "more": more})

    @property
    def advice(self) -> str:
        return f"Check tools.{self.product.lower()} and {self._variable}."

    def token_refused(self) -> CallFailedError:
        advice = _ADVICE[401].format(variable=self._variable)
        return CallFailedError(f"{self.product} did not sign Autofix in. {advice}")

    async def _follow(
        self, client: httpx2.AsyncClient, url: httpx2.URL, accept: str
    ) -> tuple[httpx2.Response, str]:
        """Follows redirects. Other hosts, such as Bitbucket's log storage, get no token."""
        origin = url
        for _ in range(MAX_REDIRECTS + 1):
            is_own_site = (url.scheme, url.netloc) == (origin.scheme, origin.netloc)
            headers = {"Accept": accept, **(self._authorization() if is_own_site else {})}
            async with client.stream("GET", url, headers=headers) as response:
                if not response.has_redirect_location:
                    return response, await self._body(response)
                url = url.join(response.headers["location"])
            if url.scheme not in ("https", origin.scheme):
                break
        raise CallFailedError(f"{self.product} redirects to where it cannot be followed.")

    async def _body(self, response: httpx2.Response) -> str:
        body = await read_up_to(response.aiter_bytes(), MAX_BODY_BYTES)
        if len(body) > MAX_BODY_BYTES:
            raise CallFailedError(f"That is over {MAX_BODY_BYTES >> 20} MB, and is not read.")
        return body.decode(errors="replace")

    @property
    def _variable(self) -> str:
        return f"AUTOFIX_{self.product.upper()}_TOKEN"

    def _authorization(self) -> dict[str, str]:
        if self.token is None:
            raise CallFailedError(f"The operator has not set {self._variable}.")
        token = self.token.get_secret_value().strip()
        if self.site.email is None:
            return {"Authorization": f"Bearer {token}"}
        pair = f"{self.site.email}:{token}"
        return {"Authorization": f"Basic {b64encode(pair.encode()).decode()}"}

    def _error_message(self, status: int, body: str) -> str:
        advice = _ADVICE.get(status, "").format(
            variable=self._variable, product=self.product.lower()
        )
        details = body if body.startswith("{") else ""
        return " ".join(filter(None, [f"{self.product} answered {status}.", advice, details]))


def _was_anonymous(response: httpx2.Response) -> bool:
    """Detects a bad token, with which a search succeeds and an issue seems not to exist."""
    reasons = response.headers.get("x-seraph-loginreason", "")
    return (
        "AUTHENTICATED_FAILED" in reasons
        or "AUTHENTICATION_DENIED" in reasons
        or response.headers.get("x-ausername") == "anonymous"
    )


def query_of(link: str | None) -> Query | None:
    return dict(httpx2.URL(link).params) if link else None
