"""What the three products share: sign-in, rate limits, and pages shorter than asked for."""

from base64 import b64encode

from starlette.responses import JSONResponse, Response

from tests.world.server import Incoming, StandIn

EMAIL = "bot@example.com"
TOKEN = "atlassian-api-token"
PAGE_SIZE = 7


class Site(StandIn):
    def __init__(self) -> None:
        super().__init__()
        self.requests: list[Incoming] = []
        self.authorization = f"Basic {b64encode(f'{EMAIL}:{TOKEN}'.encode()).decode()}"
        self.waits: list[int] = []
        """The next requests are answered 429, each with one of these as Retry-After."""

    def handle(self, request: Incoming) -> Response:
        self.requests.append(request)
        assert request.method == "GET", f"{request.method} {request.path}"
        if request.headers.get("authorization") != self.authorization:
            return self.get_anonymously(request)
        if self.waits:
            return Response(status_code=429, headers={"Retry-After": str(self.waits.pop(0))})
        return self.get(request) or error(404, "Not found")

    def get(self, request: Incoming) -> Response | None:
        raise NotImplementedError

    def get_anonymously(self, request: Incoming) -> Response:
        """The answer to a token that is wrong or has expired."""
        return error(401, "Client must be authenticated")


def error(status: int, message: str) -> Response:
    return JSONResponse({"errorMessages": [message]}, status)


def page_of(items: list, start: int) -> tuple[list, int | None]:
    """One page, and where the next starts."""
    end = start + PAGE_SIZE
    return items[start:end], end if end < len(items) else None
