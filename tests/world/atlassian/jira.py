import re

from starlette.responses import JSONResponse, Response

from tests.world.atlassian.site import TOKEN, Site, error, page_of
from tests.world.server import Incoming


class JiraStandIn(Site):
    """Every bounded query matches every issue."""

    def __init__(self, *, data_center: bool = False) -> None:
        super().__init__()
        self._data_center = data_center
        self._issues: dict[str, dict] = {}
        self._comments: dict[str, list[dict]] = {}
        if data_center:
            self.authorization = f"Bearer {TOKEN}"

    def add(self, key: str, summary: str, comments: tuple[str, ...] = (), **fields) -> None:
        self._issues[key] = {"summary": summary, "status": {"name": "Open"}, **fields}
        self._comments[key] = [{"author": {"displayName": "Dev"}, "body": c} for c in comments]

    def get(self, request: Incoming) -> Response | None:
        if re.fullmatch("/rest/api/[23]/search", request.path):
            return self._search(request) if self._data_center else error(410, "API removed")
        if request.path == "/rest/api/3/search/jql" and not self._data_center:
            return self._search(request)
        found = re.fullmatch("/rest/api/2/issue/([^/]+)(/comment)?", request.path)
        if not found or found[1] not in self._issues:
            return None
        if not found[2]:
            return JSONResponse(self._issue(found[1], request))
        comments = self._comments[found[1]]
        newest_first = request.query.get("orderBy") == "-created"
        return _by_offset("comments", comments[:: -1 if newest_first else 1], request)

    def get_anonymously(self, request: Incoming) -> Response:
        """Jira goes on as for a stranger, and says so only in a header."""
        if "/search" in request.path:
            response = JSONResponse({"issues": []})
        elif "/issue/" in request.path:
            response = error(404, "Issue does not exist or you do not have permission to see it.")
        else:
            response = super().get_anonymously(request)
        if self._data_center:
            response.headers["X-AUSERNAME"] = "anonymous"
        else:
            response.headers["X-Seraph-LoginReason"] = "AUTHENTICATED_FAILED"
        return response

    def _issue(self, key: str, request: Incoming) -> dict:
        wanted = request.query.get("fields", "id").split(",")
        return {"key": key, "fields": {name: self._issues[key].get(name) for name in wanted}}

    def _search(self, request: Incoming) -> Response:
        issues = [self._issue(key, request) for key in self._issues]
        if self._data_center:
            return _by_offset("issues", issues, request)
        assert "startAt" not in request.query
        if request.query["jql"].upper().startswith("ORDER BY"):
            return error(400, "Unbounded JQL queries are not allowed here.")
        shown, onward = page_of(issues, int(request.query.get("nextPageToken", "t0")[1:]))
        return JSONResponse({"issues": shown} | ({"nextPageToken": f"t{onward}"} if onward else {}))


def _by_offset(key: str, items: list, request: Incoming) -> Response:
    start = int(request.query.get("startAt", 0))
    return JSONResponse({key: page_of(items, start)[0], "startAt": start, "total": len(items)})
