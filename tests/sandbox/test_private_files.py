"""What is lent from the checkout or the worker brings no settings or credentials along."""

import json
import os

import pytest

from sandbox.protocol import Mount, Options
from tests.sandbox.support import in_each_engine, output, write

SITE = "lib/python3.11/site-packages"
VENV = ("pip.conf", ".env", "notes.txt", ".secrets/key", "bin/activate", "bin/postactivate")
DEEP = ("src/tool/.git/config", f"{SITE}/tool/.env.local", f"{SITE}/tool/.pypirc")
NODE = (".npmrc", ".package-lock.json", ".modules.yaml", ".pnpm/lock.yaml", "tool/.env")
CONDA = (".condarc", "conda-meta/state", "etc/conda/activate.d/env_vars.sh", "pkgs/urls.txt")
CODE = f"{SITE}/tool/credentials/__init__.py"


def installation(folder, private, *others):
    return write(folder, dict.fromkeys(private, "canary") | dict.fromkeys([CODE, *others], "code"))


async def readable(workspace, folder="."):
    return await output(workspace, f"find {folder} -path ./.git -prune -o -type f -exec cat {{}} +")


@in_each_engine
async def test_a_checkouts_packages(make_sandbox, checkout):
    write(checkout, {"api/pyproject.toml": "", "web/package.json": "{}", ".gitignore": "venv"})
    venv = installation(checkout / "api/.venv", (*VENV, *DEEP, "share/real.conf"), "pyvenv.cfg")
    (venv / "uv.toml").symlink_to("share/real.conf")
    record = json.dumps({"url": "https://conda.test/t/canary/tool-1.0.tar.gz"})
    write(venv, {f"{SITE}/tool-1.0.dist-info/direct_url.json": record})
    installation(checkout / "venv", CONDA)
    installation(checkout / "node_modules", NODE)
    installation(checkout / "web/node_modules", NODE, "vite/index.js")
    async with make_sandbox(local=True).open(checkout) as workspace, workspace.fork() as fork:
        for each in (workspace, fork):
            everything = await readable(each)
            assert (everything.count("canary"), everything.count("code")) == (0, 6)
            assert await each.diff() == ""
        said = await output(workspace, ". api/.venv/bin/activate; echo ${PATH%%:*}; deactivate")
    assert said == f"{venv}/bin\n"


@in_each_engine
async def test_a_jobs_toolchain(make_sandbox, checkout, tmp_path):
    private = (*CONDA, "etc/npmrc", "pip.conf", "envs/a/pip.conf", "envs/a/conda-meta/history")
    home = installation(tmp_path / "toolchain", private)
    options = Options(mounts=(Mount(home, "/opt/toolchain"),))
    async with make_sandbox().open(checkout, options) as workspace:
        assert await readable(workspace, "/opt/toolchain") == "code"


@pytest.mark.parametrize("backend", ["bubblewrap"])
async def test_an_environment_on_path(make_sandbox, checkout, tmp_path, monkeypatch):
    venv = installation(tmp_path / "environment", VENV, "pyvenv.cfg")
    monkeypatch.setenv("PATH", str(venv / "bin"), prepend=os.pathsep)
    async with make_sandbox().open(checkout) as workspace:
        assert await readable(workspace, venv) == "codecode"
