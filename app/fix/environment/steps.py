"""Runs a script as a runner would run a step: with the job's variables, shell and servers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from shlex import quote

from app.domain.recipe import DEFERRED, Recipe, Script, ServiceContainer, output_variable
from sandbox.protocol import MB, FileError, Result, SandboxCommand, Workspace

WHEELS = ".job/wheels"
"""In the home folder: what pip installs from when it is offline."""

# Postgres keeps its data in the workspace's home, so each copy starts from what set-up left there.
KEEP_DATABASES = "[ ! -d ~/.job/postgres ] || cp -a ~/.job/postgres ~/.job/postgres.kept"
RESTORE_DATABASES = """\
rm -rf ~/.job/postgres
[ ! -d ~/.job/postgres.kept ] || mv ~/.job/postgres.kept ~/.job/postgres"""

_NOT_STARTED = 97
_STATE = "~/.job/state"
_EXPORTS = {"GITHUB_ENV": "env", "GITHUB_PATH": "path", "GITHUB_OUTPUT": "output"}
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_PRELUDE = """\
[ -d ~/.job/temp ] || mkdir -p ~/.job/temp ~/.job/wheels
# Set-up that asks for root goes on without it. What that leaves out is named in the recipe.
sudo() {
  while [[ $1 == -* || $1 == *=* ]]; do shift; done
  case $1 in apt* | add-apt*) apt ;; *) "$@" ;; esac
}
apt() { echo "Skipped: system packages cannot be installed here." >&2; }
apt-get() { apt; }
export -f sudo apt apt-get"""
# Java reaches the proxy through a variable that a job may set too.
_KEEP_PROXY_FOR_JAVA = """\
[ "$JAVA_TOOL_OPTIONS" = "$proxy_for_java" ] || JAVA_TOOL_OPTIONS+=" $proxy_for_java\""""
# A task runner's cache would answer for tests that never ran.
_ALWAYS = {
    "NX_SKIP_NX_CACHE": "true",
    "NX_DAEMON": "false",
    "NX_NO_CLOUD": "true",
    "TURBO_FORCE": "true",
}
_OFFLINE = {
    "CARGO_NET_OFFLINE": "true",
    "GOPROXY": "off",
    "npm_config_offline": "true",
    "PIP_NO_INDEX": "1",
    "UV_OFFLINE": "1",
}


@dataclass(frozen=True)
class StepRunner:
    recipe: Recipe
    seconds: float
    variables: Mapping[str, str]
    """These override the job's."""

    def command(
        self,
        workspace: Workspace,
        script: Script,
        *,
        online: bool = False,
        seconds: float | None = None,
    ) -> SandboxCommand:
        """The command for a step whose exports are dropped. `seconds` can only lower the limit."""
        text = self._text(workspace, script, dict.fromkeys(_EXPORTS, "/dev/null"), online=online)
        limit = min(seconds or self.seconds, self.seconds)
        return SandboxCommand(text, limit, script.directory, online=online)

    async def run(self, workspace: Workspace, script: Script, *, online: bool = False) -> Result:
        return await workspace.run(self.command(workspace, script, online=online))

    async def set_up(self, workspace: Workspace, script: Script) -> Result:
        """Runs online, and keeps what the script exports for every later step in the workspace."""
        exports = {name: f"{workspace.home}/.job/{file}" for name, file in _EXPORTS.items()}
        for path in exports.values():
            await workspace.write(path, b"")
        text = self._text(workspace, script, exports, online=True)
        command = SandboxCommand(text, self.seconds, script.directory, online=True)
        result = await workspace.run(command)
        env, paths, output = [await read_or_empty(workspace, path) for path in exports.values()]
        outputs = {output_variable(script.id, name): value for name, value in _pairs(output)}
        lines = [
            await read_or_empty(workspace, _STATE),
            *_exporting(dict(_pairs(env)) | outputs),
            *(f'PATH={quote(path)}:"$PATH"' for path in paths.splitlines() if path),
        ]
        await workspace.write(_STATE, "\n".join(lines).encode())
        return result

    def _text(
        self, workspace: Workspace, script: Script, exports: Mapping[str, str], *, online: bool
    ) -> str:
        job = {name: value for name, value in self.recipe.environment.items() if name != "PATH"}
        runner = {
            "GITHUB_WORKSPACE": workspace.root,
            "GITHUB_STEP_SUMMARY": "/dev/null",
            "RUNNER_TEMP": f"{workspace.home}/.job/temp",
            **exports,
        }
        offline = {**_OFFLINE, "PIP_FIND_LINKS": f"{workspace.home}/{WHEELS}"}
        overrides = {**_ALWAYS, **self.variables, **({} if online else offline)}
        lines = [
            _PRELUDE,
            "proxy_for_java=$JAVA_TOOL_OPTIONS",
            *_exporting(runner),
            *_exporting(job),
            f"[ ! -f {_STATE} ] || . {_STATE}",
            *_start_servers(self.recipe.services),
            *_exporting({**script.environment, **overrides}),
            *([_KEEP_PROXY_FOR_JAVA] if online else []),
            f"printf '%s\\n' {_word(script.run)} >~/.job/step",
            script.shell.replace("{0}", '"$HOME/.job/step"'),
        ]
        return "\n".join(lines).replace("\0", "")


