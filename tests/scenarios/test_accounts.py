from inline_snapshot import snapshot

from tests.scenarios.shop import FILES, REACTION, fix_discount, fix_status, red_pull, writes


def test_another_accounts_repository_gets_triage_but_spends_nothing(stage):
    pull = red_pull(stage, stage.github.create_repository("stranger/shop", FILES))
    pull.comment("/autofix")
    assert writes(stage) == [REACTION]
    assert fix_status(pull) == snapshot(
        "**Autofix could not finish.** This Autofix makes no fixes for stranger. Its operator can add it under `accounts`. Fix that, then ask again."
    )
    assert stage.model.requests == []
    assert "git_fetch" not in {call.operation for call in stage.github.calls}


def test_the_operator_can_allow_it(unstarted):
    stage = unstarted
    stage.settings["accounts"] = "Partner"
    stage.serve()
    pull = red_pull(stage, stage.github.create_repository("partner/shop", FILES))
    stage.model.add(*fix_discount())
    pull.comment("/autofix")
    assert "create_pull" in writes(stage)
