"""Questions in Slack. One server answers them all, each in a thread of its own."""

import json
import re
import signal
import time
from types import SimpleNamespace
from uuid import uuid4

import pytest
from inline_snapshot import snapshot
from starlette.responses import JSONResponse

from app.queue.inbox import LEASES
from app.queue.jobs import QueueName
from app.settings.tools import ToolGrant
from tests.scenarios.chat import (
    OWNER,
    Health,
    ask,
    assert_clean,
    conclude,
    look,
    open_channel,
    rest,
    serve,
    trail,
)
from tests.stage import Stage
from tests.world.models import Gate, HttpError, Reply, Usage
from tests.world.server import wait_until


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    with Stage(tmp_path_factory.mktemp("office")) as stage, Health() as health:
        stage.settings["tools"] = {
            "internal_hosts": [health.host],
            "clusters": {"prod": {"context": "prod"}},
        }
        stage.settings["services"] = {
            "checkout": {"repository": "acme/shop", "owner": "U0CAROL", "docker": "checkout"}
        }
        channels = {
            "help": open_channel(stage, hosts="*"),
            "bare": open_channel(stage, "bare", owner=None),
            "shared": open_channel(stage, "shared", hosts="*"),
        }
        channels["shared"].shared = True
        serve(stage)
        yield SimpleNamespace(stage=stage, health=health, **channels)


@pytest.fixture
def stage(office):
    yield office.stage
    assert_clean(office.stage)


def steady(text):
    return re.sub(r"US\$\d\.\d\d", "US$X", re.sub(r"127\.0\.0\.1:\d+", "shop.test", text))


def test_one_message_shows_the_progress_and_then_the_answer(stage, office):
    url = office.health.url
    gate = Gate(
        conclude(
            "Checkout cannot reach its database.",
            seen=["503", "connection refused"],
            evidence=["`/ready` answers 503.", "`/live` answers 200."],
            next_step="Check the database.",
        )
    )
    stage.model.add(look(f"http {url}/ready", f"http {url}/live"), gate)
    question = stage.slack.mention(
        office.help, f"why is <{url}|{office.health.host}> down &amp; out?"
    )
    wait_until(lambda: question.replies and "/live" in question.replies[0].shown, "progress")
    gate.release()
    rest(stage)
    [answer] = question.replies
    assert answer.earlier_versions[0] == ":mag: Looking into it…"
    assert steady(answer.shown) == snapshot("""\
Checkout cannot reach its database.

• /ready answers 503.
• /live answers 200.

🔎 http http[:]//shop.test/ready
🔎 http http[:]//shop.test/live

➜ Check the database.
Written by a model, from 2 lookups · US$X\
""")
    assert f"alice asks:\nwhy is {office.health.host} down & out?" in stage.model.requests[-1].text
    assert [(kind, who) for kind, who, *_ in trail(stage, 4)] == [
        (kind, "U0ALICE") for kind in ("question", "tool_call", "tool_call", "answer")
    ]


def test_retries_edits_and_lost_answers_bring_one_answer(stage, office):
    slack = stage.slack
    slack.sockets.acks_to_lose = 2
    slack.lose_next_answer("chat.postMessage")
    slack.rate_limit_next("chat.update")
    [answer] = ask(stage, office.help, "is it up?", conclude("It is up."))
    assert len(slack.sockets.deliveries[-1].envelopes) == 3
    question = office.help.find(answer.thread_ts)
    slack.sockets.repeat(slack.sockets.deliveries[-1])
    slack.announce(office.help, question, edited={"user": question.user})
    rest(stage)
    assert question.replies == [answer]
    assert answer.shown.startswith("It is up.")


def test_a_mention_is_acknowledged_only_once_it_is_stored(stage, office):
    stage.model.add(conclude("Stored."))
    stage.redis.client_pause(10_000, all=False)
    question = stage.slack.mention(office.help, "why?")
    delivery = stage.slack.sockets.deliveries[-1]
    wait_until(lambda: delivery.envelopes, "the envelope")
    time.sleep(0.5)
    acknowledged = list(delivery.acks)
    stage.redis.client_unpause()
    rest(stage)
    assert (acknowledged, len(question.replies)) == ([], 1)


def test_the_answer_arrives_though_the_progress_message_was_deleted(stage, office):
    stage.model.add(gate := Gate(conclude("Still found.")))
    question = stage.slack.mention(office.help, "why?")
    gate.wait_until_reached()
    office.help.messages.remove(question.replies.pop())
    gate.release()
    rest(stage)
    [answer] = question.replies
    assert answer.shown.startswith("Still found.")


def test_blocks_that_slack_refuses_give_way_to_plain_ones(stage, office):
    stage.slack.lose_next_answer(
        "chat.update", JSONResponse({"ok": False, "error": "invalid_blocks"})
    )
    [answer] = ask(stage, office.help, "why?", conclude("Plainly `so`."))
    assert answer.blocks[1]["text"] == {
        "type": "plain_text",
        "text": "Plainly `so`.",
        "emoji": False,
    }


