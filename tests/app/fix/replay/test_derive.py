import gzip
import json
import os
from pathlib import Path
from textwrap import dedent, indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.domain.recipe import CiJob, CiStep, ServiceContainer, Toolchain, deferred
from app.fix.replay import derive_recipe
from app.settings.repository import RepositoryConfig
from tests.app.fix.environment.projects import write

WORKFLOW = ".github/workflows/ci.yml"
REAL_LOGS = Path(__file__).parents[5] / "shared/data/actions-logs/logs"


@pytest.fixture
def derive(tmp_path):
    def derive(job, files=None, *, failed=None, name="test", config=None, **facts):
        workflow = "on: push\njobs:\n  test:\n" + indent(dedent(job), "    ")
        write(tmp_path, {WORKFLOW: workflow, **(files or {})})
        steps = [CiStep(name=failed, conclusion="failure")] if failed else facts.pop("steps", [])
        ci = CiJob(workflow_path=WORKFLOW, name=name, event="push", steps=steps, **facts)
        return derive_recipe(tmp_path, ci, RepositoryConfig(**config or {}))

    return derive


def runs(recipe):
    return [script.run for script in recipe.scripts]


def logged(script, *, env=(), fails=False):
    lines = [f"##[group]Run {script}", script, "shell: /usr/bin/bash -e {0}"]
    lines += ["env:", *(f"  {line}" for line in env), "##[endgroup]"]
    lines += ["##[error]Process completed with exit code 1."] if fails else []
    return "".join(f"2026-01-01T00:00:00.0000000Z {line}\n" for line in lines)


MATRIX = """
    strategy:
      matrix:
        python: ["3.10", 3.12]
        db: [{name: lite}, {name: pg}]
        exclude: [{python: "3.10", db: {name: pg}}]
        include: [{python: 3.12, extra: --slow}, {python: pypy3.9}]
    steps:
      - uses: actions/setup-python@v5
        with: {python-version: "${{ matrix.python }}"}
      - run: pip install psycopg
        if: matrix.db.name == 'pg'
      - run: pytest ${{ matrix.extra }}
"""


@pytest.mark.parametrize(
    ("name", "version", "scripts"),
    [
        ("test (3.10, lite)", "3.10", ["pytest"]),
        ("test (3.12, pg)", "3.12", ["pip install psycopg", "pytest --slow"]),
        ("test (3.12, lite, --slow)", "3.12", ["pytest --slow"]),
        ("test (pypy3.9)", "3.9", ["pytest"]),
    ],
)
def test_the_jobs_name_picks_the_matrix_values(derive, name, version, scripts):
    recipe = derive(MATRIX, name=name)
    assert (recipe.toolchains[0].version, runs(recipe)) == (version, scripts)
    assert recipe.not_replayed == []


@pytest.mark.parametrize(
    ("given", "output", "version"),
    [
        ("node-version: lts/*", "node: v22.9.0", "22"),
        ("node-version: 20.11.1", "node: v20.11.1", "20.11.1"),
        ("node-version-file: package.json", "", ">=18"),
    ],
)
def test_the_log_settles_a_version_that_floats(derive, given, output, version):
    job = f"steps: [{{uses: actions/setup-node@v4, with: {{{given}}}}}, run: npm test]"
    log = f"##[group]Run actions/setup-node@v4\n##[endgroup]\n{output}\n"
    files = {"package.json": '{"engines": {"node": ">=18"}}'}
    assert derive(job, files, log=log).toolchains == [Toolchain(name="node", version=version)]


def test_the_log_shows_a_python_that_uv_downloaded(derive):
    job = "steps: [uses: astral-sh/setup-uv@v7, run: uvx nox]"
    assert derive(job, log="Using CPython 3.13.2\n").toolchains[0].version == "3.13"


