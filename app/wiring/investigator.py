"""Builds the investigator, and a channel's tools."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from app.agent.meter import Tariff
from app.chat.pipelines import BitbucketPipelines, Pipelines
from app.domain.llm import Model
from app.investigate.investigator import Investigator
from app.settings.loading import SettingsError
from app.settings.operator import Settings, Variables
from app.settings.tools import Cluster
from app.tools.atlassian.api import AtlassianApi
from app.wiring.models import build_tariff
from app.wiring.providers import choose_provider
from rules.secrets import Redactor


def build_investigator(
    settings: Settings, variables: Variables, redactor: Redactor
) -> Investigator:
    """Raises SettingsError."""

    def build() -> tuple[Model, Tariff]:
        provider = choose_provider(settings.model, variables, settings.investigator.model)
        tariff = build_tariff(settings.model, provider)
        return provider.connect(redactor), tariff

    @asynccontextmanager
    async def connect() -> AsyncIterator[tuple[Model, Tariff]]:
        # Importing an SDK takes seconds, and Slack waits only three for an acknowledgement.
        model, tariff = await asyncio.to_thread(build)
        try:
            yield model, tariff
        finally:
            await model.close()

    _check_restarts(settings)
    knowledge = settings.investigator.knowledge_in(variables.data_dir)
    owners = {name: service.owner for name, service in settings.services.items()}
    return Investigator(settings.investigator, connect, knowledge, redactor, owners)


def build_pipelines(settings: Settings, variables: Variables) -> dict[str, Pipelines]:
    """Those of other systems than GitHub. Raises SettingsError."""
    if all(rule.system == "github" for one in settings.actions.values() for rule in one.rerun):
        return {}
    site, reads, acts = (
        settings.tools.bitbucket,
        variables.bitbucket_token,
        variables.bitbucket_actions_token,
    )
    if site is None or acts is None or acts == reads:
        raise SettingsError(
            "To rerun Bitbucket's pipelines, set tools.bitbucket, and "
            "AUTOFIX_BITBUCKET_ACTIONS_TOKEN to another token than the one that reads."
        )
    return {"bitbucket": BitbucketPipelines(AtlassianApi("Bitbucket", site, reads), acts)}


def _check_restarts(settings: Settings) -> None:
    """A misspelt cluster would go unnoticed, and so would one identity that both reads and acts."""
    readers = settings.tools.clusters
    for name, environment in settings.actions.items():
        if (restart := environment.restart) is None:
            continue
        if restart.cluster not in readers:
            raise SettingsError(
                f"actions.{name}.restart.cluster: {restart.cluster} is not under tools.clusters."
            )
        if restart.credentials in (Cluster(), *readers.values()):
            raise SettingsError(
                f"actions.{name}.restart.credentials needs a kubeconfig or a context of its own: "
                "the identity that reads must not be able to restart."
            )
