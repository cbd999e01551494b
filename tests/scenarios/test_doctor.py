"""The checks run in this process, where they cost no start-up. One test runs the command."""

import json
import os
import subprocess

import pytest
import yaml
from inline_snapshot import snapshot

from app.doctor import components
from app.wiring.server import Wiring
from app.wiring.settings import read_settings, read_variables
from rules.secrets import Redactor
from tests.scenarios.shop import FILES, open_pull, said
from tests.world.atlassian import EMAIL, ConfluenceStandIn, JiraStandIn
from tests.world.models import HttpError, call, cut_off, say


@pytest.fixture
def troubles(unstarted, monkeypatch):
    async def examine(part, live=False):
        unstarted.data.mkdir(exist_ok=True)
        (unstarted.data / "autofix.yml").write_text(yaml.safe_dump(unstarted.settings))
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", unstarted.variables)
            variables = read_variables()
        wiring = Wiring(variables, read_settings(variables), Redactor(variables.secrets()))
        checks = await part.run(wiring, live=live)
        return [said(f"{c.state}: {c.message} {c.advice}") for c in checks if c.state != "ok"]

    return examine


def doctor(stage, *options):
    command = [stage.program, "doctor", *options]
    return subprocess.run(command, env=stage.variables, capture_output=True, text=True)


def test_a_sound_installation_with_a_live_round_trip(stage, repo):
    stage.variables["SLACK_APP_TOKEN"] = stage.slack.app_token
    open_pull(repo)
    stage.settle()
    stage.model.add(call("report", word="OK"))
    done = doctor(stage, "--live")
    lines = [line for line in said(done.stdout).splitlines() if not line.startswith("✓ Redis")]
    assert "\n".join(lines).replace(str(stage.data), "DATA") == snapshot("""\
✓ Settings  DATA/autofix.yml is valid.
✓ Sandbox   Commands run in bubblewrap.
✓ GitHub    autofix has every permission and event that it needs.
✓ GitHub    It is installed on acme.
✓ GitHub    The last delivery reached https://github.test/webhooks/github.
✓ GitHub    A token was minted, read acme/shop, and was revoked.
✓ Model     claude-sonnet-5-6 costs US$2.00 for a million tokens in, and US$10.00 out.
✓ Model     claude-sonnet-5-6 called a tool, for US$0.0002.
✓ Slack     @autofix in Stand-in has every scope that it needs.
✓ Slack     Socket Mode can be opened, for mentions and buttons.
✓ Slack     It is in #ci.
✓ Slack     A message was posted in #ci.
✓ Tools     No cluster, subscription or site is configured.\
""")
    assert (done.returncode, done.stderr) == (0, "")
    assert len(stage.channels["ci"].messages) == 1
    assert sum(map(int, stage.redis.mget(stage.redis.keys("autofix:spent:day:*")))) > 0


