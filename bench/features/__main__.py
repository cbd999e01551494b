import argparse
import os
import re
import sys
import tempfile
from pathlib import Path
from random import randrange

from bench import features
from bench.features.clients import Clients
from bench.features.github import OnGitHub
from bench.features.inputs import LARGE, SMALL, Inputs, Size
from bench.features.local import Local
from bench.features.office import Office
from bench.features.slack import InSlack
from bench.features.timing import Stopwatch, table
from bench.processes import peak_megabytes
from tests.faults.run import unchecked_schemas
from tests.stage import Stage


def measure(size: Size, options: argparse.Namespace) -> Stopwatch:
    print(size, file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder, unchecked_schemas(), Stage(Path(folder)) as stage:
        inputs, watch = (
            Inputs(size, options.seed),
            Stopwatch(stage, options.rounds, options.only.search),
        )
        Local(stage, inputs, watch).play()
        office = Office(stage, inputs, watch)
        for interface in (OnGitHub, InSlack, Clients):
            interface(office).play()
        web, worker = (peak_megabytes(server.process.pid) for server in stage.servers)
        print(f"Peak memory, {size.name}: web process {web:.0f} MB, worker {worker:.0f} MB")
    return watch


def main() -> None:
    parser = argparse.ArgumentParser(description=features.__doc__)
    parser.add_argument("--seed", type=int, default=randrange(10_000))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", type=re.compile, default="", help="a pattern for cases' names")
    options = parser.parse_args()
    small, large = measure(SMALL, options), measure(LARGE, options)
    print(*table(small.costs, large.costs), sep="\n")
    print(f"Seed {options.seed}. Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    if failures := small.failures + large.failures:
        sys.exit("\n".join(["These gave a wrong answer:", *failures]))


if __name__ == "__main__":
    main()
