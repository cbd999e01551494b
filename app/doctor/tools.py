"""The investigator's tools: one harmless read of everything that is configured."""

import asyncio
import shlex
from collections.abc import AsyncIterator, Awaitable, Iterator

from app.doctor.checks import Check, CheckState
from app.errors import RefusedError
from app.settings.tools import ToolGrant
from app.tools.atlassian.api import AtlassianApi
from app.tools.tool import CallFailedError
from app.wiring.server import Wiring
from app.wiring.tools import build_tools

_Probe = tuple[str, Awaitable[object], str]
"""What is read, the reading, and the cure should it fail."""


async def check_tools(wiring: Wiring, _: bool) -> AsyncIterator[Check]:
    checks = await asyncio.gather(*(_try(wiring, *probe) for probe in _probes(wiring)))
    for check in checks or [
        Check(CheckState.OK, "No cluster, subscription or site is configured.")
    ]:
        yield check


def _probes(wiring: Wiring) -> Iterator[_Probe]:
    settings, variables = wiring.settings.tools, wiring.variables
    built = build_tools(wiring.settings, variables, wiring.redactor, ToolGrant.everything())
    tools = {tool.name: tool for tool in built}

    async def use(name: str, *words: str) -> str:
        return await tools[name].run(tools[name].check(shlex.join(words)))

    for name in settings.clusters:
        cure = f"Install kubectl, and check the kubeconfig and context of tools.clusters.{name}."
        yield f"The cluster {name}", use("kubectl", "api-resources", "--context", name), cure
    for name in settings.subscriptions:
        cure = f"Install az, and `az login` as a Reader of tools.subscriptions.{name}."
        yield f"The subscription {name}", use("az", "group", "list", "--subscription", name), cure
    if settings.bitbucket:
        bitbucket = AtlassianApi("Bitbucket", settings.bitbucket, variables.bitbucket_token)
        for name in settings.bitbucket.repositories:
            path = f"/repositories/{name.partition('/')[0] if '*' in name else name}"
            yield f"Bitbucket's {name}", bitbucket.json(path), _site_cure("bitbucket")
    if settings.jira:
        jira = AtlassianApi("Jira", settings.jira, variables.jira_token)
        yield "Jira", jira.json("/rest/api/2/myself"), _site_cure("jira")
    if settings.confluence:
        yield "Confluence", use("confluence", "search", "autofix"), _site_cure("confluence")


def _site_cure(name: str) -> str:
    return f"Check tools.{name} and AUTOFIX_{name.upper()}_TOKEN."


async def _try(wiring: Wiring, what: str, reading: Awaitable[object], cure: str) -> Check:
    try:
        await reading
    except (CallFailedError, RefusedError) as error:
        return Check(
            CheckState.FAILED, wiring.redactor.redact(f"{what} cannot be read. {error}"), cure
        )
    return Check(CheckState.OK, f"{what} can be read.")
