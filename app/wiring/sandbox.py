"""Builds the sandbox that the settings describe."""

import os
import tempfile
from pathlib import Path

from app.settings.loading import SettingsError
from app.settings.operator import Settings, Variables
from app.settings.sandbox import PrivateRegistry, SandboxSettings
from app.wiring.providers import credential_files
from sandbox.egress.managers import read_sources
from sandbox.egress.network import Network
from sandbox.egress.registries import Registry, basic
from sandbox.egress.routes import Routes
from sandbox.engines.bubblewrap import Bubblewrap
from sandbox.engines.container import ContainerEngine
from sandbox.engines.protocol import IsolationEngine
from sandbox.execution.limits import ResourceLimits
from sandbox.factory import WorkspaceFactory
from sandbox.protocol import MB, Sandbox


def build_sandbox(
    settings: Settings, variables: Variables, *, local: bool, registry_credentials: bool = True
) -> Sandbox:
    """Builds the sandbox. `registry_credentials` must be off for code from a fork."""
    chosen = settings.sandbox
    return WorkspaceFactory(
        _engine(chosen, variables),
        Path(tempfile.gettempdir()) if local else variables.data_dir / "workspaces",
        network=_network(chosen, credentials=registry_credentials),
        limits=ResourceLimits(
            memory=chosen.memory_mb * MB,
            processes=chosen.processes,
            disk=chosen.disk_mb * MB,
            output=chosen.output_mb * MB,
        ),
        local=local,
    )


def _engine(settings: SandboxSettings, variables: Variables) -> IsolationEngine:
    if settings.backend == "bubblewrap":
        hidden = [variables.data_dir, variables.config, *credential_files()]
        return Bubblewrap(hidden=list(filter(None, hidden)))
    return ContainerEngine(settings.backend, settings.engine_options, image=settings.image)


def _network(settings: SandboxSettings, *, credentials: bool) -> Network:
    sources = read_sources(
        os.environ,
        python=[_registry(each) for each in settings.registries if each.kind == "python"],
        npm={each.scope: _registry(each) for each in settings.registries if each.kind == "npm"},
    )
    if not credentials:
        sources = sources.without_credentials()
    return Network(sources, Routes(sources.registries, settings.allowed_hosts, os.environ))


def _registry(settings: PrivateRegistry) -> Registry:
    url = str(settings.url)
    if settings.token_variable is None:
        return Registry(url)
    token = os.environ.get(settings.token_variable, "").strip()
    if not token:
        raise SettingsError(
            f"{settings.token_variable} is not set, and {settings.url.host} needs it."
        )
    if settings.kind == "npm" and not settings.username:
        return Registry(url, f"Bearer {token}")
    return Registry(url, basic(settings.username or "__token__", token))
