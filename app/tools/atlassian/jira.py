"""The `jira` tool: searches and reads issues and their comments."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from app.errors import RefusedError
from app.tools.atlassian.api import AtlassianApi, Query
from app.tools.tool import AccessCheck, CheckedCall, ToolContext, ToolSource, checked, split_search
from rules.compact import atlassian

MAX_ISSUES = 30
MAX_COMMENTS = 30

_USAGE = "`search JQL`, `issue KEY` or `comments KEY`"
_LISTED_FIELDS = "summary,status,assignee,priority,issuetype,updated"
_ALL_FIELDS = f"{_LISTED_FIELDS},description,reporter,created,labels,resolution,issuelinks,parent"


@dataclass(frozen=True)
class Jira(ToolSource):
    api: AtlassianApi
    data_center: bool = False
    name = "jira"
    description = (
        f"Read Jira: {_USAGE}. JQL needs a restriction, as in "
        '`search text ~ "checkout" AND updated >= -14d ORDER BY updated DESC`.'
    )

    def check(self, arguments: str) -> CheckedCall:
        verb, rest = split_search(arguments, self.name)
        if verb == "search" and rest:
            fetch, compact = partial(self._search, rest), atlassian.jira_issues
        elif verb in ("issue", "comments"):
            rest = checked(rest.upper(), r"[A-Z][A-Z0-9_]*-\d+", "an issue's key, such as OPS-12")
            fetch = partial(self._issue if verb == "issue" else self._comments, rest)
            compact = atlassian.jira_issue if verb == "issue" else atlassian.jira_comments
        else:
            raise RefusedError(f"Jira is only read. Use {_USAGE}.")
        return CheckedCall(
            f"jira {verb} {rest}", fetch, compact, "narrow the search, or open it in Jira"
        )

    def access_checks(self) -> Iterator[AccessCheck]:
        yield AccessCheck("Jira", partial(self.api.json, "/rest/api/2/myself"), self.api.advice)

    # Version 2 of the API gives descriptions and comments as text, where 3 gives a tree.
    async def _issue(self, key: str) -> str:
        return json.dumps(await self.api.json(f"/rest/api/2/issue/{key}", {"fields": _ALL_FIELDS}))

    async def _comments(self, key: str) -> str:
        query: Query = {"orderBy": "-created", "maxResults": MAX_COMMENTS}
        next_page = partial(_by_offset, "comments")
        path = f"/rest/api/2/issue/{key}/comment"
        return await self.api.pages(path, query, "comments", MAX_COMMENTS, next_page)

    async def _search(self, jql: str) -> str:
        query: Query = {"jql": jql, "fields": _LISTED_FIELDS, "maxResults": MAX_ISSUES}
        path = "/rest/api/2/search" if self.data_center else "/rest/api/3/search/jql"
        next_page = partial(_by_offset, "issues") if self.data_center else _by_token
        return await self.api.pages(path, query, "issues", MAX_ISSUES, next_page)


def build(context: ToolContext) -> Jira | None:
    site, token = context.settings.tools.jira, context.variables.jira_token
    return Jira(AtlassianApi("Jira", site, token), site.data_center) if site else None


def _by_token(page: Any) -> Query | None:
    """Pages by token, since a short page need not be the last one."""
    return {"nextPageToken": token} if (token := page.get("nextPageToken")) else None


def _by_offset(key: str, page: Any) -> Query | None:
    reached = page.get("startAt", 0) + len(page.get(key, []))
    return {"startAt": reached} if reached < page.get("total", 0) else None
