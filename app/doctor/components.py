"""The components that doctor checks. GitHub, the model and Slack have modules of their own."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from redis.exceptions import RedisError

from app.doctor.diagnostics import Diagnostic, failed, ok, warning
from app.doctor.github import check_github
from app.doctor.model import check_model
from app.doctor.slack import check_slack
from app.domain.fix import RunEnded
from app.errors import RefusedError, UnavailableError
from app.settings.loading import SettingsError
from app.settings.tools import ToolGrant
from app.tools.tool import AccessCheck, CallFailedError, ReadTool
from app.wiring.investigator import build_investigator, build_pipelines
from app.wiring.sandbox import build_sandbox
from app.wiring.server import Wiring
from app.wiring.tools import build_tools
from sandbox.protocol import SandboxCommand, SandboxError

TIMEOUT_SECONDS = 180
COMMAND_SECONDS = 60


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


async def check_settings(wiring: Wiring, _: bool) -> AsyncIterator[Diagnostic]:
    """Checks the settings against each other, by building what uses them."""
    build_investigator(wiring.settings, wiring.variables, wiring.redactor)
    build_pipelines(wiring.settings, wiring.variables)
    path = wiring.variables.settings_path
    found = f"{path} is valid." if path.exists() else f"There is no {path}, so the defaults apply."
    yield ok(found)


async def check_redis(wiring: Wiring, _: bool) -> AsyncIterator[Diagnostic]:
    try:
        async with wiring.redis() as redis:
            info = await redis.info()
    except RedisError as error:
        advice = "Check AUTOFIX_REDIS_URL, or unset it to have Autofix run a Redis of its own."
        yield failed(wiring.redactor.redact(f"It cannot be reached: {error}"), advice)
        return
    yield ok(f"Version {info['redis_version']} answers.")
    if info.get("cluster_enabled"):
        yield failed("It is a cluster.", "Use a Redis with a single primary.")
    if not info.get("aof_enabled"):
        problem = "A restart would lose the latest deliveries, and what has been spent."
        yield warning(problem, "Start it with `--appendonly yes`.")
    if info.get("maxmemory") and info.get("maxmemory_policy") != "noeviction":
        problem = "When its memory is full it deletes keys, budgets among them."
        yield failed(problem, "Start it with `--maxmemory-policy noeviction`.")


async def check_sandbox(wiring: Wiring, _: bool) -> AsyncIterator[Diagnostic]:
    """Runs a command offline, as a proof does, and online, as set-up does."""
    sandbox = build_sandbox(wiring.settings, wiring.variables, local=False)
    with TemporaryDirectory() as checkout:
        (Path(checkout) / "greeting").touch()
        async with sandbox.open(Path(checkout)) as workspace:
            for online in (False, True):
                result = await workspace.run(
                    SandboxCommand("echo hi >>greeting", COMMAND_SECONDS, online=online)
                )
                if result.exit:
                    yield failed(f"A command cannot write a file: {result.output}")
                    return
            await workspace.diff()
    yield ok(f"Commands run in {wiring.settings.sandbox.backend}.")


async def check_tools(wiring: Wiring, _: bool) -> AsyncIterator[Diagnostic]:
    """Makes one harmless read of each thing that the investigator's tools are configured for."""
    tools = build_tools(wiring.settings, wiring.variables, wiring.redactor, ToolGrant.everything())
    reads = [_try_access(tool, access) for tool in tools for access in tool.source.access_checks()]
    if not reads:
        yield ok("No cluster, subscription or site is configured.")
    for check in await asyncio.gather(*reads):
        yield check


async def _try_access(tool: ReadTool, access: AccessCheck) -> Diagnostic:
    try:
        await access.read()
    except (CallFailedError, RefusedError) as error:
        problem = tool.sanitize(f"{access.target} cannot be read. {error}")
        return failed(problem, access.advice)
    return ok(f"{access.target} can be read.")


SETTINGS = Component("Settings", check_settings)
REDIS = Component("Redis", check_redis)
SANDBOX = Component("Sandbox", check_sandbox)
GITHUB = Component("GitHub", check_github)
MODEL = Component("Model", check_model)
SLACK = Component("Slack", check_slack)
TOOLS = Component("Tools", check_tools)

COMPONENTS = (SETTINGS, REDIS, SANDBOX, GITHUB, MODEL, SLACK, TOOLS)
"""In the order in which their problems are best fixed."""
