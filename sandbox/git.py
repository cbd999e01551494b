"""Runs git with no hooks, helpers, prompts or settings of the user's or the system's.

The repository's own configuration still counts, so never point this at one that a sandbox wrote.
"""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from sandbox.host import call

APPLY_VERBATIM = (f"--git-dir={os.devnull}", "apply", "--whitespace=nowarn")
"""Arguments that apply a workspace's patch to the current folder, byte for byte.

In a repository git would first convert the files by `.gitattributes`, and below its top skip them.
"""

_CONFIG = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "credential.helper": "",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "init.defaultBranch": "main",
    "protocol.ext.allow": "never",
    "safe.directory": "*",
    "user.name": "Autofix",
    "user.email": "autofix@localhost",
}
_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_DEFAULT_REF_FORMAT": "files",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TEMPLATE_DIR": "",
    "GIT_TERMINAL_PROMPT": "0",
}
_NETWORK_VARIABLES = {
    "GIT_SSL_CAINFO",
    "GIT_SSL_CAPATH",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
}


class GitError(Exception):
    """Git failed. The message is its own."""


async def git(
    directory: Path,
    *arguments: str | Path,
    stdin: bytes = b"",
    config: Mapping[str, str] | None = None,
    environment: Mapping[str, str] | None = None,
    accept: Collection[int] = (0,),
) -> bytes:
    """Runs git and returns its output. `config` goes in the environment, so may hold a token."""
    settings = {**_CONFIG, **(config or {})}
    variables = {
        key: value for key, value in os.environ.items() if key.upper() in _NETWORK_VARIABLES
    }
    variables |= {**_ENVIRONMENT, **(environment or {}), "GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings.items()):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    result = await call("git", *arguments, stdin=stdin, cwd=directory, environment=variables)
    if result.exit not in accept:
        raise GitError(result.stderr or f"git {arguments[0]} exited with {result.exit}")
    return result.stdout


def split_paths(stdout: bytes) -> list[str]:
    """Reads what git prints under -z."""
    return [os.fsdecode(path) for path in stdout.split(b"\0") if path]


def join_paths(paths: Collection[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def quote(path: str) -> str:
    """Quotes a path as git does, so that it cannot be mistaken for anything else."""
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'
