"""What one push with many failing jobs costs, with the stand-ins.

python -m bench.floods [JOBS ...] [--pull-request]
"""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

from bench.processes import cpu_seconds
from tests.faults.run import unchecked_schemas
from tests.scenarios.shop import FILES, failing_test, open_pull
from tests.stage import Stage


def measure(stage: Stage, jobs: int, *, on_pull: bool) -> str:
    """The jobs end one by one, each with a failure of its own, and are dealt with in turn."""
    stage.settings["slack"]["pull_requests"] = True
    server = stage.serve().process
    repo = stage.github.create_repository("acme/shop", FILES)
    run = open_pull(repo).start_run() if on_pull else repo.start_run()
    stage.settle()
    first, cpu, began = len(stage.github.calls), cpu_seconds(server.pid), time.monotonic()
    for number in range(jobs):
        run.finish_job(f"job {number}", "failure", steps=[failing_test(f"test_case{number}")])
        stage.settle(timeout=600)
    run.finish()
    stage.settle(timeout=600)
    calls = Counter(call.method == "GET" for call in stage.github.calls[first:])
    left_open = sum(issue.state == "open" for issue in repo.issues)
    return (
        f"{jobs} jobs: {len(repo.issues)} issues ({left_open} left open), "
        f"{len(stage.channels['ci'].threads)} threads, {calls[True]} reads, {calls[False]} others, "
        f"{cpu_seconds(server.pid) - cpu:.1f} s of CPU, {time.monotonic() - began:.0f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", type=int, nargs="*", default=[10, 100])
    parser.add_argument("--pull-request", action="store_true")
    arguments = parser.parse_args()
    for jobs in arguments.jobs:
        with (
            tempfile.TemporaryDirectory() as folder,
            unchecked_schemas(),
            Stage(Path(folder)) as stage,
        ):
            print(measure(stage, jobs, on_pull=arguments.pull_request), flush=True)


if __name__ == "__main__":
    main()
