"""Restarts, with a script in kubectl's place. The scenarios have the real one."""

import asyncio
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from app.chat.approvals import Approvals
from app.domain.proposals import Proposal, ProposalState, Restart
from app.publish.slack import Outbox
from app.queue.inbox import Inbox
from app.settings.operator import Settings
from app.slack import client
from app.store.access import AuditTrail
from app.store.connection import connect
from app.store.server import own_redis
from app.store.slack import SlackStore
from app.tools import process
from rules.secrets import Redactor
from tests.world.slack import Slack

RULE = {"cluster": "dev", "namespaces": "shop", "credentials": {"context": "acts"}}


@pytest.fixture
def kubectl(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    (script := tmp_path / "kubectl").touch(0o755)
    return lambda commands: script.write_text(f"#!/bin/sh\n{commands}\n")


@pytest.fixture
async def restart(tmp_path):
    async def propose(question, name):
        proposal = Proposal(
            id=question,
            action=Restart(cluster="dev", namespace="shop", workload=f"deployments.apps/{name}"),
            environment="dev",
            channel=channel.id,
            thread=slack.post(channel, "restart it").ts,
            asker="U0ALICE",
            approvers=[],
            expires_at=datetime.now(UTC) + timedelta(minutes=15),
        )
        await Approvals(settings, store, Inbox(redis), outbox, audit, {}).open(proposal)
        return await store.proposals.get(question)

    async with own_redis(tmp_path / "redis") as url:
        with Slack() as slack:
            channel, redis = slack.create_channel("help"), connect(url)
            settings = Settings(
                actions={"dev": {"mode": "auto", "restart": RULE}},
                slack={"channels": {channel.id: {"actions": "dev"}}},
            )
            store, audit = SlackStore(redis), AuditTrail(redis, Redactor(), 1)
            web = client.connect(slack.token, slack.api_url)
            outbox = Outbox(client.Slack(web, Redactor()), store)
            yield propose
            await redis.aclose(close_connection_pool=True)


async def test_questions_at_the_same_time_restart_a_workload_once(restart, kubectl, tmp_path):
    kubectl(f"echo $3 >>{tmp_path}/restarted")
    ends = await asyncio.gather(*(restart(f"q{number}", "api") for number in range(3)))
    assert sorted(each.state for each in ends) == ["done", "failed", "failed"]
    assert sum("less than 30 minutes ago" in each.result for each in ends) == 2
    await restart("other", "web")
    restarted = (tmp_path / "restarted").read_text().split()
    assert restarted == ["deployments.apps/api", "deployments.apps/web"]


async def test_a_restart_that_gets_no_answer_has_no_known_result(restart, kubectl, monkeypatch):
    kubectl("sleep 30")
    monkeypatch.setattr(process, "run_program", partial(process.run_program, seconds=0.1))
    assert (await restart("q", "api")).state is ProposalState.UNKNOWN
