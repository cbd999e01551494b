import pytest
from pydantic import SecretStr

from app.domain.fix import RunEnded
from app.settings.models import ModelSettings
from app.settings.operator import Variables
from app.wiring.providers import PROVIDERS, choose_provider

DEFAULT_CLAUDE, DEFAULT_GPT = "claude-sonnet-5-6", "gpt-6.2-sol"
PREFIXES = {provider: prefix for prefix, provider in PROVIDERS.items()}
ANTHROPIC = {"anthropic_api_key": SecretStr("a")}
OPENAI = {"openai_api_key": SecretStr("o")}


def choose(variables, requested=None, **settings):
    provider = choose_provider(
        ModelSettings(**settings), Variables.model_construct(**variables), requested
    )
    return PREFIXES[type(provider)], provider.model


def test_the_default_follows_the_keys():
    assert choose(ANTHROPIC | OPENAI) == ("anthropic", DEFAULT_CLAUDE)
    assert choose(OPENAI) == ("openai", DEFAULT_GPT)


def test_a_prefix_names_the_api_and_a_self_hosted_server_needs_no_key():
    variables = {"openai_base_url": "http://models.example/v1"}
    assert choose(variables, default="chat:qwen3:32b") == ("chat", "qwen3:32b")


def test_a_repository_chooses_only_from_the_operators_list():
    assert choose(ANTHROPIC | OPENAI, "gpt-6-luna", allowed="gpt-6-luna")[1] == "gpt-6-luna"
    with pytest.raises(RunEnded, match=f"not on the operator's list: {DEFAULT_CLAUDE}"):
        choose(ANTHROPIC, "claude-opus-5-6")


def test_the_missing_key_is_named():
    with pytest.raises(RunEnded, match="Set OPENAI_API_KEY"):
        choose(ANTHROPIC, default="gpt-6-luna")


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"anthropic_api_key": SecretStr("“a”")}, "ANTHROPIC_API_KEY"),
        (OPENAI | {"openai_base_url": "models.example/v1"}, "OPENAI_BASE_URL"),
    ],
)
def test_a_mistyped_key_or_address_is_named(variables, named):
    with pytest.raises(RunEnded, match=f"^{named} "):
        choose(variables)
