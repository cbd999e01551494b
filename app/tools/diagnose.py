"""The `diagnose` tool: gives a configured service's verdict."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from app.errors import RefusedError
from app.settings.tools import granted
from app.tools.tool import CheckedCall, ToolContext, ToolSource, split_words
from rules.service.verdict import HealthReport


@dataclass(frozen=True)
class Diagnose(ToolSource):
    services: Sequence[str]
    check_service: Callable[[str], Awaitable[HealthReport]]
    name = "diagnose"

    @property
    def description(self) -> str:
        return (
            "A service's verdict by plain rules, from its workload, health, logs and last "
            f"deployment. Start here. Give one name of: {', '.join(self.services)}."
        )

    def check(self, arguments: str) -> CheckedCall:
        words = split_words(arguments, self.name)
        if len(words) != 1 or words[0] not in self.services:
            raise RefusedError(f"Give one service's name: {', '.join(self.services)}.")

        async def fetch() -> str:
            return (await self.check_service(words[0])).text

        return CheckedCall(f"diagnose {words[0]}", fetch)


def build(context: ToolContext) -> Diagnose | None:
    services = list(granted(context.settings.services, context.grant.services))
    return Diagnose(services, context.check_service) if services else None
