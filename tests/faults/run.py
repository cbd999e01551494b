"""Plays a plan, and gathers what the invariants look at."""

import asyncio
import json
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from random import Random
from threading import Event, Semaphore
from unittest.mock import patch

from redis import RedisError

from app.domain.runs import BRANCH_PREFIX, Run
from app.domain.views import TopUp
from app.queue.jobs import QueueName
from app.queue.retries import LONGEST_WAIT_SECONDS
from app.store.connection import connect
from app.store.credit import ACCOUNT, LEDGER, CreditStore
from app.store.keys import CATCH_UP, UNFINISHED_RUNS
from app.store.leases import LEASE_SECONDS
from tests.faults.fleet import Attempt, Fleet, log_lines
from tests.faults.injector import FaultInjector
from tests.faults.workload import INTERRUPTIONS, LEAKED, Workload
from tests.stage import Stage
from tests.world.github import schemas
from tests.world.server import wait_until

PRICE = {"input": 3, "output": 15}
"""US dollars for a million tokens."""
CREDIT_USD = 0.6
MOST_WAITING = 8
FAULTS_FOR_EACH_STEP = 3


@dataclass(frozen=True)
class Plan:
    seed: int
    fixes: int
    kills: tuple[str, ...]
    interruptions: tuple[str, ...] = tuple(INTERRUPTIONS)
    lease_seconds: float = LEASE_SECONDS
    longest_wait: float = LONGEST_WAIT_SECONDS
    timeout: float = 150


@dataclass
class PublishedFix:
    pull: object
    parents: list[str]
    diff: str


@dataclass
class Record:
    workload: Workload
    deliveries: list
    handled: set[str]
    github_calls: list
    fixes: list[PublishedFix]
    slack_messages: list
    model_requests: list
    runs: list[Run]
    attempts: list[Attempt]
    kills: list[tuple[str, float]]
    without_redis: list[tuple[float, float]]
    faults: Counter
    ledger: list[dict]
    counted: int
    """What the daily cap has been charged, in millionths of a dollar."""
    balance: int
    lasting_keys: list[str]
    secrets: list[str]
    texts: dict[str, str]
    """Everything that was logged, stored or sent."""
    problems: list[str]


def unchecked_schemas():
    """The scenarios hold the stand-in to GitHub's descriptions. Here it would eat the CPU."""
    return patch.object(schemas, "FOLDER", Path("/nonexistent"))


