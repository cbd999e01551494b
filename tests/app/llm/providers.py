"""Providers that are set up to reach a stand-in."""

from pydantic import SecretStr

from app.settings.models import ModelSettings
from app.settings.operator import Variables
from app.wiring.providers import build_tariff, choose_provider
from rules.secrets import Redactor


def connect(api, url, key):
    """The model `m`, through a provider that takes a key."""
    vendor = "anthropic" if api == "anthropic" else "openai"
    variables = Variables.model_construct(
        **{f"{vendor}_api_key": SecretStr(key), f"{vendor}_base_url": url}
    )
    return choose_provider(ModelSettings(default=f"{api}:m"), variables, None).connect(Redactor())


def tariff_of(model, **prices):
    key = SecretStr("key")
    variables = Variables.model_construct(anthropic_api_key=key, openai_api_key=key)
    settings = ModelSettings(default=model, prices=prices)
    return build_tariff(settings, choose_provider(settings, variables, None))