def test_a_go_modules_toolchain_comes_before_its_oldest_version(derive):
    job = "steps: [{uses: actions/setup-go@v6, with: {go-version-file: go.mod}}, run: go test]"
    recipe = derive(job, {"go.mod": "module a\n\ngo 1.21\n\ntoolchain go1.23.4\n"})
    assert recipe.toolchains == [Toolchain(name="go", version="1.23")]


def test_variables_folders_and_shells(derive):
    recipe = derive("""
        env: {APP: web, DEBUG: on, KEY: "${{ secrets.STRIPE }}"}
        defaults: {run: {working-directory: "apps/${{ env.APP }}", shell: bash}}
        steps:
          - id: find
            run: echo "PORT=1" >> $GITHUB_ENV
            working-directory: ${{ github.workspace }}
          - run: make test ${{ env.PORT }} ${{ steps.find.outputs.tag }}
            env: {WHERE: "${{ runner.temp }}/x"}
    """)
    assert (recipe.environment["APP"], recipe.environment["DEBUG"]) == ("web", "on")
    assert [script.directory for script in recipe.scripts] == [".", "apps/web"]
    assert recipe.check.run == f"make test {deferred('PORT')} {deferred('STEP_find_tag')}"
    assert recipe.check.environment == {"WHERE": deferred("RUNNER_TEMP") + "/x"}
    assert "pipefail" in recipe.check.shell
    assert recipe.not_replayed == ["STRIPE had no value in the replay."]


def test_set_up_is_what_came_before_less_checks_that_passed(derive):
    job = """
        steps:
          - {uses: actions/cache@v4, id: cache}
          - {run: npm ci, if: "steps.cache.outputs.cache-hit != 'true'"}
          - run: npx eslint .
          - run: npm run build
          - {name: Unit, run: npm test}
          - {name: Browser, run: npm run e2e}
    """
    steps = [
        CiStep(name="Run npm ci", conclusion="skipped"),
        CiStep(name="Unit", conclusion="failure"),
    ]
    assert runs(derive(job, steps=steps)) == ["npm ci", "npm run build", "npm test"]


def test_the_log_fills_in_what_only_github_knew(derive):
    job = """
        strategy: {matrix: "${{ fromJSON(needs.plan.outputs.matrix) }}"}
        env: {REGION: "${{ vars.REGION }}"}
        steps:
          - {run: ./seed, if: vars.SEED}
          - {run: ./migrate, if: vars.MIGRATE}
          - run: ./check ${{ matrix.path }}
    """
    log = logged("./migrate", env=["REGION: eu"])
    log += logged("./check /home/runner/work/app/app/api", env=["REGION: eu"], fails=True)
    recipe = derive(job, name="test (api)", log=log)
    assert runs(recipe) == ["./migrate", f"./check {deferred('GITHUB_WORKSPACE')}/api"]
    assert (recipe.check.environment, recipe.not_replayed) == ({"REGION": "eu"}, [])


def test_composite_actions_and_reusable_workflows(derive):
    files = {
        ".github/workflows/called.yml": """
            on: {workflow_call: {inputs: {node: {default: "18"}, suite: {default: unit}}}}
            jobs:
              inner:
                steps:
                  - {uses: ./.github/setup, id: setup, with: {node: "${{ inputs.node }}"}}
                  - run: npm test -- ${{ inputs.suite }} ${{ steps.setup.outputs.manager }}
        """,
        ".github/setup/action.yaml": """
            inputs: {node: {}, flags: {default: --frozen-lockfile}}
            outputs: {manager: {value: pnpm}}
            runs:
              using: composite
              steps:
                - uses: pnpm/action-setup@v4
                - {uses: actions/setup-node@v4, with: {node-version: "${{ inputs.node }}.x"}}
                - {run: "pnpm install ${{ inputs.flags }}", shell: bash}
        """,
        "package.json": '{"packageManager": "pnpm@9.1.0+sha512.abc"}',
    }
    recipe = derive(
        "uses: ./.github/workflows/called.yml\nwith: {node: 22}", files, name="test / inner"
    )
    assert recipe.toolchains == [Toolchain(name="node", version="22")]
    assert runs(recipe) == [
        'npm install --global --force "pnpm@9.1.0"',
        "pnpm install --frozen-lockfile",
        "npm test -- unit pnpm",
    ]


