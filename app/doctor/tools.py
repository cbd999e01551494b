"""Checks the investigator's tools, with one harmless read of each thing that is configured."""

import asyncio
from collections.abc import AsyncIterator

from app.doctor.diagnostics import Diagnostic, failed, ok
from app.errors import RefusedError
from app.settings.tools import ToolGrant
from app.tools.tool import AccessCheck, CallFailedError, ReadTool
from app.wiring.server import Wiring
from app.wiring.tools import build_tools


async def check_tools(wiring: Wiring, _: bool) -> AsyncIterator[Diagnostic]:
    tools = build_tools(wiring.settings, wiring.variables, wiring.redactor, ToolGrant.everything())
    reads = [_try(tool, access) for tool in tools for access in tool.source.access_checks()]
    if not reads:
        yield ok("No cluster, subscription or site is configured.")
    for check in await asyncio.gather(*reads):
        yield check


async def _try(tool: ReadTool, access: AccessCheck) -> Diagnostic:
    try:
        await access.read()
    except (CallFailedError, RefusedError) as error:
        problem = tool.sanitize(f"{access.target} cannot be read. {error}")
        return failed(problem, access.advice)
    return ok(f"{access.target} can be read.")
