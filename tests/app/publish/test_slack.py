"""A Slack post is made once, whatever Slack answers."""

import asyncio
import threading
import time
from types import SimpleNamespace
from uuid import uuid4

import pytest
from starlette.responses import HTMLResponse, JSONResponse

from app.domain.posts import SlackMessage
from app.errors import RefusedError, UnavailableError
from app.publish import slack as publishing
from app.slack import client
from app.store.connection import connect
from app.store.server import own_redis
from app.store.slack import SlackStore
from rules.secrets import Redactor
from tests.world.server import wait_until
from tests.world.slack import Slack

MESSAGE = SlackMessage(markup="The build failed.")


@pytest.fixture(scope="module")
def slack():
    with Slack() as slack:
        yield slack
    slack.assert_no_problems()


@pytest.fixture
def channel(slack):
    return slack.create_channel(uuid4().hex)


@pytest.fixture
async def outbox(slack, tmp_path):
    async with own_redis(tmp_path) as url:
        redis = connect(url)
        web = client.connect(slack.token, slack.api_url)
        yield publishing.Outbox(client.Slack(web, Redactor()), SlackStore(redis))
        await redis.aclose(close_connection_pool=True)


def pass_time(monkeypatch, seconds):
    monkeypatch.setattr(publishing, "time", SimpleNamespace(time=lambda: time.time() + seconds))


async def test_a_post_that_was_made_but_answered_with_an_error_is_found(slack, channel, outbox):
    root = slack.post(channel, "why?")
    answers = {
        "bad gateway": None,
        "fatal error": JSONResponse({"ok": False, "error": "fatal_error"}),
        "a proxy's page": HTMLResponse("<p>Please wait</p>"),
    }
    for name, answer in answers.items():
        for where, thread in ((f"#{channel.name}", None), (channel.id, root.ts)):
            key, before = f"{name} {where}", len(channel.messages)
            slack.lose_next_answer("chat.postMessage", answer)
            with pytest.raises(UnavailableError):
                await outbox.post(key, where, MESSAGE, thread)
            posts = [await outbox.post(key, where, MESSAGE, thread) for _ in range(2)]
            [message] = channel.messages[before:]
            assert [post.ref for post in posts] == [message.ts] * 2


async def test_a_post_that_timed_out_is_given_time_to_arrive(slack, channel, outbox, monkeypatch):
    arrives, handle = threading.Event(), slack.handle
    with monkeypatch.context() as slow:
        slow.setattr(slack, "handle", lambda request: arrives.wait() and handle(request))
        slow.setattr(outbox.slack.client, "timeout", 0.5)
        with pytest.raises(UnavailableError, match="in time"):
            await outbox.post("key", channel.id, MESSAGE)
    try:
        with pytest.raises(UnavailableError, match="too soon"):
            await outbox.post("key", channel.id, MESSAGE)
    finally:
        arrives.set()
    [message] = await asyncio.to_thread(wait_until, lambda: channel.messages, "the late post")
    pass_time(monkeypatch, client.SETTLING_SECONDS)
    assert (await outbox.post("key", channel.id, MESSAGE)).ref == message.ts


async def test_a_rate_limit_is_waited_out_whoever_tries_next(slack, channel, outbox, monkeypatch):
    slack.rate_limit_next("chat.postMessage", seconds=600)
    slack.rate_limit_next("conversations.history", seconds=7)
    calls, waits = len(slack.calls), []
    for elapsed in (0, 0, 600):
        pass_time(monkeypatch, elapsed)
        with pytest.raises(UnavailableError) as outage:
            await outbox.post("key", channel.id, MESSAGE)
        waits.append(outage.value.retry_after)
    await outbox.post("key", channel.id, MESSAGE)
    assert waits == [600, pytest.approx(600, abs=60), 7]
    assert [call.error for call in slack.calls[calls:]] == ["ratelimited"] * 2 + [None] * 2
    assert len(channel.messages) == 1


@pytest.mark.parametrize(
    ("error", "failure"), [("rate_limited", UnavailableError), ("is_archived", RefusedError)]
)
async def test_which_errors_pass(slack, channel, error, failure):
    slack.lose_next_answer("auth.test", JSONResponse({"ok": False, "error": error}))
    with pytest.raises(failure):
        await client.call(client.connect(slack.token, slack.api_url).auth_test)
