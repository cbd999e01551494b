from tests.scenarios.shop import FIRST_REPORT, fail, failing_test, open_pull, writes
from tests.world.github import Step


def test_routes_by_environment_path_and_repository(unstarted, repo):
    stage = unstarted
    stage.settings["slack"]["routes"] = [
        {"environment": "Prod*", "channel": "#production"},
        {"repository": "acme/*", "path": "tests/*", "channel": "#payments", "pull_requests": True},
    ]
    stage.serve()
    repo.deploy().report("failure", "Health check failed")
    fail(repo.start_run(), Step("make", "make: *** No rule to make target 'all'.", exit_code=2))
    fail(open_pull(repo).start_run())
    assert writes(stage) == [*FIRST_REPORT, "create_issue", "create_issue"]
    for channel, words in (
        ("production", "deployment to production"),
        ("payments", "pull request #"),
        ("ci", "branch main"),
    ):
        [message] = stage.channels[channel].threads
        assert words in message.text


def test_a_log_cannot_mention_anyone_and_a_rate_limit_loses_nothing(stage, repo):
    stage.slack.rate_limit_next("chat.postMessage")
    fail(repo.start_run(), failing_test(error="KeyError: <!channel>"), job="test <!here>")
    assert writes(stage) == ["create_issue"]
    [message] = stage.channels["ci"].threads
    markup, plain = (block["text"] for block in message.blocks)
    assert "<!" not in message.text + markup["text"]
    assert (plain["type"], "<!channel>" in plain["text"]) == ("plain_text", True)
