"""The registry of the investigator's tools.

Slack's channels, `autofix ask`, `autofix tool` and `autofix doctor` all get their tools from here.
The command line imports this module at every start, so it imports nothing of the app's at the top.
"""

from dataclasses import dataclass
from functools import partial
from importlib import import_module
from operator import attrgetter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from redis.asyncio import Redis

    from app.investigate.github import FindRepo
    from app.settings.operator import Settings, Variables
    from app.settings.tools import ToolGrant
    from app.tools.tool import ReadTool, ToolContext
    from rules.secrets import Redactor
    from rules.service.verdict import HealthReport


@dataclass(frozen=True)
class ToolEntry:
    module: str
    """Has `build(context: ToolContext) -> ToolSource | None`."""
    grant: str | None
    """The field of `ToolGrant` that gives a channel the tool."""
    settings: str = ""
    """The settings that configure it, separated by spaces. Any one of them is enough."""
    local: bool = False
    """Whether it works in a terminal without them, on the caller's own sign-in."""
    needs_app: bool = False

    def is_granted(self, grant: "ToolGrant") -> bool:
        return bool(self.grant and getattr(grant, self.grant))

    def build(self, context: "ToolContext") -> "ReadTool | None":
        """Builds the tool if it is configured. Its module is imported only then."""
        from app.tools.tool import ReadTool

        values = [attrgetter(key)(context.settings) for key in self.settings.split()]
        is_configured = any(values) or not values or (self.local and context.local)
        if not is_configured or (self.needs_app and context.find_repo is None):
            return None
        source = import_module(self.module).build(context)
        return ReadTool(source, context.redactor) if source else None


TOOLS = {
    "kubectl": ToolEntry("app.tools.kubectl.tool", "clusters", "tools.clusters", local=True),
    "az": ToolEntry("app.tools.az", "subscriptions", "tools.subscriptions", local=True),
    "bitbucket": ToolEntry("app.tools.atlassian.bitbucket", "bitbucket", "tools.bitbucket"),
    "http": ToolEntry("app.tools.health", "hosts", "tools.hosts tools.internal_hosts"),
    "jira": ToolEntry("app.tools.atlassian.jira", "jira", "tools.jira"),
    "confluence": ToolEntry("app.tools.atlassian.confluence", "confluence", "tools.confluence"),
    "diagnose": ToolEntry("app.tools.diagnose", "services", "services"),
    "github": ToolEntry("app.investigate.github", "repositories", needs_app=True),
    # No channel grants this one: the investigator adds it wherever there are notes.
    "notes": ToolEntry("app.investigate.notes", grant=None),
}


def build_tools(
    settings: "Settings",
    variables: "Variables",
    redactor: "Redactor",
    grant: "ToolGrant",
    find_repo: "FindRepo | None" = None,
    *,
    local: bool = False,
    redis: "Redis | None" = None,
) -> list["ReadTool"]:
    """Builds the tools that are both granted and configured. They hold nothing open."""
    from app.tools.tool import ToolContext

    check = partial(check_service, settings, redactor, redis)
    context = ToolContext(settings, variables, redactor, grant, local, check, find_repo)
    tools = (entry.build(context) for entry in TOOLS.values() if entry.is_granted(grant))
    return list(filter(None, tools))


async def check_service(
    settings: "Settings", redactor: "Redactor", redis: "Redis | None", name: str
) -> "HealthReport":
    """Diagnoses a service. Raises UnknownServiceError and CallFailedError."""
    from app.deployments.monitoring import diagnose
    from app.settings.services import require_service
    from app.store.services import ServiceStore

    service = require_service(settings.services, name)
    store = ServiceStore(redis, name) if redis else None
    return (await diagnose(settings, service, redactor, store)).report
