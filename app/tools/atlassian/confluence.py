"""The `confluence` tool: searches and reads pages."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from app.errors import RefusedError
from app.tools.atlassian.api import AtlassianApi, Query, query_of
from app.tools.tool import (
    AccessCheck,
    CallFailedError,
    CheckedCall,
    ToolContext,
    ToolSource,
    split_search,
)
from rules.compact import atlassian

MAX_RESULTS = 15

_USAGE = "`search WORDS` (or CQL), or `page ID [FIRST_LINE]`"
_CQL = re.compile(r"(?i)\(*(text|title|space|type|label|ancestor|siteSearch|id) *(!?[=~]|in *\()")
_PAGE = re.compile(r"(?:\S*(?:/pages/|pageId=))?([0-9]{1,20})(?:[/&#?]\S*)?(?: +([0-9]{1,7}))?")


@dataclass(frozen=True)
class Confluence(ToolSource):
    api: AtlassianApi
    name = "confluence"
    description = f"Read Confluence: {_USAGE}."

    def check(self, arguments: str) -> CheckedCall:
        verb, rest = split_search(arguments, self.name)
        if verb == "search" and rest:
            words = re.sub(r'["\\]', " ", rest)
            cql = rest if _CQL.match(rest) else f'type = page AND text ~ "{words}"'
            fetch = partial(self._search, cql)
            return CheckedCall(f"confluence search {cql}", fetch, atlassian.confluence_results)
        if verb == "page" and (page := _PAGE.fullmatch(rest)):
            compact = partial(atlassian.confluence_page, first_line=int(page[2] or 1))
            return CheckedCall(f"confluence page {page[1]}", partial(self._page, page[1]), compact)
        raise RefusedError(f"Confluence is only read. Use {_USAGE}.")

    def access_checks(self) -> Iterator[AccessCheck]:
        yield AccessCheck("Confluence", partial(self.fetch, "search", "autofix"), self.api.advice)

    async def _search(self, cql: str) -> str:
        query: Query = {"cql": cql, "limit": MAX_RESULTS}
        found = await self.api.pages("/rest/api/search", query, "results", MAX_RESULTS, _next_page)
        await self._check_signed_in()
        return found

    async def _page(self, number: str) -> str:
        """Reads a page through search, the one API for it that Cloud and Data Center share."""
        query = {"cql": f"id = {number}", "expand": "content.body.storage"}
        found = await self.api.json("/rest/api/search", query)
        await self._check_signed_in()
        return json.dumps(found)

    async def _check_signed_in(self) -> None:
        """Detects a bad token, with which Confluence may search anonymously and not say so."""
        try:
            user = await self.api.json("/rest/api/user/current")
        except CallFailedError:
            return  # A token that may search need not have the scope for this.
        if user.get("type") == "anonymous":
            raise self.api.token_refused()


def build(context: ToolContext) -> Confluence | None:
    site, token = context.settings.tools.confluence, context.variables.confluence_token
    return Confluence(AtlassianApi("Confluence", site, token)) if site else None


def _next_page(page: Any) -> Query | None:
    return query_of(page.get("_links", {}).get("next"))
