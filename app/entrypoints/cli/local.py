"""Runs a job on a local checkout, with no GitHub and no Redis."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

from app.domain.fixing import FixResult, Outcome, RunEnded
from app.entrypoints.cli.common import refuse
from app.entrypoints.signals import on_stop_signal
from app.fix.context import FixResources
from app.settings.loading import SettingsError
from app.settings.operator import Variables
from app.wiring.fix import open_fix_resources
from app.wiring.settings import read_settings
from rules.secrets import Redactor
from sandbox.protocol import SandboxError

Job = Callable[[FixResources], Awaitable[FixResult]]


def run_locally(job: Job, report: Callable[[FixResult], None]) -> FixResult:
    """Reports the result before the workspaces are deleted. A signal to stop cancels the job."""
    try:
        return asyncio.run(_in_workshop(job, report))
    except SettingsError as error:
        refuse(str(error))


def interrupted(cost_usd: float = 0) -> FixResult:
    return FixResult(outcome=Outcome.CANCELLED, reason="The run was stopped.", cost_usd=cost_usd)


async def _in_workshop(job: Job, report: Callable[[FixResult], None]) -> FixResult:
    async with AsyncExitStack() as cleanup:
        # A task of its own, so that a signal cancels the job and never the clean-up.
        work = asyncio.create_task(_result_of(job, cleanup))
        on_stop_signal(work.cancel)
        result = await work
        report(result)
    return result


async def _result_of(job: Job, cleanup: AsyncExitStack) -> FixResult:
    variables = Variables()
    settings = read_settings(variables)
    redactor = Redactor(variables.secrets())
    resources = open_fix_resources(
        settings, variables, redactor, limits=settings.limits, local=True
    )
    try:
        return await job(await cleanup.enter_async_context(resources))
    except RunEnded as ended:
        return FixResult(outcome=ended.outcome, reason=ended.reason)
    except SandboxError as error:
        return FixResult(outcome=Outcome.FAILED, reason=str(error))
    except asyncio.CancelledError:
        return interrupted()
