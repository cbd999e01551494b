"""The operator's settings: a YAML file, and the environment for secrets and addresses."""

import os
import re
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    Field,
    SecretStr,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
)
from pydantic_settings import BaseSettings

from app.settings.limits import Limits
from app.settings.loading import OneOrMany, Section, variable
from app.settings.models import CLOUD_SECRETS, ModelSettings, ProviderVariables
from app.settings.proposals import ProposalPolicy
from app.settings.sandbox import EnvironmentSettings, SandboxSettings
from app.settings.services import Name, Service
from app.settings.slack import SlackSettings
from app.settings.tools import Patterns, ToolSettings, ToolTokens, expand_home

WRONG_API_URL = "AUTOFIX_GITHUB_API_URL does not lead to GitHub's API. Does it lack /api/v3?"


def origin(text: str) -> str:
    """Normalises an address to `https://host` or `https://host:port`. Raises ValueError."""
    typed = text.strip().lower().rstrip("/")
    address = typed if "://" in typed else f"https://{typed}"
    host = r"[a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:]+\]"
    if not re.fullmatch(rf"https?://({host})(:\d{{1,5}})?", address):
        raise ValueError("write an address with no path, such as https://autofix.example.com")
    return address


Origin = Annotated[str, AfterValidator(origin)]


def web_address(api_url: str) -> str:
    """GitHub's site, from its API: under /api/v3 on Enterprise Server, or else at `api.HOST`."""
    api = urlsplit(api_url)
    host = api.netloc if api.path.strip("/") else api.netloc.removeprefix("api.")
    return f"{api.scheme}://{host}"


class InvestigatorSettings(Section):
    usd: float = Field(0.5, ge=0)
    calls: int = Field(20, ge=1)
    minutes: float = Field(10, gt=0, le=120)
    at_once: int = Field(8, ge=1)
    """How many questions one process answers at once."""
    model: str | None = None
    """One of the operator's list, in place of the default."""
    knowledge: Annotated[Path, AfterValidator(expand_home)] = Path("knowledge")
    """A folder of Markdown files. A relative path starts at the data folder."""
    audit_days: int = Field(365, ge=1, le=36_500)


_Account = Annotated[str, WithJsonSchema({"type": ["string", "integer"]})]


class DashboardSettings(Section):
    operators: OneOrMany[_Account] = []
    """GitHub logins, or account IDs, which nobody else can take after a rename."""
    session_minutes: float = Field(60, ge=10, le=30 * 24 * 60)
    """After this long, GitHub is asked again what a person may read."""

    def is_operator(self, login: str, account: int) -> bool:
        """Whether the person is listed. Digits alone are an ID, even if they are also a login."""
        logins = [named.lstrip("@").lower() for named in self.operators if not named.isdecimal()]
        return str(account) in self.operators or login.lower() in logins


class WorkerSettings(Section):
    fixes: int = Field(2, ge=1)
    """How many fixes one process runs at once."""
    catch_up_seconds: float = Field(300, gt=0, le=24 * 3600)
    """How often GitHub is asked for the deliveries that did not arrive."""
    drain_seconds: float = Field(20, ge=0)
    """How long work in progress may go on after SIGTERM, before it is handed back."""


_Path = Annotated[Path, AfterValidator(lambda path: Path(os.path.expanduser(path)))]  # noqa: PTH111


class Variables(
    BaseSettings,
    ToolTokens,
    ProviderVariables,
    env_prefix="AUTOFIX_",
    env_ignore_empty=True,
    str_strip_whitespace=True,
    frozen=True,
):
    """Everything that comes from the environment. Stray spaces and empty values are ignored."""

    config: _Path | None = None
    data_dir: _Path = Path("~/.local/share/autofix")
    redis_url: SecretStr | None = None
    public_url: Origin | None = None
    github_app_id: str | None = None
    github_private_key: SecretStr | None = None
    github_webhook_secret: SecretStr | None = None
    github_client_id: str | None = None
    github_client_secret: SecretStr | None = None
    github_api_url: str = "https://api.github.com"
    slack_bot_token: SecretStr | None = variable("SLACK_BOT_TOKEN")
    slack_app_token: SecretStr | None = variable("SLACK_APP_TOKEN")
    slack_api_url: str = "https://slack.com/api/"
    bitbucket_actions_token: SecretStr | None = None

    @property
    def github_url(self) -> str:
        return web_address(self.github_api_url)

    @property
    def settings_path(self) -> Path:
        return self.config or self.data_dir / "autofix.yml"

    @property
    def credentials_path(self) -> Path:
        return self.data_dir / "github-app.env"

    @property
    def environments_folder(self) -> Path:
        return self.data_dir / "environments"

    def names_an_app(self) -> bool:
        return any((self.github_app_id, self.github_private_key, self.github_webhook_secret))

    def has_store(self) -> bool:
        return bool(self.redis_url) or (self.data_dir / "redis").exists()

    def secrets(self) -> list[str]:
        own = [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]
        return [*own, *filter(None, map(os.environ.get, CLOUD_SECRETS))]


class Settings(Section):
    """The operator's YAML file."""

    public_url: Origin | None = None
    """Where people and GitHub reach this server."""
    accounts: Patterns = []
    """The GitHub accounts whose repositories may have fixes. With none, the App's owner."""
    limits: Limits = Limits()
    model: ModelSettings = ModelSettings()
    sandbox: SandboxSettings = SandboxSettings()
    environments: EnvironmentSettings = EnvironmentSettings()
    slack: SlackSettings = SlackSettings()
    worker: WorkerSettings = WorkerSettings()
    dashboard: DashboardSettings = DashboardSettings()
    tools: ToolSettings = ToolSettings()
    services: dict[Name, Service] = {}
    investigator: InvestigatorSettings = InvestigatorSettings()
    actions: dict[str, ProposalPolicy] = {}

    @field_validator("services")
    @classmethod
    def _name_known_clusters(
        cls, services: dict[str, Service], so_far: ValidationInfo
    ) -> dict[str, Service]:
        tools = so_far.data.get("tools")  # It is absent where it is wrong itself.
        for name, service in services.items():
            cluster = service.kubernetes and service.kubernetes.cluster
            if tools and cluster and cluster not in tools.clusters:
                raise ValueError(f"the cluster of {name}, {cluster}, is not under tools.clusters")
        return services

    def model_names(self) -> list[str]:
        """Every model that the file names."""
        own = [self.investigator.model, *(service.model for service in self.services.values())]
        return [name for name in (self.model.default, *self.model.allowed, *own) if name]

    def limits_of(self, service: str | None) -> Limits:
        """A service's limits. The operator sets its own too, so those may be higher."""
        own = self.services.get(service or "")
        changes = own.limits.model_dump(exclude_unset=True) if own else {}
        return self.limits.model_copy(update=changes)
