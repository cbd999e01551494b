import pytest

from app.domain.proposals import Restart
from app.errors import RefusedError
from app.investigate.proposals import ProposalTool
from app.settings.loading import SettingsError, load_yaml
from app.settings.operator import Settings, Variables
from app.settings.slack import Channel
from app.tools.tool import CallFailedError
from app.wiring.investigator import build_investigator
from rules.secrets import Redactor

SETTINGS = """
tools:
  clusters: {blue: {context: blue}}
actions:
  dev:
    mode: auto
    restart: {cluster: blue, namespaces: "shop-*", credentials: {context: blue-actions}}
  prod:
    mode: off
    restart: {cluster: blue, namespaces: shop-prod, credentials: {context: blue-actions}}
"""


def settings(text=SETTINGS):
    return load_yaml(Settings, text.encode(), "autofix.yml")


def proposals(actions="*"):
    async def is_cooling_down(action):
        return action.workload.endswith("/just-restarted")

    return ProposalTool(settings().actions, Channel(actions=actions), {}, is_cooling_down)


@pytest.mark.parametrize(
    "words", ["deploy/api -n shop-dev", "Deployment api --namespace=shop-dev --context blue"]
)
async def test_a_proposal_is_only_noted(words):
    tool = proposals()
    assert "Nothing is done yet" in await tool.check(f"restart {words}").fetch()
    assert tool.proposed == Restart(
        cluster="blue", namespace="shop-dev", workload="deployments.apps/api"
    )
    with pytest.raises(CallFailedError, match="Only one action"):
        await tool.check("restart deploy/web -n shop-dev").fetch()


@pytest.mark.parametrize(
    "words",
    [
        "delete deploy/api -n shop-dev",
        "restart deploy -n shop-dev",
        "restart deploy/api",
        "restart deploy/api deploy/web -n shop-dev",
        "restart deploy/--all -n shop-dev",
        "restart deploy/api -n shop-dev -l app=web",
        "restart deploy/api -n shop-dev --kubeconfig x",
        "restart deploy/api -n shop-dev --context green",
        "restart pod/api -n shop-dev",
        "restart deploy/api -n shop-prod",
        "restart deploy/api -n kube-system",
        "restart deploy/just-restarted -n shop-dev",
        "rerun github acme/shop 1",
    ],
)
async def test_anything_else_is_refused(words):
    tool = proposals()
    with pytest.raises((RefusedError, CallFailedError)):
        await tool.check(words).fetch()
    assert tool.proposed is None


def test_actions_are_off_unless_both_the_environment_and_the_channel_have_them():
    assert proposals([]).allowed == proposals("prod").allowed == []
    assert settings(SETTINGS.replace("mode: auto", "")).actions["dev"].mode == "off"


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("mode: auto", "mode: approve", "needs `approvers`"),
        ("mode: auto", "mode: on", "'off', 'approve' or 'auto'"),
        ("mode: auto", "approvers: alice", "line 6.*the ID of a Slack user or group"),
        ("{context: blue-actions}", "{context: blue}", "must not be able to restart"),
        ("{context: blue-actions}", "{}", "must not be able to restart"),
        ("{context: blue}", "{kubeconfig: ~nobody9/x}", "a user who does not exist"),
        ("cluster: blue", "cluster: bleu", "bleu is not under tools.clusters"),
        ("tools:", "slack: {channels: {'#help': {jira: true}}}\ntools:", "the ID of a channel"),
    ],
)
def test_wrong_settings_name_the_cause(old, new, complaint):
    with pytest.raises(SettingsError, match=complaint):
        build_investigator(settings(SETTINGS.replace(old, new)), Variables(), Redactor())
