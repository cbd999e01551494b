import pytest

from app.errors import RefusedError
from app.investigate.github import GitHubSource

SOURCE = GitHubSource(["acme/*"], find=None)


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "runs",
        "rerun acme/shop 1",
        "runs other/shop",
        "runs acme/..",
        "runs acme/shop/../../other/shop",
        "runs acme/shop --branch main",
        "run acme/shop 1/../../secrets",
        "log acme/shop",
        "file acme/shop ../../../other/shop/contents/x",
        "file acme/shop a/../../x",
        "file acme/shop deploy/.env",
        "file acme/shop .env/",
        "file acme/shop x main?a=1",
        "diff acme/shop main/../../x",
        "diff acme/shop ../x...main",
        "diff acme/shop main...../../x",
    ],
)
def test_refused_before_any_request(arguments):
    with pytest.raises(RefusedError):
        SOURCE.check(arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        "github runs ACME/shop.js release/1.2",
        "file acme/.github 'docs/a b.md' v1.0 20",
        "diff acme/shop #12 src/",
        "diff acme/shop v1.0...feature/x",
        "deployments acme/shop 'UAT west'",
    ],
)
def test_usual_spellings_pass(arguments):
    assert SOURCE.check(arguments).shown.startswith("github ")
