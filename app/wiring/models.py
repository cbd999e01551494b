"""Chooses a model and builds its client. Only the SDK that is used gets imported."""

import re
import shutil
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from threading import Thread

from app.domain.fixing import Outcome, RunEnded
from app.domain.llm import Model
from app.fix.engines.protocol import Engine
from app.settings.models import ModelSettings
from app.settings.operator import Variables
from rules.secrets import Redactor

DEFAULT_CLAUDE = "claude-sonnet-5-6"
DEFAULT_GPT = "gpt-6.2-sol"

_EITHER_KEY = "ANTHROPIC_API_KEY or OPENAI_API_KEY"


@dataclass(frozen=True)
class ModelChoice:
    api: str
    name: str
    base_url: str
    key: str = field(repr=False)


def build_engine(
    settings: ModelSettings,
    variables: Variables,
    redactor: Redactor,
    wish: str | None,
    stack: AsyncExitStack,
) -> Engine:
    """`stack` closes its connections. Raises RunEnded where no model can be used."""
    choice = choose_model(settings, variables, wish)
    from app.agent.meter import Tariff
    from app.llm.prices import pricing_of

    tariff = Tariff(pricing_of(choice.name, settings.prices), settings.max_tokens)
    if settings.engine == "builtin":
        from app.fix.engines.builtin import BuiltinEngine

        model = build_model(choice)
        stack.push_async_callback(model.close)
        return BuiltinEngine(model, tariff, redactor)
    from app.fix.engines.claude_code import ClaudeCodeEngine
    from app.llm.anthropic_relay import AnthropicRelay

    program = _find_claude(settings.claude_program, choice)
    relay = AnthropicRelay(choice.name, choice.key, choice.base_url)
    stack.push_async_callback(relay.close)
    return ClaudeCodeEngine(program, relay, tariff, redactor)


def choose_model(settings: ModelSettings, variables: Variables, wish: str | None) -> ModelChoice:
    """Raises RunEnded where the model is not allowed, or its key is missing."""
    only_openai = variables.openai_api_key and not variables.anthropic_api_key
    default = settings.default or (DEFAULT_GPT if only_openai else DEFAULT_CLAUDE)
    allowed = list(dict.fromkeys([default, *settings.allowed]))
    if wish and wish not in allowed:
        reason = f"The model {wish} is not on the operator's list: {', '.join(allowed)}."
        raise RunEnded(Outcome.FAILED, reason)
    api, name = _split(wish or default)
    if api == "anthropic":
        vendor, key = "ANTHROPIC", variables.anthropic_api_key
        url = variables.anthropic_base_url or "https://api.anthropic.com"
    else:
        vendor, key = "OPENAI", variables.openai_api_key
        url = variables.openai_base_url or "https://api.openai.com/v1"
    if key:
        return _usable(ModelChoice(api, name, url, key.get_secret_value().strip()), vendor)
    if api == "chat" and variables.openai_base_url:  # A self-hosted server often asks for no key.
        return _usable(ModelChoice(api, name, url, "none"), vendor)
    wanted = f"{vendor}_API_KEY" if wish or settings.default else _EITHER_KEY
    raise RunEnded(Outcome.FAILED, f"This needs a model, and there is no key. Set {wanted}.")


def preload_model(settings: ModelSettings, variables: Variables, wish: str | None) -> None:
    """Starts to import the model's SDK. That takes a second, which can pass during set-up."""
    with suppress(RunEnded):  # It is raised again if a model turns out to be needed.
        api = choose_model(settings, variables, wish).api
        if settings.engine == "builtin":
            sdk = "anthropic" if api == "anthropic" else "openai"
            Thread(target=import_module, args=[sdk]).start()


def build_model(choice: ModelChoice) -> Model:
    if choice.api == "anthropic":
        from app.llm.anthropic_messages import AnthropicMessages

        return AnthropicMessages(choice.name, choice.key, choice.base_url)
    if choice.api == "openai":
        from app.llm.openai_responses import OpenAIResponses

        return OpenAIResponses(choice.name, choice.key, choice.base_url)
    from app.llm.chat_completions import ChatCompletions

    return ChatCompletions(choice.name, choice.key, choice.base_url)


def _usable(choice: ModelChoice, vendor: str) -> ModelChoice:
    """Either slip would look like a broken connection, which is retried and charged."""
    if not re.fullmatch(r"[!-~]+", choice.key):
        reason = f"{vendor}_API_KEY holds a space or a character that no key has. Copy it again."
        raise RunEnded(Outcome.FAILED, reason)
    if not re.fullmatch(r"https?://[!-~]+", choice.base_url):
        reason = f"{vendor}_BASE_URL must be an address that starts with https:// or http://."
        raise RunEnded(Outcome.FAILED, reason)
    return choice


def _find_claude(program: Path, choice: ModelChoice) -> Path:
    if choice.api != "anthropic":
        reason = f"Claude Code speaks only Anthropic's API, so it cannot use {choice.name}."
        raise RunEnded(Outcome.FAILED, reason)
    if found := shutil.which(program.expanduser()):
        return Path(found).resolve()
    reason = f"Claude Code was not found as {program}. Install it, or set model.claude_program."
    raise RunEnded(Outcome.FAILED, reason)


def _split(model: str) -> tuple[str, str]:
    api, _, name = model.partition(":")
    if name and api in ("anthropic", "openai", "chat"):
        return api, name
    return "anthropic" if model.startswith("claude") else "openai", model
