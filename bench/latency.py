"""What a failure and a fix take, with a web process, one worker and the stand-ins.

python -m bench.latency [--failures N] [--fixes N]
"""

import argparse
import os
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.processes import cpu_seconds, peak_megabytes
from tests.faults import workload
from tests.faults.run import unchecked_schemas
from tests.scenarios.shop import failing_test
from tests.stage import Stage
from tests.world.github import PullRequest, Step

LEGS = 56
REPOSITORIES = 10
INSTALLING = Step("pip install .", "".join(f"Collecting package-{n}==1.{n}\n" for n in range(2000)))


class Bench:
    def __init__(self, stage: Stage) -> None:
        self.stage, self.github, self.webhooks = stage, stage.github, stage.github.webhooks
        self.repositories = [
            self.github.create_repository(f"acme/shop{number}", workload.FILES)
            for number in range(REPOSITORIES)
        ]
        self.opened = 0
        stage.serve("--role", "web")
        self.worker = stage.serve("--role", "worker").process

    def open_pulls(self, count: int) -> list[PullRequest]:
        pulls = []
        for _ in range(count):
            self.opened += 1
            repo, branch = self.repositories[self.opened % REPOSITORIES], f"change-{self.opened}"
            repo.commit(branch, {"total.sh": f"{workload.BROKEN}# {branch}\n"})
            pulls.append(repo.open_pull(branch))
        self.stage.settle(timeout=600)
        return pulls

    def latency(self, count: int) -> None:
        """From GitHub's sending of the job's events to its receipt of the comment."""
        waits = []
        for pull in self.open_pulls(count):
            run, arrivals = pull.start_run(), []
            run.start_job("test")
            self.stage.settle()
            self.github.before_next("create_comment", lambda at=arrivals: at.append(time.time()))
            self.webhooks.hold()
            run.finish_job("test", "failure", steps=failing_steps(pull))
            sent = time.time()
            self.webhooks.release()
            self.stage.settle()
            waits.append((arrivals[0] - sent) * 1000)
        p95 = statistics.quantiles(waits, n=20, method="inclusive")[-1]
        print(
            f"Webhook to comment, {count} failures: median {statistics.median(waits):.0f} ms,"
            f" p95 {p95:.0f} ms, longest {max(waits):.0f} ms, first {waits[0]:.0f} ms"
        )

    def matrix(self, seconds_apart: float) -> None:
        [pull] = self.open_pulls(1)
        run, legs = pull.start_run(), [f"test ({leg})" for leg in range(LEGS)]
        for leg in legs:
            run.start_job(leg)
        first = len(self.github.calls)
        if not seconds_apart:
            self.webhooks.hold()
        for leg in legs:
            run.finish_job(leg, "failure", steps=failing_steps(pull))
            time.sleep(seconds_apart)
        self.webhooks.release()
        self.stage.settle()
        run.finish()
        self.stage.settle()
        calls = self.github.calls[first:]
        writes = Counter(call.operation for call in calls if call.wrote)
        print(f"{LEGS} legs, {seconds_apart:g} s apart: {len(calls)} calls, writes {dict(writes)}")

    def runs(self, count: int, *, passing: bool) -> None:
        """Each is a workflow with one job, with all its events."""
        pulls, conclusion = self.open_pulls(count), "success" if passing else "failure"
        with self.measuring("passing run" if passing else "failing run", count):
            for pull in pulls:
                steps = [INSTALLING] if passing else failing_steps(pull)
                pull.start_run().finish_job(conclusion, conclusion, steps=steps).run.finish()
        if not passing and not all(pull.app_comments for pull in pulls):
            raise SystemExit("A failure got no comment.")

    def fixes(self, count: int) -> None:
        pulls = self.open_pulls(count)
        for pull in pulls:
            workload.run_checks(pull.start_run(), passing=False)
        self.stage.settle(timeout=600)
        self.stage.model.add(*[workload.answer] * 3 * count)
        with self.measuring("fix", count):
            for pull in pulls:
                pull.comment("/autofix")
        if not all("**Fixed.**" in pull.app_comments[0].body for pull in pulls):
            raise SystemExit("A fix failed.")

    @contextmanager
    def measuring(self, what: str, count: int) -> Iterator[None]:
        """What happens inside is delivered all at once, afterwards."""
        self.webhooks.hold()
        yield
        first, stored = len(self.github.calls), self._stored_bytes()
        redis = self.stage.redis.info()["process_id"]
        started, cpu = time.time(), [cpu_seconds(self.worker.pid), cpu_seconds(redis)]
        self.webhooks.release()
        self.stage.settle(timeout=600)
        rate, calls = count / (time.time() - started), self.github.calls[first:]
        print(
            f"Each {what}, of {count} at once ({rate:.1f} a second):"
            f" {(cpu_seconds(self.worker.pid) - cpu[0]) / count * 1000:.0f} ms of the worker's CPU"
            f" and {(cpu_seconds(redis) - cpu[1]) / count * 1000:.0f} of Redis's,"
            f" {len(calls) / count:.1f} GitHub calls"
            f" ({sum(call.wrote for call in calls) / count:.1f} writes),"
            f" {(self._stored_bytes() - stored) / count:.0f} bytes in Redis"
        )

    def _stored_bytes(self) -> int:
        redis = self.stage.redis
        return sum(redis.memory_usage(key, samples=0) or 0 for key in set(redis.scan_iter()))


def failing_steps(pull: PullRequest) -> list[Step]:
    """A log of 2,000 lines, with a failure that no other pull request has."""
    name = "".join(chr(ord("a") + int(digit)) for digit in str(pull.id))
    return [INSTALLING, failing_test(f"test_{name}")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--failures", type=int, default=100)
    parser.add_argument("--fixes", type=int, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, unchecked_schemas(), Stage(Path(folder)) as stage:
        bench = Bench(stage)
        bench.latency(options.failures)
        bench.matrix(0)
        bench.matrix(0.5)
        bench.runs(options.failures, passing=True)
        bench.runs(options.failures, passing=False)
        bench.fixes(options.fixes)
        print(f"The worker took {peak_megabytes(bench.worker.pid):.0f} MB at most")
        print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
