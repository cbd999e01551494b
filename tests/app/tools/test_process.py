import asyncio
from pathlib import Path

import pytest

from app.tools.process import run_program
from app.tools.tool import CallFailedError
from tests.world.server import wait_until


async def test_our_secrets_are_not_inherited(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "ours")
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "ours")
    monkeypatch.setenv("KUBECONFIG", "theirs")
    monkeypatch.setenv("DOCKER_HOST", "theirs")
    output, _ = await run_program(["env"], {"ADDED": "1"})
    assert {"KUBECONFIG=theirs", "DOCKER_HOST=theirs", "ADDED=1"} <= set(output.splitlines())
    assert "=ours" not in output


@pytest.mark.parametrize(
    ("argv", "problem"),
    [
        (["head", "-c", "9000000", "/dev/zero"], "printed too much"),
        (["sh", "-c", "echo denied >&2; exit 3"], "exited with 3. denied"),
        (["no-such-program"], "cannot be started"),
    ],
)
async def test_failures_are_named(argv, problem):
    with pytest.raises(CallFailedError, match=problem):
        await run_program(argv, {}, most_bytes=100_000)


async def test_a_slow_program_is_ended():
    with pytest.raises(CallFailedError, match="no answer"):
        await run_program(["sleep", "30"], {}, seconds=0.1)


async def test_cancelling_ends_the_programs_children_too(tmp_path):
    note = tmp_path / "pid"
    task = asyncio.create_task(run_program(["sh", "-c", f"sleep 30 & echo $! >{note}; wait"], {}))
    pid = await asyncio.to_thread(wait_until, lambda: note.exists() and note.read_text(), "a child")
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    program = Path(f"/proc/{pid.strip()}/exe")
    assert await asyncio.to_thread(wait_until, lambda: not program.exists(), "the child to end", 5)
