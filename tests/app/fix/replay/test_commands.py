import json

import pytest

from app.fix.replay import derive_recipe
from app.settings.repository import RepositoryConfig
from tests.app.fix.environment.projects import write

FILES = {
    "Makefile": "NPM = npm\nall: ship\nship:\n\t@$(NPM) publish\ncheck:\n\techo $$HOME; pytest\n",
    "web/package.json": json.dumps({"scripts": {"ship": "(npm publish)"}}),
    "ci/run": "#!/bin/sh\r\nnpm \\\r\n  publish\r\n",
    **{f"ci/{number}.sh": f"ci/{number + 1}.sh" for number in range(50)},
}


@pytest.fixture(scope="module")
def derive(tmp_path_factory):
    checkout = write(tmp_path_factory.mktemp("project"), FILES)
    return lambda script: derive_recipe(checkout, None, RepositoryConfig(), script)


@pytest.mark.parametrize(
    "script",
    [
        "(npm publish)",
        "(twine upload dist/*)",
        "url=$(vercel --prod)",
        "echo `date` `npm publish`",
        'echo "Published $(npm publish)"',
        "case $REF in v*) npm publish;; esac",
        "ship() { npm publish; }; ship",
        'retry() { "$@" || "$@"; }; retry npm publish',
        "sudo -u ci timeout 5m env -i npm publish",
        "ls dist/* | xargs -n 1 twine upload",
        "find . -name '*.gem' -exec gem push {} \\;",
        "bash -c 'npm test && npm publish'",
        "uv run bash -c 'twine upload dist/*'",
        "echo 'npm publish' | sh",
        "cat <<EOF\nAt $(npm publish)\nEOF",
        "npm pub\\\nlish",
        "'npm' publish",
        "CMD='npm publish'; $CMD",
        "git -C site push",
        "npx wrangler@3 deploy",
        "./gradlew :lib:publishToSonatype",
        "rsync -a site/ www@example.org:/srv",
        "npm publish --dry-run=false",
        "${{ matrix.manager }} publish",
        "(npm publish --tag ${{ inputs.tag || 'next' }})",
        "make",
        "make ship",
        "npm --prefix web run ship",
        "sh ci/run",
        "if true; then (npm publish",
        "echo 'unclosed\n(npm publish)",
        "subprocess.run(['npm', 'publish'])",
        "true\n" * 1100 + "npm publish",
        "( " * 2000 + "npm publish" + " )" * 2000,
        "#" * 200_000 + "\n(npm publish)",
    ],
    ids=lambda script: script[:40],
)
def test_publishing_is_seen_wherever_it_stands(derive, script):
    recipe = derive(script)
    assert recipe.check is None
    assert recipe.not_replayed[0].endswith("it deploys or publishes.")


@pytest.mark.parametrize("script", ["ci/0.sh", "eval " * 10 + "npm publish"])
def test_what_cannot_be_read_to_its_end_is_not_replayed(derive, script):
    assert "too deeply nested" in derive(script).not_replayed[0]


@pytest.mark.parametrize(
    "script",
    [
        "cat > notes.md <<EOF\nkubectl apply -f .\nEOF\npytest",
        "python - <<'EOF'\naws = 1\nEOF",
        "pytest # then: true; npm publish\nmake check",
        'echo "Next:\nnpm publish\n" && pytest',
        "echo Next\\; npm publish",
        "npm test -- --grep 'can publish'",
        "uv run pytest -k publish",
        "case $1 in\n  deploy) exit 1;;\n  aws|az) pytest;;\nesac",
        "command -v kubectl || pytest",
        "pip install \\\r\n  aws \\\r\n  pytest",
        "npm publish --dry-run",
        "if true; then pytest",
    ],
)
def test_a_mention_of_publishing_is_replayed(derive, script):
    assert derive(script).check.run == script


@pytest.mark.parametrize(
    ("script", "replayed"),
    [
        ('python -m pip install --user "a>1" >log', 'python -m pip install "a>1" >log'),
        ("(corepack enable) && echo 'corepack enable'", "(true) && echo 'corepack enable'"),
        ("pip install a && id --user", "pip install a && id --user"),
        ("bash -c 'cargo +beta test'", "bash -c 'cargo test'"),
        ("curl -L https://astral.sh/uv/install.sh | sh && uv sync", "pip install uv && uv sync"),
    ],
)
def test_only_commands_are_adapted_to_the_sandbox(derive, script, replayed):
    assert derive(script).check.run == replayed
