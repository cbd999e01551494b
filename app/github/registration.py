"""Creates the App from its manifest, and reads its registration back."""

from dataclasses import dataclass
from importlib.resources import files
from typing import Any
from urllib.parse import quote

import yaml
from githubkit import GitHub
from pydantic import BaseModel, SecretStr

from app.github.api import Api, NotFoundError
from app.github.models import Delivery, Installation, PermissionGrant, Text
from rules.secrets import Redactor

WEBHOOK_PATH = "/webhooks/github"
SIGN_IN_CALLBACK = "/sign-in/callback"
"""Where GitHub sends people back to. The App must list it among its callback URLs."""


class Account(BaseModel):
    login: str = ""
    """An enterprise has none."""
    type: str = ""


class Registration(PermissionGrant):
    id: int
    slug: str
    name: str
    html_url: str
    owner: Account | None = None
    events: tuple[str, ...] = ()

    @property
    def install_url(self) -> str:
        return f"{self.html_url}/installations/new"

    def settings_url(self, github_url: str) -> str:
        owner = self.owner or Account()
        account = f"/organizations/{owner.login}" if owner.type == "Organization" else ""
        return f"{github_url}{account}/settings/apps/{self.slug}"


class AppCredentials(Registration):
    pem: SecretStr
    webhook_secret: SecretStr | None
    client_id: str
    client_secret: SecretStr


class AppInstallation(Installation):
    account: Account | None
    html_url: str

    @property
    def login(self) -> str:
        return self.account.login if self.account else ""


class _Webhook(BaseModel):
    url: Text = ""


@dataclass(frozen=True)
class AppReader:
    api: Api
    """Signed as the App."""

    async def registration(self) -> Registration:
        return await self.api.get(Registration, "/app")

    async def installations(self) -> list[AppInstallation]:
        return await self.api.all(AppInstallation, "/app/installations")

    async def webhook_url(self) -> str:
        try:
            return (await self.api.get(_Webhook, "/app/hook/config")).url
        except NotFoundError:  # The App has no active webhook.
            return ""

    async def last_delivery(self) -> Delivery | None:
        response = await self.api.request("GET", "/app/hook/deliveries", query={"per_page": 1})
        return next(map(Delivery.model_validate, response.json()), None)


def read_manifest() -> dict[str, Any]:
    return dict(yaml.safe_load(files(__package__).joinpath("manifest.yml").read_bytes()))


def creation_url(github_url: str, organisation: str) -> str:
    account = f"/organizations/{quote(organisation, safe='')}" if organisation else ""
    return f"{github_url}{account}/settings/apps/new"


async def convert_manifest(client: GitHub[Any], redactor: Redactor, code: str) -> AppCredentials:
    """Exchanges the code that GitHub sent the browser back with for the App's secrets, once."""
    path = f"/app-manifests/{quote(code, safe='')}/conversions"
    return await Api.with_token(client, redactor, "").write(AppCredentials, "POST", path)
