"""Takes the measurements, and lays them out."""

import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.processes import cpu_seconds
from tests.stage import Stage

# Linux counts a parent's memory towards its child's peak, so a small process starts the command.
LAUNCHER = """
import os, sys, time
began = time.perf_counter()
_, status, used = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
costs = time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
print(*costs, file=open(sys.argv[1], "w"))
sys.exit(os.waitstatus_to_exitcode(status))
"""


class WrongAnswerError(Exception):
    pass


def expect(wanted: str, answer: object) -> None:
    if wanted not in str(answer):
        raise WrongAnswerError(f"{wanted!r} is not in: {str(answer)[-1500:]}")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    """Of Autofix's processes and what they start, but not of the stand-ins."""
    megabytes: float | None = None


class Stopwatch:
    """Gathers one size's costs, by interface and feature."""

    def __init__(self, stage: Stage, rounds: int, wanted: Callable[[str], object]) -> None:
        self._stage, self._rounds, self._wanted = stage, rounds, wanted
        self.costs: dict[str, list[Cost]] = defaultdict(list)
        self.failures: list[str] = []
        self._case = ""

    def case(self, name: str, play: Callable[..., object], *arguments: object) -> None:
        """`play` prepares, times one thing with `running` or `command`, and checks the answer."""
        if not self._wanted(name):
            return
        print(f"  {name}", file=sys.stderr)
        self._case = name
        try:
            for _ in range(self._rounds):
                play(*arguments)
        except WrongAnswerError as error:
            self.costs.pop(name, None)
            self.failures.append(f"{name}: {error}")

    @contextmanager
    def running(self) -> Iterator[None]:
        began, used = time.perf_counter(), self._servers_cpu()
        yield
        self.costs[self._case].append(Cost(time.perf_counter() - began, self._servers_cpu() - used))

    def command(self, *arguments: object, stdin: Path | None = None, **options: object) -> str:
        """Runs `autofix`, start-up included, and gives all that it printed."""
        stage, used = self._stage, self._servers_cpu()
        record = stage.folder / "costs"
        launch = [sys.executable, "-IS", "-c", LAUNCHER, record, stage.program]
        done = subprocess.run(
            list(map(str, [*launch, *arguments])),
            input=stdin.read_bytes() if stdin else b"",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **{"env": stage.variables} | options,
        )
        seconds, cpu, megabytes = map(float, record.read_text().split())
        self.costs[self._case].append(Cost(seconds, cpu + self._servers_cpu() - used, megabytes))
        return done.stdout.decode()

    def _servers_cpu(self) -> float:
        running = [each.process for each in self._stage.servers if each.process.poll() is None]
        return sum(cpu_seconds(process.pid) for process in running)


def table(small: dict[str, list[Cost]], large: dict[str, list[Cost]]) -> Iterator[str]:
    """Medians, as Markdown."""
    yield "| Interface and feature | Small | Large | CPU, small | CPU, large | Memory, large |"
    yield "|---|--:|--:|--:|--:|--:|"
    for name in small | large:
        both = [costs.get(name, []) for costs in (small, large)]
        cells = [_median_time([cost.seconds for cost in costs]) for costs in both]
        cells += [_median_time([cost.cpu_seconds for cost in costs]) for costs in both]
        peak = max((cost.megabytes or 0 for cost in both[1]), default=0)
        yield f"| {' | '.join([name, *cells, f'{peak:.0f} MB' if peak else ''])} |"


def _median_time(times: list[float]) -> str:
    if not times:
        return ""
    seconds = statistics.median(times)
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"
