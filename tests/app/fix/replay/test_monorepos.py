"""Workflows replayed from end to end, with the real task runners."""

import json
import subprocess

import pytest

from app.domain.recipe import CiJob
from app.fix.replay import derive_recipe
from app.settings.repository import RepositoryConfig
from tests.app.fix.environment.projects import check, edit, prepare, repository, write

WORKFLOW = """
    jobs:
      test:
        steps:
          - {{uses: actions/checkout@v4, with: {{fetch-depth: 0}}}}
          - uses: actions/setup-node@v4
          - uses: nrwl/nx-set-shas@v4
          - run: npm install
          - run: {}
"""
BROKEN, FIXED = "process.exit(1)\n", "require('fs').appendFileSync('/tmp/ran', 'api ')\n"


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("runner", "command", "settings"),
    [
        ("turbo", "npx turbo run test --affected", {"tasks": {"test": {}}}),
        ("nx", "npx nx affected -t test", {"targetDefaults": {"test": {"cache": True}}}),
    ],
)
async def test_what_is_affected_runs_and_never_from_a_cache(
    sandbox, tmp_path, runner, command, settings
):
    root = {"name": "root", "workspaces": ["packages/*"], "packageManager": "npm@10.0.0"}
    files = {
        ".github/workflows/ci.yml": WORKFLOW.format(command),
        ".gitignore": "node_modules\n.turbo\n.nx\n",
        "package.json": json.dumps(root | {"devDependencies": {runner: "*"}}),
        f"{runner}.json": json.dumps(settings),
    }
    for name in ("api", "web"):
        files[f"packages/{name}/package.json"] = json.dumps(
            {"name": name, "scripts": {"test": "node test.js"}}
        )
        files[f"packages/{name}/test.js"] = FIXED.replace("api", "untouched")
    checkout = repository(tmp_path / "project", files)
    commit = "git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a"
    start = (
        f"npm install --package-lock-only && {commit} && git update-ref refs/remotes/origin/main @"
    )
    subprocess.run(start, shell=True, cwd=checkout, check=True)  # noqa: ASYNC221
    write(checkout, {"packages/api/test.js": BROKEN})
    subprocess.run(commit, shell=True, cwd=checkout, check=True)  # noqa: ASYNC221
    job = CiJob(
        workflow_path=".github/workflows/ci.yml",
        name="test",
        event="pull_request",
        base_branch="main",
    )
    recipe = derive_recipe(checkout, job, RepositoryConfig())
    async with prepare(sandbox, checkout, recipe) as environment:
        assert (await check(environment)).exit != 0
        async with environment.copy(edit("packages/api/test.js", BROKEN, FIXED)) as copy:
            exits = [(await environment.run(copy, recipe.check)).exit for _ in range(2)]
            assert (exits, await copy.read("/tmp/ran")) == ([0, 0], b"api api ")
