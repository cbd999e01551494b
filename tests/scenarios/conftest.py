import pytest

from tests.scenarios.shop import FILES
from tests.stage import Stage


@pytest.fixture
def unstarted(tmp_path, request):
    """For tests that change the settings, or start the servers themselves."""
    with Stage(tmp_path, forks=not request.node.get_closest_marker("unforked")) as stage:
        yield stage
        print(stage.logs)  # pytest shows it when the test has failed
        stage.github.assert_finished()
        stage.model.assert_finished()
        stage.slack.assert_no_problems()
    assert '"level": "error"' not in stage.logs, stage.logs


@pytest.fixture
def stage(unstarted):
    unstarted.serve()
    return unstarted


@pytest.fixture
def repo(unstarted):
    people = {"bob": "write", "rita": "read"}
    return unstarted.github.create_repository("acme/shop", FILES, collaborators=people)
