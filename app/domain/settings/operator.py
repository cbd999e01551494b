"""The operator's settings: a YAML file, and the environment for secrets and addresses."""

from os.path import expanduser
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr, ValidationInfo, field_validator
from pydantic_settings import BaseSettings

from app.domain.settings.actions import ActionEnvironment
from app.domain.settings.addresses import Origin, web_address
from app.domain.settings.dashboard import DashboardSettings
from app.domain.settings.environments import EnvironmentSettings
from app.domain.settings.investigator import InvestigatorSettings
from app.domain.settings.limits import Limits
from app.domain.settings.models import ModelSettings
from app.domain.settings.sandbox import SandboxSettings
from app.domain.settings.section import Section
from app.domain.settings.services import Name, Service
from app.domain.settings.slack import SlackSettings
from app.domain.settings.tools import Patterns, ToolSettings


class WorkerSettings(Section):
    fixes: int = Field(2, ge=1)
    """How many fixes one process runs at once."""
    catch_up_seconds: float = Field(300, gt=0, le=24 * 3600)
    """How often GitHub is asked for the deliveries that did not arrive."""
    drain_seconds: float = Field(20, ge=0)
    """How long work in progress may go on after SIGTERM, before it is handed back."""


_Path = Annotated[Path, AfterValidator(lambda path: Path(expanduser(path)))]  # noqa: PTH111


class Variables(
    BaseSettings,
    env_prefix="AUTOFIX_",
    env_ignore_empty=True,
    str_strip_whitespace=True,
    frozen=True,
):
    """Everything that comes from the environment, where no shell need have tidied it."""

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
    anthropic_api_key: SecretStr | None = Field(None, validation_alias="ANTHROPIC_API_KEY")
    anthropic_base_url: str | None = Field(None, validation_alias="ANTHROPIC_BASE_URL")
    openai_api_key: SecretStr | None = Field(None, validation_alias="OPENAI_API_KEY")
    openai_base_url: str | None = Field(None, validation_alias="OPENAI_BASE_URL")
    slack_bot_token: SecretStr | None = Field(None, validation_alias="SLACK_BOT_TOKEN")
    slack_app_token: SecretStr | None = Field(None, validation_alias="SLACK_APP_TOKEN")
    slack_api_url: str = "https://slack.com/api/"
    bitbucket_token: SecretStr | None = None
    bitbucket_actions_token: SecretStr | None = None
    jira_token: SecretStr | None = None
    confluence_token: SecretStr | None = None

    @property
    def github_url(self) -> str:
        return web_address(self.github_api_url)

    def has_store(self) -> bool:
        return bool(self.redis_url) or (self.data_dir / "redis").exists()

    def secrets(self) -> list[str]:
        return [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]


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
    actions: dict[str, ActionEnvironment] = {}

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

    def limits_of(self, service: str | None) -> Limits:
        """A service's own limits are the operator's word too, so they may be higher."""
        own = self.services.get(service or "")
        changes = own.limits.model_dump(exclude_unset=True) if own else {}
        return self.limits.model_copy(update=changes)
