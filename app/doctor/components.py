"""The components that doctor checks, and how a check that raises an error is reported."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

from app.doctor.diagnostics import Diagnostic, failed
from app.doctor.github import check_github
from app.doctor.machine import check_redis, check_sandbox, check_settings
from app.doctor.model import check_model
from app.doctor.slack import check_slack
from app.doctor.tools import check_tools
from app.domain.fixing import RunEnded
from app.errors import RefusedError, UnavailableError
from app.settings.loading import SettingsError
from app.wiring.server import Wiring
from sandbox.protocol import SandboxError

TIMEOUT_SECONDS = 180


@dataclass(frozen=True)
class Component:
    name: str
    check: Callable[[Wiring, bool], AsyncIterator[Diagnostic]]
    """Its second argument says whether it may spend money and post."""

    async def run(self, wiring: Wiring, *, live: bool = False) -> list[Diagnostic]:
        found = []
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                async for diagnostic in self.check(wiring, live):
                    found.append(diagnostic)  # noqa: PERF401 - those before an error are kept
        except (RefusedError, RunEnded, SandboxError, SettingsError, UnavailableError) as error:
            found.append(failed(wiring.redactor.redact(str(error))))
        except TimeoutError:
            found.append(failed(f"There was no answer in {TIMEOUT_SECONDS} s."))
        except OSError as error:
            found.append(failed(f"The system refused: {error}."))
        return found


SETTINGS = Component("Settings", check_settings)
REDIS = Component("Redis", check_redis)
SANDBOX = Component("Sandbox", check_sandbox)
GITHUB = Component("GitHub", check_github)
MODEL = Component("Model", check_model)
SLACK = Component("Slack", check_slack)
TOOLS = Component("Tools", check_tools)

COMPONENTS = (SETTINGS, REDIS, SANDBOX, GITHUB, MODEL, SLACK, TOOLS)
"""In the order in which their problems are best fixed."""
