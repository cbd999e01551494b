"""A Redis, a web process and three workers, each of which can be killed and started again."""

import json
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

import redis

from app.store.server import OPTIONS, SOCKET
from tests.faults.instrumentation import LEFT, TAKEN, instrument
from tests.stage import Server
from tests.world.server import wait_until

WORKERS = 3


@dataclass(frozen=True)
class Attempt:
    """One worker's time on one run."""

    run: str
    start: float
    end: float
    was_killed: bool


class RedisServer:
    """With the options of Autofix's own, but nobody starts it again unasked."""

    def __init__(self, stage):
        # A socket's path must be short.
        self.folder = Path(stage.enter_context(tempfile.TemporaryDirectory()))
        stage.variables["AUTOFIX_REDIS_URL"] = self.url = f"unix://{self.folder / SOCKET}"
        self.start()
        stage.callback(self.kill)

    def start(self):
        program = shutil.which("redis-server") or "valkey-server"
        self.process = subprocess.Popen([program, *OPTIONS], cwd=self.folder)
        wait_until(self._answers, "Redis to start")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        with suppress(redis.RedisError), redis.Redis.from_url(self.url) as client:
            return client.ping()


class Fleet:
    def __init__(self, stage, plan):
        self._stage = stage
        self._instrument = partial(instrument, plan.lease_seconds, plan.longest_wait)
        self._started = {}  # every worker so far, with the time of its death
        self.kills = []  # what was hit, and when
        self.without_redis = []  # from when, and until when
        self.redis = RedisServer(stage)
        self.web = stage.serve("--role", "web")
        self.workers = list(map(self._start_worker, range(WORKERS)))

    def kill_worker(self, how=signal.SIGKILL):
        """The one that is at work on the most runs."""
        worker = max(self.workers, key=lambda each: len(self._open_runs(each)))
        self.kills.append((f"worker ({how.name})", time.time()))
        worker.stop(how)
        self._started[worker] = time.time()
        self.workers[self.workers.index(worker)] = self._start_worker(len(self._started))

    def kill_web(self):
        self.kills.append(("web", time.time()))
        self.web.stop(signal.SIGKILL)
        self.web = self._stage.serve("--role", "web")

    def kill_redis(self, seconds):
        self.kills.append(("redis", killed_at := time.time()))
        self.redis.kill()
        time.sleep(seconds)
        self.redis.start()
        self.without_redis.append((killed_at, time.time()))

    @property
    def is_fixing(self):
        return any(map(self._open_runs, self.workers))

    @property
    def logs(self):
        return self._stage.logs + "".join(worker.log.read_text() for worker in self._started)

    def attempts(self):
        attempts = []
        for worker, died_at in self._started.items():
            begun = {}
            for line in log_lines(worker.log.read_text(), TAKEN, LEFT):
                at = datetime.fromisoformat(line["timestamp"]).timestamp()
                if line["event"] == TAKEN:
                    begun[line["job"]] = line["run"], at
                else:
                    attempts.append(Attempt(*begun.pop(line["job"]), at, was_killed=False))
            attempts += [Attempt(*each, died_at, was_killed=True) for each in begun.values()]
        return sorted(attempts, key=lambda attempt: (attempt.run, attempt.start))

    def _open_runs(self, worker):
        lines = log_lines(worker.log.read_text(), TAKEN, LEFT)
        latest = {line["run"]: line["event"] for line in lines}
        return [run for run, event in latest.items() if event == TAKEN]

    def _start_worker(self, number):
        log = self._stage.folder / f"worker-{number}.log"
        worker = Server(
            None, self._stage.variables, log, "--role", "worker", prepare=self._instrument
        )
        self._stage.callback(worker.stop, signal.SIGKILL)
        self._started[worker] = None
        return worker


def log_lines(log, *events):
    wanted = [f'"event": "{event}"' for event in events]
    whole = log.rpartition("\n")[0].split("\n")
    return [json.loads(line) for line in whole if any(event in line for event in wanted)]
