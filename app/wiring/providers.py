"""The table of model providers, and everything that follows from it."""

import os
from difflib import get_close_matches
from pathlib import Path

from app.agent.meter import Tariff
from app.llm.prices import pricing_of
from app.llm.providers.anthropic import AnthropicProvider
from app.llm.providers.azure import AzureProvider
from app.llm.providers.base import ModelSetupError, Provider, missing_key
from app.llm.providers.bedrock import BedrockProvider
from app.llm.providers.openai import ChatProvider, OpenAIProvider
from app.llm.providers.vertex import VertexProvider
from app.settings.loading import SettingsError
from app.settings.models import ModelSettings
from app.settings.operator import Settings, Variables

PROVIDERS: dict[str, type[Provider]] = {
    "anthropic": AnthropicProvider,
    "openai": OpenAIProvider,
    "chat": ChatProvider,
    "bedrock": BedrockProvider,
    "vertex": VertexProvider,
    "azure": AzureProvider,
}
"""By the prefix of a model's name."""

DEFAULTS = (AnthropicProvider, OpenAIProvider)
"""Where the settings name no model, the first of these that has a key is used."""
ANY_KEY = " or ".join(f"{provider.vendor}_API_KEY" for provider in DEFAULTS)


def default_model(settings: ModelSettings, variables: Variables) -> str | None:
    keyed = (each.default_model for each in DEFAULTS if each(each.default_model, variables).key)
    return settings.default or next(keyed, None)


def choose_provider(
    settings: ModelSettings, variables: Variables, requested: str | None
) -> Provider:
    """The provider of the requested model, or else of the default. Raises ModelSetupError."""
    default = default_model(settings, variables)
    if not (name := requested or default):
        raise missing_key(ANY_KEY)
    allowed = dict.fromkeys([default or DEFAULTS[0].default_model, *settings.allowed])
    if name not in allowed:
        reason = f"The model {name} is not on the operator's list: {', '.join(allowed)}."
        raise ModelSetupError(reason)
    prefix, _, model = name.partition(":")
    if not (model and prefix in PROVIDERS):
        prefix, model = "anthropic" if name.startswith("claude") else "openai", name
    provider = PROVIDERS[prefix](model, variables)
    provider.check()
    return provider


def build_tariff(settings: ModelSettings, provider: Provider) -> Tariff:
    pricing = pricing_of(provider.model, settings.prices, provider.list_price)
    return Tariff(pricing, settings.max_tokens)


def check_model_names(settings: Settings, file: Path) -> None:
    """Raises SettingsError for a misspelt prefix, which would be taken for an OpenAI model."""
    for name in settings.model_names():
        prefix, colon, model = name.partition(":")
        if not colon or prefix in PROVIDERS or name in settings.model.prices:
            continue
        if meant := get_close_matches(prefix.lower(), PROVIDERS, 1, 0.75):
            problem = f"{prefix} is not a provider. Did you mean {meant[0]}:{model}?"
            raise SettingsError(f"{file}: {problem}")


def credential_files() -> list[Path]:
    names = (name for each in PROVIDERS.values() for name in each.credential_file_variables)
    paths = filter(None, map(os.environ.get, names))
    return [Path(os.path.expanduser(path)) for path in paths]  # noqa: PTH111 - never raises
