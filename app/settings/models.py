"""Which model answers, and how it is reached."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, NonNegativeFloat, SecretStr

from app.settings.loading import OneOrMany, Section, variable

CLOUD_SECRETS = (
    *("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN"),
    *("AWS_CONTAINER_AUTHORIZATION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK"),
    *("AZURE_CLIENT_SECRET", "AZURE_CLIENT_CERTIFICATE_PASSWORD", "AZURE_PASSWORD"),
    *("IDENTITY_HEADER", "MSI_SECRET"),
)
"""Variables that the platforms' libraries read themselves. Their values are redacted too."""


class Price(Section):
    """US dollars for a million tokens. Cached tokens cost as much as input unless priced."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cache_read: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None


class ModelSettings(Section):
    default: str | None = None
    """A model's name, after a provider's prefix such as `bedrock:` where it does not imply one."""
    allowed: OneOrMany[str] = []
    """The models that a repository may choose instead."""
    prices: dict[str, Price] = {}
    max_tokens: int = Field(16_000, ge=1_000, le=20_000)
    """The longest reply. Much more than this would not arrive within a request's ten minutes."""
    engine: Literal["builtin", "claude-code"] = "builtin"
    claude_program: Path = Path("claude")
    """Claude Code's executable: a path, or a name on PATH."""


class ProviderVariables(BaseModel):
    """The environment variables of the providers, under the names that their SDKs use."""

    anthropic_api_key: SecretStr | None = variable("ANTHROPIC_API_KEY")
    anthropic_base_url: str | None = variable("ANTHROPIC_BASE_URL")
    openai_api_key: SecretStr | None = variable("OPENAI_API_KEY")
    openai_base_url: str | None = variable("OPENAI_BASE_URL")
    aws_region: str | None = variable("AWS_REGION")
    anthropic_bedrock_base_url: str | None = variable("ANTHROPIC_BEDROCK_BASE_URL")
    cloud_ml_region: str | None = variable("CLOUD_ML_REGION")
    anthropic_vertex_project_id: str | None = variable("ANTHROPIC_VERTEX_PROJECT_ID")
    anthropic_vertex_base_url: str | None = variable("ANTHROPIC_VERTEX_BASE_URL")
    azure_openai_endpoint: str | None = variable("AZURE_OPENAI_ENDPOINT")
