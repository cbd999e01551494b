"""Checks the settings, Redis and the sandbox."""

from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory

from redis.exceptions import RedisError

from app.doctor.diagnostics import Diagnostic, failed, ok, warning
from app.wiring.investigator import build_investigator, build_pipelines
from app.wiring.sandbox import build_sandbox
from app.wiring.server import Wiring
from app.wiring.settings import settings_path
from sandbox.protocol import SandboxCommand

COMMAND_SECONDS = 60


async def check_settings(wiring: Wiring, _: bool) -> AsyncIterator[Diagnostic]:
    """Checks the settings against each other, by building what uses them."""
    build_investigator(wiring.settings, wiring.variables, wiring.redactor)
    build_pipelines(wiring.settings, wiring.variables)
    path = settings_path(wiring.variables)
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
