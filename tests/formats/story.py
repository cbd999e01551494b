"""A few days in the life of a shop, which leave a record of every kind."""

from tests.formats import snapshots
from tests.scenarios import chat, shop
from tests.scenarios.dashboard.team import signed_in
from tests.scenarios.services import api
from tests.world.github.gates import DeploymentGate
from tests.world.server import wait_until


def live(stage):
    """Starts a server, and returns the repository."""
    channel = _settle_in(stage)
    chat.serve(stage)
    snapshots.autofix(stage, "credit", "add", "10", "--note", "January")
    repo = stage.github.create_repository("acme/shop", shop.FILES, collaborators={"bob": "write"})
    _merge_a_fix_and_leave_a_patch(stage, repo)
    _fail_by_chance(stage, repo)
    _deploy_and_log_errors(stage, repo)
    _rerun_from_slack(stage, repo, channel)
    signed_in(stage, "bob")
    return repo


def leave_work_undone(stage, repo):
    """A fix, deliveries and a question that wait for a worker, as they may during an upgrade."""
    stage.servers[0].stop()
    stage.servers.clear()
    connections = stage.slack.sockets.connected
    stage.serve("--role", "web")
    stage.slack.sockets.wait_for_connection(connections + 1)
    _ask_for_a_fix(stage)
    pull = shop.open_pull(repo, {"late.txt": ""}, branch="late")
    shop.fail(pull.start_run())
    pull.comment("/autofix")
    repo.deploy().report("failure", "Out of memory")
    api.post(stage, message="The image could not be pulled.").raise_for_status()
    stage.slack.mention(stage.channels["help"], "is anybody there?")
    stage.github.webhooks.wait()
    wait_until(lambda: stage.redis.exists("autofix:queue:questions"), "the question")


def _ask_for_a_fix(stage):
    scopes = ("--scope", "read", "--scope", "fix", "--repository", "acme/*")
    token = snapshots.autofix(stage, "tokens", "create", "laptop", *scopes).stdout.strip()
    stage.variables |= {"AUTOFIX_URL": stage.servers[-1].url, "AUTOFIX_TOKEN": token}
    listed = snapshots.autofix(stage, "incidents", "list", "--kind", "branch").stdout
    snapshots.autofix(stage, "incidents", "fix", listed.split()[0], "--no-wait")


def _settle_in(stage):
    stage.github.app.permissions["deployments"] = "write"
    stage.github.app.events.append("deployment_protection_rule")
    api.configure(stage)
    rerun = {"repository": "acme/*", "pipelines": "ci.yml", "branches": "dev"}
    stage.settings["actions"] = {"dev": {"mode": "auto", "rerun": [rerun]}}
    stage.settings["dashboard"] = {"operators": "bob"}
    stage.channels["help"] = chat.open_channel(stage, repositories="acme/*", actions="*")
    return stage.channels["help"]


def _merge_a_fix_and_leave_a_patch(stage, repo):
    stage.model.add(*shop.fix_discount())
    for branch, files in (("discounts", None), ("tax", {"tax.py": "RATE=20\n"})):
        shop.red_pull(stage, repo, files, branch=branch).comment("/autofix")
        shop.writes(stage)
    repo.pulls[0].comment("/autofix cancel")
    repo.pulls[1].merge()


def _fail_by_chance(stage, repo):
    flaky = shop.fail(repo.start_run(), shop.failing_test("test_tax"))
    stage.settle()
    shop.succeed(flaky.rerun())


def _deploy_and_log_errors(stage, repo):
    repo.commit("main", {"a.txt": ""}, by="renovate[bot]")
    DeploymentGate(repo.start_run(by="renovate[bot]"), "production")
    repo.deploy().report("failure", "Health check failed: 503")
    api.grant(stage, "api")
    api.send_log(stage, api.empty_cart() * 5)


def _rerun_from_slack(stage, repo, channel):
    repo.commit("dev", {"b.txt": ""})
    run = shop.fail(repo.start_run("dev"))
    stage.settle()
    proposal = chat.look(f"propose rerun github {repo.full_name} {run.id}")
    chat.ask(stage, channel, "please rerun it", proposal, chat.conclude("A blip."))
    stage.settle()
