"""Builds the engine that a fix asks, and the tariff that its calls are charged at."""

import shutil
from contextlib import AsyncExitStack, suppress
from importlib import import_module
from pathlib import Path
from threading import Thread

from app.agent.meter import Tariff
from app.domain.fixing import RunEnded
from app.fix.engines.protocol import Engine
from app.llm.prices import pricing_of
from app.llm.providers.base import ModelSetupError, Provider
from app.settings.models import ModelSettings
from app.settings.operator import Variables
from app.wiring.providers import choose_provider
from rules.secrets import Redactor


def build_engine(
    settings: ModelSettings,
    variables: Variables,
    redactor: Redactor,
    requested: str | None,
    stack: AsyncExitStack,
) -> Engine:
    """Builds the engine, whose connections `stack` closes. Raises ModelSetupError."""
    provider = choose_provider(settings, variables, requested)
    tariff = build_tariff(settings, provider)
    if settings.engine == "builtin":
        from app.fix.engines.builtin import BuiltinEngine

        model = provider.connect(redactor)
        stack.push_async_callback(model.close)
        return BuiltinEngine(model, tariff, redactor)
    from app.fix.engines.claude_code import ClaudeCodeEngine

    relay = provider.relay()
    stack.push_async_callback(relay.close)
    if not (program := shutil.which(settings.claude_program.expanduser())):
        raise ModelSetupError(
            f"Claude Code was not found as {settings.claude_program}. "
            "Install it, or set model.claude_program."
        )
    return ClaudeCodeEngine(Path(program).resolve(), relay, tariff, redactor)


def build_tariff(settings: ModelSettings, provider: Provider) -> Tariff:
    pricing = pricing_of(provider.model, settings.prices, provider.list_price)
    return Tariff(pricing, settings.max_tokens)


def preload_model(settings: ModelSettings, variables: Variables, requested: str | None) -> None:
    """Starts to import the model's SDK. That takes a second, which can pass during set-up."""
    if settings.engine == "builtin":
        with suppress(RunEnded):  # It is raised again if a model turns out to be needed.
            sdk = choose_provider(settings, variables, requested).sdk
            Thread(target=import_module, args=[sdk]).start()
