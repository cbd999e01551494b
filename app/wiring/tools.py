"""Builds the investigator's read-only tools, importing the slow ones only when it gets to them."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from app.settings.operator import Settings, Variables
from app.settings.tools import Cluster, ToolGrant, ToolSettings, covers
from app.tools.az import Azure
from app.tools.kubectl.tool import Kubectl
from app.tools.tool import ReadTool, ToolSource
from rules.secrets import Redactor

if TYPE_CHECKING:
    from redis.asyncio import Redis


def build_tools(
    settings: Settings,
    variables: Variables,
    redactor: Redactor,
    grant: ToolGrant,
    *,
    local: bool = False,
    redis: "Redis | None" = None,
) -> list[ReadTool]:
    """The tools that are both configured and granted. Cheap, and holds nothing open."""
    from app.tools.diagnose import Diagnose
    from app.wiring.services import check_service

    sources = list(configured_sources(settings.tools, variables, grant, local=local))
    if services := [name for name in settings.services if covers(grant.services, name)]:
        sources.append(Diagnose(services, partial(check_service, settings, redactor, redis)))
    return [ReadTool(source, redactor) for source in sources]


def configured_sources(
    tools: ToolSettings, variables: Variables, grant: ToolGrant, *, local: bool
) -> Iterator[ToolSource]:
    """With `local`, kubectl and az use the caller's current context where none is configured."""
    yield from _programs(tools, grant, local=local)
    yield from _sites(tools, variables, grant)


def _programs(tools: ToolSettings, grant: ToolGrant, *, local: bool) -> Iterator[ToolSource]:
    clusters = tools.clusters or ({"": Cluster()} if local else {})
    if granted := {name: one for name, one in clusters.items() if covers(grant.clusters, name)}:
        yield Kubectl(granted, tools.kinds)
    subscriptions = {
        name: one for name, one in tools.subscriptions.items() if covers(grant.subscriptions, name)
    }
    if subscriptions or (local and not tools.subscriptions and "*" in grant.subscriptions):
        yield Azure(subscriptions)


def _sites(tools: ToolSettings, variables: Variables, grant: ToolGrant) -> Iterator[ToolSource]:
    from app.tools.atlassian.api import AtlassianApi
    from app.tools.atlassian.bitbucket import Bitbucket
    from app.tools.atlassian.confluence import Confluence
    from app.tools.atlassian.jira import Jira
    from app.tools.health import HealthCheck

    site = tools.bitbucket
    if site and (repositories := _overlap(site.repositories, grant.bitbucket)):
        yield Bitbucket(AtlassianApi("Bitbucket", site, variables.bitbucket_token), repositories)
    hosts = _overlap(tools.hosts, grant.hosts)
    internal_hosts = _overlap(tools.internal_hosts, grant.hosts)
    if hosts or internal_hosts:
        yield HealthCheck(hosts, internal_hosts)
    if tools.jira and grant.jira:
        yield Jira(AtlassianApi("Jira", tools.jira, variables.jira_token), tools.jira.data_center)
    if tools.confluence and grant.confluence:
        yield Confluence(AtlassianApi("Confluence", tools.confluence, variables.confluence_token))


def _overlap(configured: list[str], granted: list[str]) -> list[str]:
    """Of each two patterns where one covers the other, the narrower."""
    whole = [pattern for pattern in configured if covers(granted, pattern)]
    parts = [pattern.lower() for pattern in granted if covers(configured, pattern)]
    return list(dict.fromkeys(whole + parts))
