"""Measures `autofix triage` beside the simplest excerpt: the last 60 lines, cleaned.

    python -m bench.triage [--megabytes 100] [--rounds 3] [LOG...]

Without arguments it makes logs of several awkward kinds, at a tenth of the size and at full size.
Each side runs as a process of its own, start-up included. Times are CPU seconds, the least of the
rounds, so that they hold on a busy machine.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

AUTOFIX = [str(Path(sys.executable).with_name("autofix")), "triage", "--json"]
BASELINE = [
    sys.executable,
    "-c",
    r"""
import re, sys
noise = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]|travis_(?:fold|time):(?:start|end):\S*|^\d{4}-\d\d-\d\dT[\d:.]+Z ?",
    re.M,
)
for path in sys.argv[1:]:
    text = noise.sub("", open(path, "rb").read().decode("utf-8", "replace"))
    print([line for line in text.split("\n") if line.strip()][-60:])
""",
]

STAMP = "2026-01-01T10:00:00.0000000Z "
CAUSE = "src/cart.c:12:5: error: 'total' undeclared (first use in this function)"
KINDS: dict[str, Callable[[int], str]] = {
    "passing tests": lambda n: f"{STAMP}tests/test_{n}.py::test_it \x1b[32mPASSED\x1b[0m [ 50%]\n",
    "plain output": lambda n: f"copying build/lib/module_{n}.py -> dist/module_{n}.py\n",
    "repeated errors": lambda n: f"{STAMP}ERROR: retry {n}: the cache did not answer\n",
    "distinct errors": lambda n: f"Error: no entry {n * 2654435761:x} in the index\n",
    "progress bar": lambda n: f"\rReceiving objects: {n % 100}% ({n}/9999999)",
    "one line": lambda n: f'{{"id": {n}, "state": "done"}}, ',
    "short lines": lambda n: ".\n" * 50,
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_megabytes: float
    found_cause: bool


def measure(command: Sequence[str | Path], rounds: int) -> Cost:
    costs = []
    for _ in range(rounds):
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(command, stdout=output)
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit(f"{command[0]} failed")
            output.seek(0)
            found = b"undeclared" in output.read(1_000_000)
        costs.append(Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000, found))
    return min(costs, key=lambda cost: cost.seconds)


def write_log(path: Path, piece: Callable[[int], str], size: float) -> None:
    """The cause stands in the very middle."""
    numbers = count()
    with path.open("w", newline="") as log:
        for half in (CAUSE + "\n", "Process completed with exit code 1.\n"):
            written = 0
            while written < size / 2:
                written += log.write(piece(next(numbers)))
            log.write("\n" + half)


def compare(name: str, logs: Sequence[Path], rounds: int) -> Cost:
    megabytes = sum(log.stat().st_size for log in logs) / 1e6
    ours, theirs = (measure([*command, *logs], rounds) for command in (AUTOFIX, BASELINE))
    print(
        f"{name:16} {megabytes:5.0f} MB {megabytes / ours.seconds:5.0f} MB/s "
        f"{theirs.seconds / ours.seconds:5.2f}x baseline, "
        f"peak {ours.peak_megabytes:4.0f} MB (baseline {theirs.peak_megabytes:4.0f})",
        end="",
    )
    return ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("logs", nargs="*", type=Path, help="plain logs, measured in one call")
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.logs:
        compare(f"{len(arguments.logs)} logs", arguments.logs, arguments.rounds)
        print()
        return
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "job.log")
        for name, piece in KINDS.items():
            write_log(log, piece, arguments.megabytes * 1e5)
            tenth = measure([*AUTOFIX, log], arguments.rounds)
            write_log(log, piece, arguments.megabytes * 1e6)
            whole = compare(name, [log], arguments.rounds)
            print(
                f", {whole.seconds / tenth.seconds:4.1f}x a tenth's time, "
                f"cause {'shown' if whole.found_cause else 'MISSED'}"
            )


if __name__ == "__main__":
    main()
