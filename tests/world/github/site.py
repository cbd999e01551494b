"""What everything on this GitHub shares: addresses, ids, users, the App and one lock."""

import functools
import itertools
import secrets
import threading
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

if TYPE_CHECKING:
    from tests.world.github.repository import Repository
    from tests.world.github.webhooks import Webhooks

Json = dict[str, Any]

MAINTAINER = "alice"
ACTIONS = "github-actions"
WEB_FLOW = {"name": "GitHub", "email": "noreply@github.com"}
MAX_BODY = 65_536
USER_LINKS = """followers following gists starred subscriptions organizations repos events
    received_events"""


class ApiError(Exception):
    def __init__(
        self, status: int, message: str, *errors: Json, headers: dict[str, str] | None = None
    ) -> None:
        super().__init__(message, *errors)
        self.status, self.headers = status, headers or {}
        self.body: Json = {"message": message, "status": str(status)}
        if errors:
            self.body["errors"] = list(errors)


def invalid(resource: str, message: str, code: str = "custom", **more: str) -> ApiError:
    error = {"resource": resource, "code": code, "message": message, **more}
    return ApiError(422, "Validation Failed", error)


def check_length(resource: str, name: str, text: str | None, limit: int = MAX_BODY) -> None:
    if len(text or "") > limit:
        raise invalid(resource, f"{name} is too long (maximum is {limit} characters)", field=name)


def now() -> str:
    return timestamp(datetime.now(UTC))


def timestamp(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def identity(kind: str, number: int) -> Json:
    return {"id": number, "node_id": f"{kind}_{number}"}


def signature_of(login: str) -> dict[str, str]:
    return {"name": login, "email": f"{login}@users.noreply.github.com"}


def locked(method: Callable) -> Callable:
    """For methods that both the test's thread and the server's may call."""

    @functools.wraps(method)
    def holding_the_lock(self, *arguments, **options):
        with self.site.lock:
            return method(self, *arguments, **options)

    return holding_the_lock


@dataclass
class App:
    permissions: dict[str, str]
    events: list[str]
    slug: str
    # githubkit caches JWTs by App id for the whole process, so two Apps must not share one.
    id: int = field(default_factory=lambda: 1_000_000 + secrets.randbelow(1_000_000_000))
    owner: str = "acme"
    client_id: str = "Iv23liStandIn0000000"
    callback_urls: list[str] = field(default_factory=list)
    webhook_secret: str = field(default_factory=lambda: secrets.token_hex(20))
    key: rsa.RSAPrivateKey = field(default_factory=lambda: rsa.generate_private_key(65537, 2048))

    @property
    def login(self) -> str:
        return f"{self.slug}[bot]"

    @property
    def private_key(self) -> str:
        layout = serialization.PrivateFormat.TraditionalOpenSSL
        pem = self.key.private_bytes(
            serialization.Encoding.PEM, layout, serialization.NoEncryption()
        )
        return pem.decode()

    def hears(self, event: str) -> bool:
        if event in ("check_run", "check_suite") and self.permissions.get("checks") == "write":
            return True
        return event in self.events or event.startswith("installation")


class Site:
    def __init__(self, url: str, blob_url: str, app: App, webhooks: "Webhooks") -> None:
        self.url, self.api_url, self.blob_url = url, f"{url}/api/v3", blob_url
        self.app, self.webhooks = app, webhooks
        self.lock = threading.RLock()
        self.repositories: dict[str, Repository] = {}
        self.signed_commits: set[str] = set()
        self.log_links: dict[str, tuple[bytes, float]] = {}  # the log, and when its link expires
        self.max_page_size = 100
        self.next_id = itertools.count(7_000_000_001).__next__  # real ids pass 32 bits too

    def user(self, login: str) -> Json:
        url = f"{self.api_url}/users/{login}".replace("[bot]", "%5Bbot%5D")
        return {
            **identity("U", zlib.crc32(login.encode())),
            **{f"{link}_url": f"{url}/{link}" for link in USER_LINKS.split()},
            "login": login,
            "type": "Bot" if login.endswith("[bot]") else "User",
            "url": url,
            "html_url": url.replace("/api/v3/users", ""),
            "avatar_url": f"{url}/avatar",
            "gravatar_id": "",
            "site_admin": False,
        }

    def app_id(self, slug: str) -> int:
        return {self.app.slug: self.app.id, ACTIONS: 15368}.get(slug, zlib.crc32(slug.encode()))

    def app_json(self, slug: str) -> Json:
        ours = slug == self.app.slug
        return {
            **identity("A", self.app_id(slug)),
            "slug": slug,
            "name": slug,
            "client_id": self.app.client_id if ours else f"Iv1.{slug}",
            "owner": self.user(self.app.owner if ours else f"{slug}-owner"),
            "description": "",
            "external_url": self.url,
            "html_url": f"{self.url}/github-apps/{slug}",
            "created_at": "2025-01-01T00:00:00Z",
            "updated_at": "2025-01-01T00:00:00Z",
            "permissions": self.app.permissions if ours else {"checks": "write"},
            "events": [],  # the webhook schemas do not know every event, so only GET /app has them
        }

    def app_behind(self, login: str) -> Json | None:
        return self.app_json(login.removesuffix("[bot]")) if login.endswith("[bot]") else None
