"""Lets a command go, and watches it until it ends or passes a limit."""

import signal
import time
from collections.abc import Mapping
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass

from sandbox.egress.ports import Handler, serving
from sandbox.engines.protocol import Invocation
from sandbox.protocol import Result, Stop
from sandbox.running.cgroups import Cgroup
from sandbox.running.limits import ResourceLimits
from sandbox.running.process import Process, started
from sandbox.running.watchdog import Census, DiskMeter

_TICK_SECONDS = 0.05
_KILLED = 128 + signal.SIGKILL


@dataclass(frozen=True, slots=True)
class Watch:
    seconds: float
    limits: ResourceLimits
    disk: DiskMeter


async def supervise(launch: Invocation, watch: Watch, ports: Mapping[int, Handler]) -> Result:
    async with AsyncExitStack() as stack:
        process = await stack.enter_async_context(started(launch))
        meter = process.cgroup or stack.enter_context(closing(Census(process.first, watch.limits)))
        await stack.enter_async_context(serving(ports, process.first))
        watch.disk.begin()
        began = time.monotonic()
        # The rlimit is a backstop, set above the limit so that the census sees that passed.
        process.begin(None if process.cgroup else 2 * watch.limits.processes)
        ending = await _watch(process, watch, meter)
        seconds = time.monotonic() - began
    if ending is Stop.DISK:
        await watch.disk.count()
    if isinstance(ending, Stop):
        return Result(_KILLED, process.output.text(), seconds, stopped=ending)
    return Result(ending, process.output.text(), seconds)


async def _watch(process: Process, watch: Watch, meter: Cgroup | Census) -> Stop | int:
    deadline = time.monotonic() + watch.seconds
    while True:
        await process.wait(_TICK_SECONDS)
        status, paused = process.exit, process.paused
        if stop := meter.exceeded():
            return stop
        if process.output.size > watch.limits.output:
            return Stop.OUTPUT
        if await watch.disk.exceeded():
            return Stop.DISK
        if status is not None:
            return status
        if time.monotonic() > deadline:
            return Stop.TIME
        if paused:
            process.let_go()