def fault_run(folder, plan):
    with unchecked_schemas(), Stage(folder, forks=True) as stage:
        stage.settings["model"] = {"default": "claude-priced", "prices": {"claude-priced": PRICE}}
        stage.settings["limits"] = {"daily_usd": 1000}
        stage.settings["accounts"] = ["owner0", "owner1", "owner2"]
        stage.settings["worker"]["catch_up_seconds"] = plan.lease_seconds / 2
        stage.settings["slack"]["pull_requests"] = True
        fleet = Fleet(stage, plan)
        workload = Workload.on(stage.github, max(3, plan.fixes // 10))
        injector = FaultInjector(stage, workload, plan.seed)
        stage.model.add(*[injector.model_turn] * (plan.fixes * 100))
        _play_with_kills(stage, fleet, workload, injector, plan)
        _race_for_the_last_credit(stage, workload, plan)
        return _record(stage, fleet, workload, injector)


def _play_with_kills(stage, fleet, workload, injector, plan):
    """The kills are spread over the workload, and each falls while a fix is under way."""
    others = [
        workload.greedy_fix,
        workload.broken_branch,
        workload.broken_branch,
        workload.fixed_branch,
    ]
    steps = [workload.fix] * plan.fixes + [workload.recovery] * (plan.fixes // 3)
    steps += others * max(1, plan.fixes // 20)
    steps += [partial(workload.interrupted_fix, name) for name in plan.interruptions]
    Random(plan.seed).shuffle(steps)
    webhooks, begun, played_all = stage.github.webhooks, Semaphore(0), Event()

    def kill_processes():
        for kill in plan.kills:
            for _ in range(len(steps) // len(plan.kills)):
                begun.acquire(timeout=plan.timeout)
            wait_until(lambda: is_over() or fleet.is_fixing, "a fix", plan.timeout)
            injector.kill(fleet, kill)

    def is_over():
        return not _waiting(stage) and played_all.is_set()

    with ThreadPoolExecutor() as threads:
        kills = threads.submit(kill_processes)
        for number, step in enumerate(steps):
            webhooks.hold()
            step(number)
            workload.ask_on_new_issues()
            for _ in range(FAULTS_FOR_EACH_STEP):
                injector.fail_a_service()
            webhooks.release(injector.scramble)
            begun.release()
            wait_until(lambda: _waiting(stage) < MOST_WAITING, "room for more", plan.timeout)
        webhooks.release(injector.last_of)
        webhooks.wait()
        played_all.set()
        kills.result()
    _settle(stage, plan)
    workload.ask_on_new_issues()
    stage.settle(timeout=plan.timeout)


def _waiting(stage):
    """People do not run far ahead of Autofix, so that every kill meets every kind of work."""
    time.sleep(0.1)
    try:
        return stage.redis.zcard(UNFINISHED_RUNS) + stage.redis.zcard(QueueName.QUICK) / 10
    except RedisError:
        return MOST_WAITING


def _race_for_the_last_credit(stage, workload, plan):
    async def top_up():
        async with connect(stage.variables["AUTOFIX_REDIS_URL"]) as redis:
            await CreditStore(redis).add("last", TopUp(usd=CREDIT_USD), "alice")

    asyncio.run(top_up())
    for number in range(3):
        workload.greedy_fix(1_000_000 + number)
    stage.settle(timeout=plan.timeout)


def _settle(stage, plan):
    """Also waits for upkeep to fetch the deliveries that were not answered."""
    stage.github.webhooks.wait()
    sent = datetime.now(UTC).isoformat().encode()
    wait_until(
        lambda: (stage.redis.get(f"{CATCH_UP}until") or b"") > sent, "catching up", plan.timeout
    )
    stage.settle(timeout=plan.timeout)


def _record(stage, fleet, workload, injector):
    redis, github, logs = stage.redis, stage.github, fleet.logs
    keys = [key.decode() for key in redis.scan_iter(count=1000)]
    entries = map(redis.hgetall, redis.zrange(LEDGER, 0, -1))
    files = [*fleet.redis.folder.rglob("*"), *stage.data.rglob("*")]
    return Record(
        workload=workload,
        deliveries=github.webhooks.attempts,
        handled={
            line["delivery"]
            for line in log_lines(logs, "job")
            if "delivery" in line and line["result"] == "ok"
        },
        github_calls=github.calls,
        fixes=[
            PublishedFix(
                pull, repo.git.read_commit(pull.head_sha).parents, repo.diff(pull.base, pull.head)
            )
            for repo in {conversation.repo for conversation in workload.asked.values()}
            for pull in repo.pulls
            if pull.head.startswith(BRANCH_PREFIX)
        ],
        slack_messages=stage.channels["ci"].messages,
        model_requests=stage.model.requests,
        runs=[
            Run.model_validate_json(redis.get(key))
            for key in keys
            if re.fullmatch(r"autofix:\d+:run:\w+", key)
        ],
        attempts=fleet.attempts(),
        kills=fleet.kills,
        without_redis=fleet.without_redis,
        faults=injector.done,
        ledger=[{name.decode(): value.decode() for name, value in e.items()} for e in entries],
        counted=sum(int(redis.get(key)) for key in keys if key.startswith("autofix:spent:day:")),
        balance=int(redis.hget(ACCOUNT, "balance")),
        lasting_keys=[key for key in keys if redis.ttl(key) == -1],
        secrets=[
            *(LEAKED, stage.model.key, stage.slack.token, github.app.webhook_secret),
            github.app.private_key.split("\n")[1],
            *(token.value for token in github.tokens),
        ],
        texts={
            "the logs": logs,
            "Redis or the data folder": "".join(map(_read, files)),
            "a post on GitHub": json.dumps([call.body for call in github.calls]),
            "a post on Slack": json.dumps([call.arguments for call in stage.slack.calls]),
            "a prompt": json.dumps([request.body for request in stage.model.requests]),
        },
        problems=[*github.problems, *stage.slack.problems, *stage.model.problems],
    )


def _read(path):
    with suppress(OSError):  # a folder, a socket, or a checkout that has just been deleted
        return path.read_text("latin-1")
    return ""
