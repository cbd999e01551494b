import pytest

from app.settings.operator import Settings, Variables
from app.wiring.sandbox import build_sandbox
from tests.sandbox.support import git, output, write

TOOLS = {
    ".cargo/bin/rustup": 'cat "$RUSTUP_HOME/settings.toml"',
    ".pyenv/shims/snake": 'cat "${0%/*}/../versions/3/name"',
    ".nvm/versions/node/v22/bin/knot": 'cat "${0%/*}/../lib/name"',
    ".local/share/uv/tools/lint/bin/lint": 'cat "$(dirname "$(readlink "$0")")/../lib/name"',
    "projects/private/bin/own": "echo own",
}
PARTS = {
    ".rustup/settings.toml": "rust\n",
    ".pyenv/libexec/pyenv": "",
    ".pyenv/versions/3/name": "python\n",
    ".nvm/versions/node/v22/include/node/node.h": "",
    ".nvm/versions/node/v22/lib/name": "node\n",
    ".local/share/uv/tools/lint/pyvenv.cfg": "",
    ".local/share/uv/tools/lint/lib/name": "lint\n",
}
SECRETS = [
    *(".cargo/credentials.toml", ".nvm/versions/node/v22/etc/npmrc", ".pyenv/data/redis.aof"),
    *(".local/share/keyrings/login", "projects/private/notes", ".netrc", ".pyenv/data/bin/key"),
]


@pytest.mark.parametrize("local", [True, False])
async def test_tools_on_path_work_and_what_lies_beside_them_is_hidden(
    checkout, tmp_path, monkeypatch, local
):
    scripts = {name: f"#!/bin/sh\n{script}\n" for name, script in TOOLS.items()}
    home = write(tmp_path / "home", scripts | PARTS | dict.fromkeys(SECRETS, "canary"))
    for name in TOOLS:
        (home / name).chmod(0o755)
    (home / ".local/bin").mkdir()
    (home / ".local/bin/lint").symlink_to(home / ".local/share/uv/tools/lint/bin/lint")
    folders = [".cargo/bin", ".pyenv/shims", ".nvm/versions/node/v22/bin", ".local/bin"]
    folders += ["projects/private/bin", ".pyenv/data/bin", ""]
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("RUSTUP_HOME", raising=False)
    monkeypatch.setenv("PATH", ":".join([*(str(home / name) for name in folders), "/usr/bin"]))
    sandbox = build_sandbox(Settings(), Variables(data_dir=home / ".pyenv/data"), local=local)
    checkout = checkout.rename(home / ".pyenv/data/checkout")
    async with sandbox.open(checkout) as workspace:
        said = await output(workspace, "rustup; snake; knot; lint; own")
        assert said.split() == ["rust", "python", "node", "lint", "own"]
        everything = await output(workspace, f"find {home} -type f -exec cat {{}} +")
        assert "rust" in everything
        assert "canary" not in everything
        await output(workspace, f"! touch {home}/.pyenv/shims/new")


async def test_a_virtual_environment_outside_the_checkout_works(sandbox, checkout):
    async with sandbox.open(checkout) as workspace:
        assert "pytest" in await output(workspace, "python -m pytest --version")


async def test_a_repository_cannot_link_its_way_to_the_host(sandbox, checkout, tmp_path):
    outside = write(tmp_path / "outside", {"pyvenv.cfg": "", "bin/python": "canary"})
    (outside / "bin/python").chmod(0o755)
    (checkout / ".venv").symlink_to(outside)
    write(checkout, {"venv/pyvenv.cfg": ""})
    (checkout / "venv/bin").symlink_to(outside / "bin")
    git(checkout, "add", "-f", ".venv", "venv")
    async with sandbox.open(checkout) as workspace:
        await output(workspace, f"test ! -e .venv/bin -a ! -e venv/bin/python -a ! -e {outside}")


async def test_an_activated_environment_in_the_checkout_works(sandbox, checkout, monkeypatch):
    write(checkout, {"build/env/pyvenv.cfg": "", "build/env/bin/tool": "echo found"})
    (checkout / "build/env/bin/tool").chmod(0o755)
    monkeypatch.setenv("PATH", str(checkout / "build/env/bin"), prepend=":")
    async with sandbox.open(checkout) as workspace:
        assert await output(workspace, "tool") == "found\n"
