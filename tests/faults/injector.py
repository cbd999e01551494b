"""Injects faults, drawn from a seed."""

import signal
import time
from collections import Counter
from dataclasses import replace
from random import Random

from app.store.leases import LEASE_SECONDS
from tests.world.models import Delay, HttpError

READS = "get_job get_job_log get_run list_jobs get_pull list_comments list_issues get_content"
WRITES = """create_comment update_comment create_check_run update_check_run create_issue
    update_issue create_blob create_tree create_commit create_ref create_pull add_labels
    delete_ref react_to_comment mint_token"""


class FaultInjector:
    """Each kind has a generator of its own, since each is drawn in its own thread."""

    def __init__(self, stage, workload, seed):
        self._stage, self._workload = stage, workload
        self._deliveries, self._services, self._model, self._kills = (
            Random(f"{seed} {kind}") for kind in ("post", "services", "model", "kills")
        )
        self._late = []
        self.done = Counter()

    def scramble(self, deliveries):
        """Shuffles them, repeats a third, and keeps a fifth back for a later time."""
        chance = self._deliveries.random
        pool = [*self._late, *deliveries, *(each for each in deliveries if chance() < 1 / 3)]
        self._deliveries.shuffle(pool)
        kept_back = len(pool) // 5
        self._late = pool[:kept_back]
        return [replace(each) for each in pool[kept_back:]]

    def last_of(self, deliveries):
        late, self._late = self._late, []
        return [replace(each) for each in (*deliveries, *late)]

    def fail_a_service(self):
        github, slack, pick = self._stage.github, self._stage.slack, self._services.choice
        write, read = pick(WRITES.split()), pick([*READS.split(), "git_fetch"])
        method = pick(["chat.postMessage", "chat.update"])
        faults = {
            "GitHub 502 after a write": lambda: github.fail_next(write, after_write=True),
            "GitHub 502 before a write": lambda: github.fail_next(write),
            "GitHub 503 on a read": lambda: github.fail_next(read, 503),
            "GitHub primary limit": lambda: github.rate_limit_next(write),
            "GitHub secondary limit": lambda: github.rate_limit_next(write, secondary=True),
            "Slack 502 after a write": lambda: slack.lose_next_answer(method),
            "Slack 429": lambda: slack.rate_limit_next(method),
        }
        [name] = self._services.choices(list(faults), weights=[8, 2, 3, 1, 1, 3, 1])
        self.done[name] += 1
        faults[name]()

    def model_turn(self, request):
        """It takes a while, so that kills cut calls off."""
        if self._model.random() < 0.08:
            status = self._model.choice([429, 500, 529])
            self.done[f"model {status}"] += 1
            return HttpError(status)
        return Delay(self._model.uniform(0.1, 0.8), self._workload.answer)

    def kill(self, fleet, kill):
        kinds = {
            "worker": fleet.kill_worker,
            "drain": lambda: fleet.kill_worker(signal.SIGTERM),
            "web": fleet.kill_web,
            "redis": lambda: fleet.kill_redis(self._kills.uniform(0, 2)),
            "redis for long": lambda: fleet.kill_redis(LEASE_SECONDS + 5),
        }
        time.sleep(self._kills.uniform(0, 1.5))
        kinds[kill]()
