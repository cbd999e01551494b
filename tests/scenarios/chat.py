"""Talking to Autofix in Slack."""

import json
import time

from starlette.responses import PlainTextResponse

from app.queue.inbox import WAITING
from app.store.access import STREAM
from tests.world.models import Reply, ToolCall, call
from tests.world.server import StandIn, wait_until
from tests.world.slack.channels import BOT_USER

OWNER = "S0PLATFORM"
SOON = 10
"""An event that is due within this many seconds has been postponed; a later one is an expiry."""


class Health(StandIn):
    """A service whose /ready fails."""

    def __init__(self):
        super().__init__()
        self.host, self.paths = self.url.removeprefix("http://"), []

    def handle(self, request):
        self.paths.append(request.path)
        if request.path == "/ready":
            return PlainTextResponse("database: connection refused", 503)
        return PlainTextResponse("ok")


def open_channel(stage, name="help", **grant):
    channel = stage.slack.create_channel(name)
    stage.settings["slack"].setdefault("channels", {})[channel.id] = {"owner": OWNER, **grant}
    stage.variables["SLACK_APP_TOKEN"] = stage.slack.app_token
    return channel


def serve(stage):
    connections = stage.slack.sockets.connected
    server = stage.serve()
    stage.slack.sockets.wait_for_connection(connections + 1)
    return server


def rest(stage, timeout=60):
    """Waits until every event has been acknowledged and dealt with."""
    for delivery in stage.slack.sockets.deliveries:
        delivery.wait_for_ack()
    wait_until(lambda: not stage.redis.zcount(WAITING, 0, time.time() + SOON), "Slack", timeout)


def ask(stage, channel, text, *script, timeout=60, **options):
    """Autofix's new messages, once it has dealt with the mention."""
    stage.model.add(*script)
    start = len(channel.messages)
    stage.slack.mention(channel, text, **options)
    rest(stage, timeout)
    return [message for message in channel.messages[start:] if message.user == BOT_USER]


def look(*calls):
    """One turn of calls, each written as the tool's name and its arguments."""
    split = (text.partition(" ") for text in calls)
    return Reply(calls=[ToolCall(name, {"args": args}) for name, _, args in split])


def conclude(cause="It is the database.", *, seen=(), **more):
    """Answers, and fails the test unless the tools have shown all of `seen`."""

    def turn(request):
        results = "\n".join(request.tool_results)
        for fact in seen:
            assert fact in results, f"{fact!r} is not in:\n{results}"
        return call("answer", cause=cause, **more)

    return turn


def trail(stage, last):
    entries = [json.loads(fields[b"entry"]) for _, fields in stage.redis.xrange(STREAM)]
    return [(one["kind"], one["who"], one["what"], one["outcome"]) for one in entries[-last:]]


def assert_clean(stage):
    stage.model.assert_finished()
    stage.slack.assert_no_problems()
    assert '"level": "error"' not in stage.logs, stage.logs
