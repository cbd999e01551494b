"""Times a command's start in bubblewrap beside podman, in turns, and how copies scale.

python -m bench.sandbox IMAGE [PODMAN OPTION...]
"""

import asyncio
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from app.settings.operator import Settings, Variables
from app.settings.sandbox import SandboxSettings
from app.wiring.sandbox import build_sandbox
from sandbox.engines.container import ContainerEngine
from sandbox.git import git
from sandbox.protocol import Sandbox, SandboxCommand, Workspace

ROUNDS = 30


def sandbox_for(settings: SandboxSettings, data: Path) -> Sandbox:
    return build_sandbox(Settings(sandbox=settings), Variables(data_dir=data), local=False)


async def milliseconds(work: Callable[[], Awaitable[object]]) -> float:
    started = time.perf_counter()
    await work()
    return 1000 * (time.perf_counter() - started)


async def run(workspace: Workspace, script: str = "true") -> None:
    result = await workspace.run(SandboxCommand(script, seconds=120))
    if result.exit:
        sys.exit(result.output)


def write_files(folder: Path, count: int) -> None:
    for number in range(count):
        file = folder / f"package{number // 50}/module{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"value = {number}\n" * 300)


async def project(folder: Path, files: int) -> Path:
    write_files(folder, files)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Files"], ["gc"]):
        await git(folder, *arguments)
    return folder


async def time_starts(data: Path, image: str, options: list[str]) -> None:
    checkout = await project(data / "small", 10)
    container = SandboxSettings(backend="podman", image=image, engine_options=options)
    bare = ("run", "--rm", "--network=none", "--ulimit=nofile=1024", "--ulimit=nproc=4096")
    async with (
        sandbox_for(SandboxSettings(), data).open(checkout) as bubblewrap,
        sandbox_for(container, data).open(checkout) as podman,
    ):
        ways: dict[str, Callable[[], Awaitable[object]]] = {
            "bubblewrap back end": partial(run, bubblewrap),
            "podman back end": partial(run, podman),
            "bare podman run": partial(
                ContainerEngine("podman", options).check_call, *bare, image, "true"
            ),
        }
        rounds = [[await milliseconds(way) for way in ways.values()] for _ in range(ROUNDS)]
    print(f"`true`, from the call to its result, in {ROUNDS} rounds:")
    for label, measure in (("median", statistics.median), ("fastest", min)):
        figures = [measure(times) for times in zip(*rounds, strict=True)]
        for name, figure in zip(ways, figures, strict=True):
            print(f"  {label:8} {name:20} {figure:5.0f} ms  {figure / figures[0]:5.1f}x")


async def time_copies(data: Path, files: int) -> None:
    checkout = await project(data / str(files), files)
    started = time.perf_counter()
    async with sandbox_for(SandboxSettings(), data).open(checkout) as workspace:
        opening = 1000 * (time.perf_counter() - started)
        await run(workspace, "mkdir node_modules; cp -r package* node_modules; echo >new")

        async def fork() -> None:
            async with workspace.fork():
                pass

        diffing, forking = await milliseconds(workspace.diff), await milliseconds(fork)
    print(f"{files:6,} files: open {opening:.0f} ms, diff {diffing:.0f} ms, fork {forking:.0f} ms")


async def main(image: str, *options: str) -> None:
    with tempfile.TemporaryDirectory() as data:
        await time_starts(Path(data), image, list(options))
        for files in (100, 50_000):
            await time_copies(Path(data), files)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