async def run_internal(workspace: Workspace, script: str, stdin: str = "") -> Result:
    """Runs a short command of Autofix's own, with nothing of the job's."""
    return await workspace.run(
        SandboxCommand(script, 120, stdin=stdin.encode(errors="surrogateescape"))
    )


async def read_or_empty(workspace: Workspace, path: str, limit: int = 16 * MB) -> str:
    with suppress(FileError):
        return (await workspace.read(path, limit)).decode(errors="replace")
    return ""


def without_root(text: str, root: str) -> str:
    """Removes the workspace's and the step file's paths, which mean nothing to a reader."""
    text = re.sub(r"(?m)^/\S*/\.job/step: (line \d+: )?", "", text)
    prefix = rf"(?:file://|(?<![\w./-])|(?<=\dm)){re.escape(root)}"
    return re.sub(rf"{prefix}(?![\w-]|\.\w)", ".", re.sub(rf"{prefix}/(?=[\w.@])", "", text))


def _exporting(variables: Mapping[str, str]) -> list[str]:
    return [f"export {name}={_word(v)}" for name, v in variables.items() if _NAME.fullmatch(name)]


def _word(text: str) -> str:
    """Quotes the text as one shell word, in which only deferred variables are expanded."""
    pieces = enumerate(DEFERRED.split(text))
    return "".join(f'"${piece}"' if index % 2 else quote(piece) for index, piece in pieces)


def _pairs(text: str) -> Iterator[tuple[str, str]]:
    """`name=value` lines, and `name<<END` with the lines up to `END`."""
    lines = iter(text.splitlines())
    for line in lines:
        if block := re.fullmatch(r"([^=<]+)<<(.+)", line):
            yield block[1], "\n".join(takewhile(block[2].__ne__, lines))
        elif "=" in line:
            name, _, value = line.partition("=")
            yield name, value


def _start_servers(services: Sequence[ServiceContainer]) -> list[str]:
    """Shell lines that start the servers. One that fails ends the command, and shows its log."""
    starters = {"postgres": _postgres, "redis": _redis}
    lines = [
        f"( set -e\n{starters[service.name](service)}\n) </dev/null >~/.job/service.log 2>&1\n"
        f"[ $? = 0 ] || {{ cat ~/.job/service.log; echo The {service.name} server did not start.;"
        f" exit {_NOT_STARTED}; }}"
        for service in services
    ]
    if any(service.name == "postgres" for service in services):
        stop = 'for data in ~/.job/postgres/*; do pg_ctl stop -s -m fast -D "$data"; done'
        lines.append(f"trap {quote(stop + ' >/dev/null 2>&1')} EXIT")
    return lines


def _postgres(service: ServiceContainer) -> str:
    """Starts a server that accepts any password. pg_ctl would wait in steps of 100 ms."""
    user = service.environment.get("POSTGRES_USER") or "postgres"
    database = service.environment.get("POSTGRES_DB") or user
    client = f"-h 127.0.0.1 -p {service.port} -U {quote(user)}"
    return f"""\
data=~/.job/postgres/{service.port}
[ -d "$data" ] || {{ new=1; initdb -D "$data" -U {quote(user)} -A trust -E UTF8 --no-sync; }}
chmod 700 "$data"
rm -f "$data/postmaster.pid"
postgres -D "$data" -p {service.port} -k /tmp -F -c dynamic_shared_memory_type=mmap &
until grep -qs '^ready' "$data/postmaster.pid"; do kill -0 $!; sleep 0.02; done
[ -z "$new" ] || [ {quote(database)} = postgres ] || createdb {client} -- {quote(database)}"""


def _redis(service: ServiceContainer) -> str:
    password = service.environment.get("REDIS_PASSWORD", "")
    return f"""\
redis-server --port {service.port} --save '' --dir ~/.job --requirepass {quote(password)} &
until : 2>/dev/null </dev/tcp/127.0.0.1/{service.port}; do kill -0 $!; sleep 0.01; done"""
