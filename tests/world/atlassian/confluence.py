import re
from urllib.parse import urlencode

from starlette.responses import JSONResponse, Response

from tests.world.atlassian.site import Site, error, page_of
from tests.world.server import Incoming

CURRENT_USER = "/wiki/rest/api/user/current"


class ConfluenceStandIn(Site):
    """Lives under /wiki, and knows CQL for a page's id and for words."""

    def __init__(self) -> None:
        super().__init__()
        self.shows_user = True  # A scoped token may lack that scope.
        self._pages: dict[str, tuple[str, str]] = {}

    def add(self, number: int, title: str, storage: str) -> None:
        self._pages[str(number)] = title, storage

    def get(self, request: Incoming) -> Response | None:
        if request.path == CURRENT_USER:
            known = JSONResponse({"type": "known"})
            return known if self.shows_user else error(401, "Unauthorized; scope does not match")
        if request.path != "/wiki/rest/api/search":
            return None
        cql = re.fullmatch(
            r'id = (\d+)|(?:type = page AND )?text ~ "([^"\\]*)"', request.query["cql"]
        )
        if not cql:
            return error(400, "Could not parse cql")
        results = [
            self._result(number, request)
            for number, (_, storage) in self._pages.items()
            if number == cql[1] or (cql[2] and all(word in storage for word in cql[2].split()))
        ]
        shown, onward = page_of(results, int(request.query.get("cursor", 0)))
        following = f"/rest/api/search?{urlencode({**request.query, 'cursor': onward})}"
        return JSONResponse({"results": shown, "_links": {"next": following} if onward else {}})

    def get_anonymously(self, request: Incoming) -> Response:
        """A site that admits strangers takes the caller for one, and no header need say so."""
        is_user = request.path == CURRENT_USER
        return JSONResponse({"type": "anonymous"} if is_user else {"results": [], "_links": {}})

    def _result(self, number: str, request: Incoming) -> dict:
        title, storage = self._pages[number]
        content = {"id": number, "title": title}
        if request.query.get("expand") == "content.body.storage":
            content["body"] = {"storage": {"value": storage}}
        return {"content": content, "excerpt": f"@@@hl@@@{title}@@@endhl@@@ &amp; more"}