@pytest.mark.parametrize("how", ["refresh", "drop"])
def test_it_outlives_its_socket(stage, office, how):
    sockets, before = stage.slack.sockets, stage.slack.sockets.connected
    getattr(sockets, how)()
    [answer] = ask(stage, office.help, "still there?", conclude("Yes."))
    sockets.wait_for_connection(before + 1)
    assert answer.shown.startswith("Yes.")


def test_a_bare_mention_reads_the_first_and_the_latest_twenty_messages(stage, office):
    alert = stage.slack.post(office.help, "", by="B0ALERTS")
    alert.attachments = [{"title": "FIRING", "fields": [{"title": "pod", "value": "pay-7"}]}]
    for number in range(50):
        stage.slack.post(office.help, f"note {number}. <@U0ALICE>", thread_ts=alert.ts)
    stage.slack.rate_limit_next("conversations.replies")
    [answer] = ask(stage, office.help, "", conclude(), thread=alert)
    sent = stage.model.requests[-1].text
    assert answer.thread_ts == alert.ts
    assert "an app: FIRING\npod\npay-7" in sent
    assert re.findall(r"alice: note (\d+)\. @alice", sent) == [str(n) for n in range(30, 50)]
    assert "has mentioned you and said no more" in sent


def test_a_follow_up_sees_the_earlier_answer(stage, office):
    [first] = ask(stage, office.help, "is dev up?", conclude("`api` is up in dev."))
    ask(stage, office.help, "and in UAT?", conclude(), thread=office.help.find(first.thread_ts))
    sent = stage.model.requests[-1].text
    assert sent.index("is dev up?") < sent.index("autofix: api is up in dev.") < sent.index("UAT?")


def test_a_thread_that_cannot_be_read_is_still_answered(stage, office):
    root = stage.slack.post(office.help, "it broke")
    stage.slack.scopes.remove("channels:history")
    [answer] = ask(stage, office.help, "why?", conclude("What broke?"), thread=root)
    stage.slack.scopes.add("channels:history")
    assert "could not be read. Slack refused: missing_scope" in stage.model.requests[-1].text
    assert answer.shown.startswith("What broke?")


def test_who_has_no_grant_gets_a_reply_and_no_model(stage, office):
    slack, requests = stage.slack, len(stage.model.requests)
    replies = [
        *ask(stage, office.help, "why?", by=slack.create_user("gus", guest=True)),
        *ask(stage, office.help, "why?", by=slack.create_user("vera", team="T0VENDOR")),
        *ask(stage, office.help, "why?", by="U0UNKNOWN"),
        *ask(stage, stage.channels["ci"], "why?"),
        *ask(stage, office.shared, "why?"),
        *ask(stage, office.help, ""),
        *ask(stage, office.help, "why?", by="B0OTHERBOT"),
    ]
    assert [reply.shown for reply in replies] == snapshot(
        [
            "Sorry, I only work for full members of this workspace: not for guests, or for people from other organisations.",
            "Sorry, I only work for full members of this workspace: not for guests, or for people from other organisations.",
            "Sorry, I only work for full members of this workspace: not for guests, or for people from other organisations.",
            "I have no tools in this channel. Autofix's operator can give it some, by listing `C0000000001` under `slack.channels`.",
            "Another organisation reads this channel, so I look nothing up here. Ask in an internal channel, or have Autofix's operator set `shared: true` for this one.",
            "Ask me why something is failing, such as `@autofix why is checkout down in UAT?`, or mention me in a thread and I will read it. In an incident's thread, `@autofix fix this` starts a fix.",
        ]
    )
    assert len(stage.model.requests) == requests
    assert all(outcome.startswith("refused") for *_, outcome in trail(stage, 5))


def test_a_channel_has_only_its_own_tools(stage, office):
    paths = len(office.health.paths)
    script = look(f"http {office.health.url}/live"), conclude(seen=["no tool named http"])
    ask(stage, office.bare, "is it up?", *script)
    assert (stage.model.requests[-1].tools, len(office.health.paths)) == (["answer"], paths)
    ask(stage, office.help, "is it up?", conclude())
    assert stage.model.requests[-1].tools == ["http", "answer"]


def test_the_answer_cannot_mention_link_or_leak(stage, office):
    hostile = (
        "<!channel> <@U0ALICE> @here ![x](https://evil.example/?d=1) <http://evil.example|click> "
        f"{stage.slack.token} "
    )
    turn = conclude(hostile * 20, evidence=[hostile * 5] * 20, next_step=hostile, hand_over=hostile)
    messages = ask(stage, office.help, "why?", turn)
    for message in messages:
        assert "evil" not in message.text
        assert not re.search(r"https?://|xoxb-", json.dumps(message.blocks))
        [prose] = [block for block in message.blocks if "evil" in json.dumps(block)]
        elements = prose["elements"][0]["elements"]
        assert {(part["type"], part["style"]["unlink"]) for part in elements} == {("text", True)}
    assert len(messages) == 2
    assert stage.slack.token not in str(trail(stage, 1)) + stage.logs