def test_another_repositorys_workflow_comes_from_the_log(derive):
    log = logged("npm ci") + logged("npm test", env=["TZ: UTC", "KEY: ***"], fails=True)
    recipe = derive("uses: org/ci/.github/workflows/node.yml@v1", name="test / node", log=log)
    assert (runs(recipe), recipe.check.environment) == (["npm ci", "npm test"], {"TZ": "UTC"})
    assert "the steps come from the log" in recipe.not_replayed[0]


def test_an_action_that_wraps_a_tool_can_be_the_check(derive):
    job = "steps: [{uses: astral-sh/ruff-action@v3, with: {args: format --check}}]"
    files = {"pyproject.toml": '[dependency-groups]\ndev = ["ruff==0.6.9"]'}
    recipe = derive(job, files, failed="Run astral-sh/ruff-action@v3")
    assert runs(recipe) == ['pip install "ruff==0.6.9.*"', "ruff format --check ."]


@pytest.mark.parametrize(
    ("manager", "steps", "scripts"),
    [
        (
            "pnpm@9.1.0",
            "[run: corepack enable && pnpm i]",
            ["npm install --global pnpm@9.1.0", "true && pnpm i"],
        ),
        (
            "yarn@4.5.0",
            "[run: corepack yarn test]",
            ["npm install --global @yarnpkg/cli-dist@4.5.0", "yarn test"],
        ),
        (
            "",
            "[run: corepack prepare pnpm@8 --activate, run: pnpm test]",
            ["npm install --global --force pnpm@8", "pnpm test"],
        ),
        (
            "",
            "[{uses: pnpm/setup@v1, with: {version: 11, install: false}}, run: pnpm test]",
            ['npm install --global --force "pnpm@11"', "pnpm test"],
        ),
    ],
)
def test_npm_installs_the_other_package_managers(derive, manager, steps, scripts):
    files = {"package.json": json.dumps({"packageManager": manager})}
    assert runs(derive(f"steps: {steps}", files)) == scripts


def test_a_tools_own_python_is_not_the_jobs(derive):
    recipe = derive("""
        steps:
          - run: uv python install --python-preference only-managed 3.12
          - run: uv tool install --python 3.14 tox
          - run: tox
    """)
    assert (recipe.toolchains[0].version, runs(recipe)[-2]) == ("3.12", "uv tool install tox")


def test_only_a_built_package_replaces_another_jobs_artifact(derive):
    job = "steps: [{uses: actions/download-artifact@v4, with: {name: %s, path: dist}}, run: tox]"
    assert 'uv build --out-dir "dist"' in runs(derive(job % "Packages"))
    assert "download-artifact" in derive(job % "Reports").not_replayed[0]


@pytest.mark.parametrize(
    "run",
    [
        "npm publish --access public",
        "TOKEN=x python -m twine upload dist/*",
        "make all",
        "npm run ship",
        "./scripts/go.sh",
        "npx vercel --prod",
        "uv run mkdocs gh-deploy",
        "git commit -am x && git push",
        "bash ci/deploy-prod.sh",
    ],
)
@pytest.mark.parametrize("failed", ["Last", "Risky"])
def test_what_publishes_is_never_replayed(derive, run, failed):
    files = {
        "Makefile": "all: upload\nupload:\n\t@cargo publish\n",
        "package.json": '{"scripts": {"ship": "tsc", "postship": "wrangler deploy"}}',
        "scripts/go.sh": "if kubectl apply -f .; then echo done; fi",
    }
    job = f"steps:\n- name: Risky\n  run: {run}\n- {{name: Last, run: pytest}}"
    recipe = derive(job, files, failed=failed)
    assert run not in runs(recipe)
    assert 'The step "Risky" was not replayed: it deploys or publishes.' in recipe.not_replayed


