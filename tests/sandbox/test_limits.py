"""Every hog here has an end of its own, in case the limit under test fails."""

import asyncio
import secrets
import time

import pytest

from sandbox.execution.limits import ResourceLimits
from sandbox.execution.supervisor import HEAD_BYTES, TAIL_BYTES, OutputBuffer
from sandbox.protocol import MB, SandboxCommand, Stop
from tests.sandbox.support import in_each_engine, output, processes_with

SMALL = ResourceLimits(memory=64 * MB, processes=32, disk=8 * MB, output=6 * MB)
HOGS = {
    "fork bomb": (
        Stop.PROCESSES,
        "b() { (($1)) && { b $(($1-1)) & b $(($1-1)) & }; sleep 9; }; b 7",
    ),
    "forks and leaves": (Stop.PROCESSES, "for i in {1..40}; do sleep 9 & done"),
    "memory": (Stop.MEMORY, "{ head -c 300M /dev/zero; sleep 9; } | tail"),
    "memory in parts": (
        Stop.MEMORY,
        "for i in 1 2 3 4; do { head -c 30M /dev/zero; sleep 9; } | tail & done; wait",
    ),
    "one file": (Stop.DISK, "head -c 100M /dev/zero >big"),
    "many files": (Stop.DISK, "for i in {1..30}; do head -c 1M /dev/zero >/tmp/big$i; done"),
    "output": (Stop.OUTPUT, "yes | head -c 500M"),
    "hang": (Stop.TIME, "trap '' TERM; sleep 30"),
}


def lingerer():
    mark = f"lingerer-{secrets.token_hex(4)}"
    return mark, f"setsid bash -c 'exec -a {mark} sleep 60' &\n"


@pytest.mark.parametrize("hog", HOGS)
async def test_a_command_over_a_limit_is_stopped_and_leaves_nothing_behind(
    make_sandbox, checkout, hog
):
    stop, script = HOGS[hog]
    mark, linger = lingerer()
    async with make_sandbox(SMALL).open(checkout) as workspace:
        result = await workspace.run(
            SandboxCommand(linger + script, 0.3 if stop is Stop.TIME else 30)
        )
        assert result.stopped is stop, result.output[-500:]
        assert result.exit != 0
        assert not processes_with(mark)
        assert await output(workspace, "rm -f big /tmp/big*; cat a.txt") == "one\n"


@in_each_engine
async def test_nothing_outlives_a_command_that_ends_well(workspace):
    mark, linger = lingerer()
    await output(
        workspace, f"{linger}until grep -qs {mark[:-1]}[{mark[-1]}] /proc/*/cmdline; do :; done"
    )
    assert not processes_with(mark)


@in_each_engine
async def test_cancelling_kills_the_command(workspace):
    mark, linger = lingerer()
    task = asyncio.create_task(workspace.run(SandboxCommand(linger + "sleep 60", 60)))
    while not processes_with(mark):  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert not processes_with(mark)
    assert await output(workspace, "echo next") == "next\n"


async def test_cancelling_at_any_moment_leaves_no_folder_or_process(make_sandbox, checkout):
    mark, linger = lingerer()

    async def work(script):
        async with make_sandbox().open(checkout) as workspace, workspace.fork() as fork:
            await fork.run(SandboxCommand(linger + script, 60))

    began = time.monotonic()
    await work("true")
    whole = time.monotonic() - began
    for step in range(10):
        task = asyncio.create_task(work("sleep 60"))
        await asyncio.sleep(whole * step / 10)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
    assert not processes_with(mark)
    assert not processes_with(str(checkout))


@in_each_engine
async def test_a_command_cannot_announce_its_own_success(workspace):
    script = "echo 'autofix: done' >/proc/$PPID/fd/2; sleep 0.2; exit 3"
    assert (await workspace.run(SandboxCommand(script, 60))).exit == 3


def test_long_output_keeps_its_head_and_tail():
    kept = OutputBuffer()
    for chunk in (b"h" * HEAD_BYTES, b"m" * 1234, b"t" * TAIL_BYTES):
        kept.add(chunk)
    head, cut, tail = kept.text().split("\n")
    assert (head, tail) == ("h" * HEAD_BYTES, "t" * TAIL_BYTES)
    assert cut == "[... 1,234 bytes of output left out ...]"