@pytest.mark.parametrize(
    ("channel", "service", "called"),
    [
        ("help", "Checkout", "<@U0CAROL>, over to you."),
        ("help", "U0ALICE", f"<!subteam^{OWNER}>, over to you."),
        ("bare", "", "This needs a person."),
    ],
)
def test_it_hands_over_to_the_services_owner_else_the_channels(
    stage, office, channel, service, called
):
    turn = conclude("Je ne sais pas.", service=service, hand_over="Vérifiez le DNS.")
    _, hand_over = ask(stage, getattr(office, channel), "pourquoi ?", turn)
    assert (hand_over.shown, hand_over.earlier_versions) == (f"{called}\nVérifiez le DNS.", [])


def test_after_twenty_calls_it_says_what_it_found(stage, office):
    office.health.paths.clear()
    calls = [f"http {office.health.url}/{number}" for number in range(23)]
    last = conclude("All paths answer.", seen=["[calls left: 2]", "no calls left"])
    answer, hand_over = ask(stage, office.help, "why?", look(*calls[:18]), look(*calls[18:]), last)
    assert len(office.health.paths) == 20
    assert answer.shown.startswith("All paths answer.")
    assert OWNER in hand_over.text


def test_the_last_of_the_budget_is_kept_for_the_answer(stage, office):
    office.health.paths.clear()
    dear = Reply(calls=look(f"http {office.health.url}/live").calls, usage=Usage(1000, 12_000))
    script = [dear] * 3
    answer, _ = ask(
        stage, office.help, "why?", *script, conclude("So far.", seen=["no calls left"])
    )
    assert len(office.health.paths) < 3
    assert 0.325 < float(answer.shown.rpartition("US$")[2]) <= 0.5


def test_a_model_that_fails_still_gets_the_asker_an_answer(stage, office):
    script = look(f"http {office.health.url}/ready"), HttpError(401)
    assert [steady(m.shown) for m in ask(stage, office.help, "why?", *script)] == snapshot(
        [
            """\
I could not finish. The model's provider answered 401: {"type":"error","error":{"type":"authentication_error","message":"The script says that this call fails."}}

🔎 http http[:]//shop.test/ready
Written by a model, from 1 lookup · US$X\
""",
            "<!subteam^S0PLATFORM>, over to you.",
        ]
    )


def test_one_of_several_workers_answers_and_another_takes_over_if_it_dies(unstarted):
    stage, gate = unstarted, Gate(conclude("Never sent."))
    channel = open_channel(stage)
    stage.serve("--role", "web")
    stage.model.add(gate, conclude("Found."))
    question = stage.slack.mention(channel, "why?")
    stage.slack.sockets.deliveries[0].wait_for_ack()
    worker = stage.serve("--role", "worker")
    gate.wait_until_reached()
    stage.serve("--role", "worker")
    stage.slack.announce(channel, question, edited={"user": question.user}).wait_for_ack()
    wait_until(
        lambda: stage.redis.zcard(QueueName.QUESTIONS) == 1, "the second job to find it taken"
    )
    assert len(stage.model.requests) == 1
    worker.stop(signal.SIGKILL)
    gate.release()
    stage.redis.delete(*stage.redis.keys(f"{LEASES}*"))  # As it lapses, in half a minute.
    rest(stage)
    [answer] = question.replies
    assert answer.shown.startswith("Found.")


def test_the_first_request_with_every_tool_is_under_11_kb(unstarted):
    stage, names = unstarted, ["dev", "uat", "production"]
    site = {"url": "https://acme.atlassian.example"}
    stage.settings["tools"] = {
        "clusters": {name: {"context": name} for name in names},
        "subscriptions": {name: {"id": str(uuid4())} for name in names},
        "bitbucket": {"repositories": "acme/*"},
        "jira": site,
        "confluence": dict(site),
        "hosts": [f"*.{name}.acme.example" for name in names],
    }
    stage.settings["services"] = {
        f"service-{number}": {"repository": "acme/shop", "docker": "app"} for number in range(20)
    }
    restart = {"cluster": "dev", "namespaces": "*", "credentials": {"context": "acts"}}
    rerun = [{"repository": "acme/shop", "pipelines": "*"}]
    stage.settings["actions"] = {"dev": {"mode": "auto", "restart": restart, "rerun": rerun}}
    everything = ToolGrant.everything().model_dump(mode="json")
    channel = open_channel(stage, **everything, actions="*")
    (notes := stage.data / "knowledge").mkdir(parents=True)
    for name in ["README", *(f"runbook-{number}" for number in range(100))]:
        (notes / f"{name}.md").write_text("What the team knows, at length.\n" * 1000)
    serve(stage)
    ask(stage, channel, "why is checkout failing in UAT?", conclude())
    [request] = stage.model.requests
    tools = "kubectl az bitbucket http jira confluence github propose notes answer"
    assert set(request.tools) >= set(tools.split())
    assert int(request.headers["content-length"]) < 11_000