def test_what_is_left_out_is_named(derive):
    job = """
        services: {db: {image: "mysql:8"}}
        steps:
          - uses: browser-actions/setup-chrome@v1
          - run: sudo apt-get install -y libxml2-dev
          - {name: Up, run: docker compose up -d}
          - run: pytest
    """
    notes = " ".join(derive(job, labels=["windows-latest"]).not_replayed)
    assert all(
        word in notes for word in ("mysql:8", "setup-chrome", "libxml2", "Docker", "windows")
    )


def test_service_containers_move_to_loopback(derive):
    recipe = derive("""
        container: node:20-bookworm
        services:
          db: {image: "postgres:16.2-alpine", env: {POSTGRES_DB: app}}
          redis: redis
        env: {DATABASE_URL: "postgres://db:db@db:5432/db", REDIS_HOST: redis, KIND: redis}
        steps: [run: npm test]
    """)
    assert recipe.services == [
        ServiceContainer(
            name="postgres", port=5432, version="16", environment={"POSTGRES_DB": "app"}
        ),
        ServiceContainer(name="redis", port=6379),
    ]
    variables = [recipe.environment[name] for name in ("DATABASE_URL", "REDIS_HOST", "KIND")]
    assert variables == ["postgres://db:db@localhost:5432/db", "localhost", "redis"]
    assert recipe.toolchains == [Toolchain(name="node", version="20")]


def test_history_submodules_and_the_merge_base(derive):
    job = """
        steps:
          - {uses: actions/checkout@v4, with: {submodules: recursive, path: app}}
          - {run: npx nx affected -t test, working-directory: app/web}
    """
    recipe = derive(job, base_branch="main")
    assert (recipe.needs_submodules, recipe.needs_history, recipe.needs_base) == (True, True, True)
    assert (recipe.environment["NX_BASE"], recipe.check.directory) == ("origin/main", "web")


def test_the_configuration_overrides_steps_and_keeps_the_toolchain(derive):
    job = """
        steps:
          - {uses: actions/setup-python@v5, with: {python-version: "3.9"}}
          - uses: some/thing@v1
          - run: docker run tests
    """
    recipe = derive(job, config={"setup": "uv sync", "test": "uv run pytest"})
    assert runs(recipe) == ["pip install uv", "uv sync", "uv run pytest"]
    assert (recipe.toolchains[0].version, recipe.not_replayed) == ("3.9", [])


def test_a_failed_install_is_the_check_whatever_is_configured(derive):
    config = {"setup": "npm ci", "test": "npm test"}
    recipe = derive("steps: [run: npm ci, run: npm test]", failed="Run npm ci", config=config)
    assert runs(recipe) == ["npm ci"]


def test_a_failed_step_with_nothing_to_run_is_named(derive):
    recipe = derive("steps: [{name: Cache, uses: actions/cache@v4}, run: pytest]", failed="Cache")
    assert recipe.check is None
    assert recipe.not_replayed == ['The step "Cache" is not among those that can be replayed.']


