import pytest

from app.fix.environment.plan import make_plan
from tests.app.fix.environment.projects import recipe, write

BUILDS_ON_INSTALL = '{"scripts": {"prepare": "tsc"}}'
ONLY_ON_PUBLISH = '{"scripts": {"prepublish": "not-in-publish || npm run a", "a": "echo"}}'


@pytest.mark.parametrize(
    ("setup", "files", "follows_sources"),
    [
        ("python -m pip install -U pip\npip install -e '.[test]'", {}, False),
        ("pip install .[test]", {}, True),
        ("pip install -r dev.txt", {"dev.txt": "pytest>=8  # see ./docs\n-e .\n"}, False),
        ("pip install -r dev.txt", {"dev.txt": "pytest\n.[cli]\n"}, True),
        ("pip install -e .", {"setup.py": "setup(ext_modules=[])"}, True),
        ("uv sync --locked", {}, False),
        ("uv sync --no-editable", {}, True),
        ("uv pip install .", {}, True),
        ("uv pip install -p .venv -e .", {}, False),
        ("make install", {"Makefile": "install: tools\n\t@poetry install\n"}, True),
        ("make install", {"Makefile": "install:\n\t@poetry install\n"}, False),
        ("npm ci", {"package.json": '{"scripts": {"prepare": "husky"}}'}, False),
        ("npm ci", {"package.json": BUILDS_ON_INSTALL}, True),
        ("pnpm install", {"packages/a/package.json": BUILDS_ON_INSTALL}, True),
        ("npm ci", {"package.json": ONLY_ON_PUBLISH}, False),
        ("npm ci", {"package.json": '{"scripts": {"prepare": "npm run a", "a": "tsc"}}'}, True),
        ("npm ci --ignore-scripts", {"package.json": BUILDS_ON_INSTALL}, False),
        ("npm ci && npm run build", {"package.json": '{"scripts": {"build": "tsc"}}'}, True),
        ("(cd a && npm ci)", {}, False),
        ("for try in 1 2; do npm ci && break || sleep 5; done", {}, False),
        ("npm --prefix a ci", {}, False),
        ("npm ci --prefix a", {"a/package.json": BUILDS_ON_INSTALL}, True),
        ('npm ci; echo "dir=$(pnpm store path)" >> $GITHUB_OUTPUT', {}, False),
        ("yarn build", {}, True),
        ("echo $(./generate) > version.py", {}, True),
    ],
)
def test_which_set_up_depends_on_the_sources(tmp_path, setup, files, follows_sources):
    assert make_plan(write(tmp_path, files), recipe(setup)).follows_sources is follows_sources


@pytest.mark.parametrize(
    ("setup", "check", "files", "warms"),
    [
        ("", "pytest", {}, False),
        ("", "go test ./...", {"go.mod": "module a\n"}, False),
        ("", "make test", {"go.mod": "require b v1\n", "Makefile": "test:\n\tgo test\n"}, True),
        ("", "go test ./...", {"go.mod": "require b v1\n", "vendor/modules.txt": ""}, False),
        ("", "cargo test", {"Cargo.toml": "[package]\n[dependencies]\n"}, False),
        ("", "cargo test", {"Cargo.toml": "[dependencies]\nserde = '1'\n"}, True),
        ("", "npx prettier --check .", {}, True),
        ("npm ci", "npx tsc", {"package.json": '{"devDependencies": {"typescript": "5"}}'}, False),
        ("", "uv run pytest", {}, True),
        ("uv sync", "uv run --frozen pytest", {}, False),
        ("uv sync", "uv run --with httpx pytest", {}, True),
        ("uv sync", "uv run pre-commit run -a", {}, True),
    ],
)
def test_only_a_check_that_fetches_is_warmed(tmp_path, setup, check, files, warms):
    plan = make_plan(write(tmp_path, files), recipe(setup, check=check))
    assert (plan.warming is not None) is warms


@pytest.mark.parametrize(
    ("setup", "check", "borrows"),
    [
        ("", "uv run pytest", True),
        ("", "cd tests && uv run --frozen -m pytest", True),
        ("", "uv run --locked pytest", False),
        ("", "uv run --extra cli pytest", False),
        ("pip install httpx", "uv run pytest", False),
    ],
)
def test_uv_uses_a_checkouts_own_venv_or_else_builds_one(tmp_path, setup, check, borrows):
    plan = make_plan(write(tmp_path, {".venv/pyvenv.cfg": ""}), recipe(setup, check=check))
    assert (plan.borrows, "UV_NO_SYNC" in plan.variables, not plan.warming) == (borrows,) * 3


@pytest.mark.parametrize(
    ("check", "shortcut"),
    [
        (
            "uv run --with a python -m pytest -x",
            "uv run --with a python -m pytest -x --collect-only",
        ),
        ("make test", None),
        ("go test -race ./...", "go test -exec=true -race ./..."),
        ("cargo test --all", "cargo test --no-run --all"),
        ("UV_PYTHON=3.9 uv run pytest", None),
        ("uv run pytest && uvx ruff check", None),
        ("uv run tox", None),
    ],
)
def test_a_plain_check_is_warmed_without_running_its_tests(tmp_path, check, shortcut):
    files = {"go.mod": "require b v1\n", "Makefile": "test:\n\tgo generate\n\tgo test\n"}
    plan = make_plan(write(tmp_path, files), recipe(check=check))
    assert plan.warming
    assert (plan.shortcut and plan.shortcut.run) == shortcut


@pytest.mark.parametrize(
    ("check", "compiling"),
    [
        ("go test", [("go test -exec=true", ".")]),
        ("cd api; go test -race ./... >log 2>&1", [("go test -exec=true -race ./...", "api")]),
        ("cargo test --all -- --nocapture", [("cargo test --no-run --all -- --nocapture", ".")]),
        ("cargo check --locked && cargo test", []),
        ("cargo testify && go vet", []),
        ("go install example.com/tool@v1 && go test", []),
    ],
)
def test_tests_are_compiled_beforehand_unless_the_check_is_warmed(tmp_path, check, compiling):
    write(tmp_path, {"api/go.mod": "module a\n", "Cargo.toml": "[package]\n"})
    plan = make_plan(tmp_path, recipe(check=check))
    assert [(script.run, script.directory) for script in plan.compiling] == compiling