def test_a_misspelt_setting_names_the_right_one(unstarted):
    unstarted.data.mkdir()
    (unstarted.data / "autofix.yml").write_text("limits:\n  dialy_usd: 5\n")
    done = doctor(unstarted, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"]) == (1, False)
    assert "line 2: limits.dialy_usd is not a setting. Did you mean daily_usd?" in done.stdout


async def test_what_is_wrong_on_github(unstarted, repo, troubles):
    github = unstarted.github
    del github.app.permissions["checks"], repo.installation.permissions["issues"]
    github.app.events.remove("workflow_job")
    github.create_repository("stranger/shop", FILES)
    del unstarted.variables["AUTOFIX_GITHUB_CLIENT_ID"]
    assert await troubles(components.GITHUB) == snapshot(
        [
            "failed: autofix lacks `checks: write`, the event `workflow_job`. Add them in the App's settings. Each installation must then accept them.",
            "failed: acme has not accepted `issues: write`. An owner must accept them.",
            "warning: It is installed on stranger, which gets triage but no fixes. To allow them, list it under `accounts`.",
            "failed: GitHub has no public address to send events to. Put a reverse proxy in front of this server or, to try it out, a tunnel such as `cloudflared tunnel --url http://localhost:8000`. Set `public_url` to its address. In the App's settings, make the webhook active, with `ADDRESS/webhooks/github`, and add the callback URL `ADDRESS/sign-in/callback`.",
            "warning: Nobody can sign in to the dashboard. Set AUTOFIX_GITHUB_CLIENT_ID and AUTOFIX_GITHUB_CLIENT_SECRET.",
        ]
    )
    unstarted.variables["AUTOFIX_GITHUB_APP_ID"] = "1"
    assert "are of one App" in (await troubles(components.GITHUB))[0]


async def test_a_wrong_webhook_secret_shows_in_the_last_delivery(unstarted, repo, troubles):
    unstarted.variables["AUTOFIX_GITHUB_WEBHOOK_SECRET"] = "another"
    unstarted.serve("--role", "web")
    open_pull(repo)
    unstarted.github.webhooks.wait()
    assert await troubles(components.GITHUB) == snapshot(
        [
            "failed: https://github.test/webhooks/github refused the last delivery's signature. Make the App's webhook secret the same as AUTOFIX_GITHUB_WEBHOOK_SECRET."
        ]
    )


async def test_what_is_wrong_in_slack(unstarted, troubles):
    unstarted.slack.scopes.remove("users:read")
    unstarted.settings["slack"]["routes"] = [{"channel": "#elsewhere"}]
    unstarted.variables["SLACK_APP_TOKEN"] = "xapp-wrong"
    assert await troubles(components.SLACK, live=True) == snapshot(
        [
            "failed: The bot lacks the scopes users:read. Add them under OAuth & Permissions, and reinstall the app.",
            "failed: Slack refused: invalid_auth. Set SLACK_APP_TOKEN to an app-level token with the scope connections:write.",
            "failed: It is not in #elsewhere. Check the name or ID in the settings, or say `/invite @autofix` there.",
        ]
    )
    assert unstarted.channels["ci"].messages == []


async def test_what_is_wrong_with_the_model(unstarted, troubles):
    unstarted.model.add(HttpError(401))
    assert await troubles(components.MODEL) == []
    assert await troubles(components.MODEL, live=True) == snapshot(
        [
            'failed: The model\'s provider answered 401: {"type":"error","error":{"type":"authentication_error","message":"The script says that this call fails."}} Check the key, the credit, and that https://github.test offers claude-sonnet-5-6.'
        ]
    )
    unstarted.settings["model"] = {"allowed": "claude-unheard-of"}
    assert "under model.prices" in (await troubles(components.MODEL))[0]


async def test_each_model_must_make_a_valid_tool_call(unstarted, troubles):
    others = ["claude-opus-5-6", "claude-haiku-4-5", "claude-sonnet-4-5"]
    unstarted.settings["model"] = {"allowed": others}
    unstarted.model.add(say({"word": "OK"}), call("report"), cut_off(""), call("report", word="OK"))
    assert await troubles(components.MODEL, live=True) == snapshot(
        [
            "failed: claude-sonnet-5-6 answered, but made no valid tool call. Choose a model that can call tools, and check that its server has them turned on.",
            "failed: claude-opus-5-6 answered, but made no valid tool call. Choose a model that can call tools, and check that its server has them turned on.",
            "failed: claude-haiku-4-5 was cut off before it had called a tool. Raise `model.max_tokens`.",
        ]
    )


async def test_a_redis_that_is_not_there(unstarted, troubles, tmp_path):
    unstarted.variables["AUTOFIX_REDIS_URL"] = f"unix://{tmp_path}/absent.sock"
    assert "Check AUTOFIX_REDIS_URL" in (await troubles(components.REDIS))[0]


async def test_a_redis_that_would_forget(stage, troubles):
    stage.redis.config_set(
        "maxmemory", "1gb", "maxmemory-policy", "allkeys-lru", "appendonly", "no"
    )
    assert await troubles(components.REDIS) == snapshot(
        [
            "warning: A restart would lose the latest deliveries, and what has been spent. Start it with `--appendonly yes`.",
            "failed: When its memory is full it deletes keys, budgets among them. Start it with `--maxmemory-policy noeviction`.",
        ]
    )


async def test_each_tool_is_tried(unstarted, troubles, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "kubectl").write_text(
        '#!/bin/sh\ncase "$*" in *old*) echo Unauthorized >&2; exit 1; esac'
    )
    (tmp_path / "kubectl").chmod(0o755)
    unstarted.settings["tools"] = {
        "clusters": {"dev": {"context": "dev"}, "prod": {"context": "old"}},
        "subscriptions": {"main": {"id": "00000000-0000-0000-0000-000000000000"}},
    }
    assert await troubles(components.TOOLS) == snapshot(
        [
            "failed: The cluster prod cannot be read. kubectl exited with 1. Unauthorized Install kubectl, and check the kubeconfig and context of tools.clusters.prod.",
            "failed: The subscription main cannot be read. az cannot be started: No such file or directory. Install az, and `az login` as a Reader of tools.subscriptions.main.",
        ]
    )


async def test_an_expired_atlassian_token_fails(unstarted, troubles):
    unstarted.variables |= {"AUTOFIX_JIRA_TOKEN": "expired", "AUTOFIX_CONFLUENCE_TOKEN": "expired"}
    with JiraStandIn() as jira, ConfluenceStandIn() as confluence:
        unstarted.settings["tools"] = {
            "jira": {"url": jira.url, "email": EMAIL},
            "confluence": {"url": f"{confluence.url}/wiki", "email": EMAIL},
        }
        found = await troubles(components.TOOLS)
    assert ["must renew" in each for each in found] == [True, True]