def test_the_tabs_and_line_ends_that_github_allows_change_nothing(derive):
    text = "\ufeffjobs:\t\n\t\n\t# one\n  test:\n    steps:\n      - run:\tpytest\t# all\n"
    recipe = derive("", {WORKFLOW: text.replace("\n", "\r\n")})
    assert (runs(recipe), recipe.not_replayed) == (["pytest"], [])


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("jobs: [", "not valid YAML"),
        ("\0", "not valid YAML"),
        ("jobs: {test: {steps: 3}}", "unexpected shape at jobs.test.steps"),
        ("", "unexpected shape"),
        ("jobs: {test: {uses: ./.github/workflows/ci.yml}}", "does not hold the steps"),
        (BOMB, "too large or too deeply nested"),
        ("a: &a [*a]", "too large or too deeply nested"),
        ("- " * 200_000, "too large or too deeply nested"),
        ("#" * 600_000, "larger than 512 KB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_strange_workflow_is_named_and_the_files_are_used(derive, text, cause):
    recipe = derive("", {WORKFLOW: text, "go.mod": "go 1.22.1\n"})
    assert cause in recipe.not_replayed[0]
    assert (recipe.check.run, recipe.toolchains[0].version) == ("go test ./...", ">=1.22")


def test_an_action_that_uses_itself_ends(derive):
    action = "runs: {using: composite, steps: [uses: ./a, uses: ./a, uses: ./a]}"
    assert "./a" in derive("steps: [uses: ./a]", {"a/action.yml": action}).not_replayed[0]


def test_nothing_outside_the_checkout_is_read(tmp_path):
    write(tmp_path, {"outside": "77.7", "project/package.json": "{}"})
    (tmp_path / "project/.nvmrc").symlink_to(tmp_path / "outside")
    os.mkfifo(tmp_path / "project/.node-version")
    recipe = derive_recipe(tmp_path / "project", None, RepositoryConfig())
    assert recipe.toolchains == [Toolchain(name="node")]


@pytest.mark.parametrize(
    ("files", "command", "scripts"),
    [
        (
            {"pyproject.toml": "[project.optional-dependencies]\ntest = ['x']\ndocs = ['y']"},
            None,
            ["pip install pytest -e '.[test]'", "python -m pytest"],
        ),
        (
            {"package.json": '{"scripts": {"test": "jest"}}', "yarn.lock": ""},
            "yarn lint",
            ["npm install --global yarn", "yarn install", "yarn lint"],
        ),
        ({"package.json": "{}", "package-lock.json": "{}"}, "npm ci", ["npm ci"]),
        ({"package.json": "{}"}, "vercel deploy", ["npm install"]),
        ({}, None, []),
    ],
)
def test_without_a_workflow_the_projects_files_decide(tmp_path, files, command, scripts):
    assert runs(derive_recipe(write(tmp_path, files), None, RepositoryConfig(), command)) == scripts


@pytest.mark.skipif(not REAL_LOGS.is_dir(), reason="needs the shared logs")
def test_every_real_log_gives_a_check_or_says_why_not(derive):
    for path in sorted(REAL_LOGS.iterdir()):
        recipe = derive("", name="other", log=gzip.decompress(path.read_bytes()).decode())
        assert recipe.check or any("The step" in note for note in recipe.not_replayed), path


KEYS = "steps run uses with env if id name shell strategy matrix include services container image"
TEXTS = ["", 'npx ""', "cd \0", "./", "actions/setup-go@v5", "redis", "${{ matrix.run }}", "\ud800"]


def blocks(values):
    return st.dictionaries(st.sampled_from(KEYS.split()), values, max_size=3)


VALUES = st.recursive(
    st.sampled_from([*TEXTS, None, True, 3.1, "${{ fromJSON(needs.a) }}", "${{ matrix }}"]),
    lambda inner: st.lists(inner, max_size=2) | blocks(inner),
    max_leaves=6,
)


@settings(max_examples=100)
@given(
    matrix=VALUES, steps=st.lists(blocks(st.sampled_from(TEXTS)), max_size=3), rest=blocks(VALUES)
)
def test_no_workflow_raises(tmp_path_factory, matrix, steps, rest):
    job = {"name": "${{ 't' }}", "strategy": {"matrix": {"run": [matrix]}}, "steps": steps} | rest
    checkout = write(tmp_path_factory.mktemp("any"), {WORKFLOW: json.dumps({"jobs": {"t": job}})})
    ci = CiJob(workflow_path=WORKFLOW, name="t", event="push")
    recipe = derive_recipe(checkout, ci, RepositoryConfig())
    assert recipe.check or recipe.not_replayed
    assert recipe.model_dump_json()
