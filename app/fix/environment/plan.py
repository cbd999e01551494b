"""Sorts set-up into what depends on the dependency files alone and what reads the sources too."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from app.domain.recipe import Recipe, Script
from app.fix.replay import commands
from app.fix.replay.commands import ShellCommand
from app.fix.replay.files import ProjectFiles

_DEPENDENCY_FILE = re.compile(
    r"""(^|/)(
        pyproject\.toml | setup\.(py|cfg) | tox\.(ini|toml) | noxfile\.py | Pipfile
      | (uv|poetry|hatch|pdm|pylock)\.toml | [^/]*(requirements|constraints)[^/]*\.(txt|in|pip)
      | requirements/.* | package(-lock)?\.json | npm-shrinkwrap\.json | pnpm-[^/]*\.yaml
      | \.(npmrc|yarnrc|yarnrc\.yml|pnpmfile\.cjs) | patches/[^/]*\.patch | [^/]*\.lockb?
      | go\.(mod|sum|work) | Cargo\.toml | \.cargo/config(\.toml)? | pom\.xml
      | [^/]*\.gradle(\.kts)? | [^/]*\.versions\.toml | Gemfile | composer\.json
      | \.pre-commit-config\.yaml
    )$""",
    re.VERBOSE,
)
_PIP = re.compile(r"pip[\d.]* ")
_NODE = re.compile(r"(npm|pnpm|yarn|bun|nci)\b(?!.*(--ignore-scripts|--global| -\w*g\b))")
_COPYING = re.compile(r"--no-editable|--(from|with)[ =]\.")
_EDITABLE = re.compile(r"(?:-e|--editable)[ =]\S+")
_LOCAL_PACKAGE = re.compile(r"(?:^|\s)(?:\.|\S*\.whl|\S*\.tar\.gz|file:|\w[\w-]*/(?!\S))")
_REQUIREMENTS = re.compile(r"(?:-r|-c|--requirement|--constraint)[ =]?(\S+)")
_PATH_OPTION = re.compile(r" (?:-p|--python|--cache-dir|--prefix)[ =]\S+")
_NATIVE = re.compile(r"(?i)ext.modules|maturin|meson|scikit.build|cython|setuptools.rust")
_LIFECYCLE = ("preinstall", "install", "postinstall", "prepublish", "prepare")
_BUILDS_NOTHING = re.compile(
    r"husky|simple-git-hooks|lefthook|patch-package|only-allow|is-ci|in-publish|publish-latest"
)
_COMPILE_ONLY = {"go test": "go test -exec=true", "cargo test": "cargo test --no-run"}
_UV_RUN_THAT_FETCHES = re.compile(r"uv run (?>(--(frozen|locked) )*)(?!--no-sync|-- |-m )-")
_UV_RUN_THAT_INSTALLS = re.compile(r"uv run (?>(--frozen )*)(?!--no-sync|-- |-m )-")
_PROGRAM_OF = {"tsc": "typescript", "playwright": "@playwright/test", "biome": "@biomejs/biome"}


@dataclass(frozen=True)
class SetupPlan:
    installs: Sequence[Script]
    """The first steps, whose result holds for any commit with the same dependency files."""
    reinstalls: Sequence[Script]
    """Those of them that also copy or compile the project, and so are repeated for new sources."""
    builds: Sequence[Script]
    """The rest, from the first step that may read anything."""
    warming: Script | None
    """The check, where it fetches as it goes and must run once online."""
    shortcut: Script | None
    """A command that fetches just the same and runs no test, where one is known."""
    compiling: Sequence[Script]
    """Where it does not fetch: these fill the compiler's cache, which each copy would do anew."""
    check_is_install: bool
    follows_sources: bool
    """Whether applying a patch is not enough for the check to run the patched code."""
    install_commands: Sequence[str]
    borrows: bool
    """Whether nothing installs, so that a local checkout's own dependencies can serve."""
    variables: Mapping[str, str]
    """What every command needs in order to use the borrowed dependencies."""
    named_files: frozenset[str]
    """The paths that install commands name."""
    check_commands: Sequence[ShellCommand]

    @property
    def has_work(self) -> bool:
        return bool(self.installs or self.builds or self.warming or self.compiling)

    @property
    def uses_pip(self) -> bool:
        return any(re.match(r"pip(3[\d.]*)? ", text) for text in self.install_commands)

    def is_dependency_file(self, path: str) -> bool:
        """Whether it is a manifest, a lockfile or a file that an install command names."""
        return bool(_DEPENDENCY_FILE.search(path)) or any(
            path == name or path.startswith(name + "/") for name in self.named_files
        )


def make_plan(checkout: Path, recipe: Recipe) -> SetupPlan:
    files = ProjectFiles(checkout)

    def found_in(*scripts: Script | None) -> list[ShellCommand]:
        return commands.commands_of(scripts, files)

    installs = list(takewhile(lambda script: _is_cacheable(found_in(script)), recipe.setup))
    reinstalls = [script for script in installs if any(map(_copies_sources, found_in(script)))]
    builds = recipe.setup[len(installs) :]
    check = found_in(recipe.check)
    done = {" ".join(command.words[:2]) for command in found_in(*recipe.setup)}
    installing = [
        command for command in found_in(*recipe.scripts) if command.is_a(commands.INSTALL)
    ]
    borrows = not installing and not any(_UV_RUN_THAT_INSTALLS.match(c.text) for c in check)
    # A borrowed .venv is read-only, and as good as synced.
    has_venv = borrows and (files.has(".venv") or any(c.files.has(".venv") for c in check))
    done |= {"uv sync"} if has_venv else set()
    fetching = [command for command in check if _fetches(command, done)]
    check_is_install = commands.is_install(check)
    compiles = any(
        _is_native(command.files) or _COPYING.search(command.text) for command in fetching
    )
    return SetupPlan(
        installs=installs,
        reinstalls=reinstalls,
        builds=builds,
        warming=recipe.check if fetching else None,
        shortcut=_shortcut(recipe.check, check) if recipe.check and fetching else None,
        compiling=list(_compiling(recipe.check, check)) if recipe.check and not fetching else [],
        check_is_install=check_is_install,
        follows_sources=bool(reinstalls or builds or check_is_install or compiles),
        install_commands=[command.text for command in installing],
        borrows=borrows,
        variables={"UV_NO_SYNC": "1"} if has_venv else {},
        check_commands=check,
        named_files=frozenset(
            posixpath.normpath(posixpath.join(command.files.directory, name))
            for command in found_in(*installs)
            for name in _files_named(command)
        ),
    )


def _compiling(check: Script, found: list[ShellCommand]) -> Iterator[Script]:
    """The check's own test commands, told to run no test, and without their redirections."""
    if any(re.match(r"cargo (?!test ).*--(locked|frozen)", command.text) for command in found):
        return  # compiling could fix the lockfile that this rejects
    for command in found:
        for testing, compiling in _COMPILE_ONLY.items():
            if f"{command.written} ".startswith(f"{testing} "):
                run = command.written.replace(testing, compiling, 1)
                directory = command.files.directory
                yield Script(run=run, directory=directory, environment=check.environment)


def _shortcut(check: Script, found: list[ShellCommand]) -> Script | None:
    """The check without its tests, if it is one plain command: any other part might fetch too."""
    command, *others = [command for command in found if not command.parsed.substituted] or found
    if others or command.written != check.run.strip():
        return None
    if command.text.startswith("uv run ") and command.tool_words[0] == "pytest":
        return check.model_copy(update={"run": f"{command.written} --collect-only"})
    return next((check.model_copy(update={"run": s.run}) for s in _compiling(check, found)), None)


def _files_named(command: ShellCommand) -> list[str]:
    """The lists of requirements that a command reads, and the script that it runs."""
    if command.followed:
        return ["Makefile", *command.words[:2]]
    return _REQUIREMENTS.findall(command.text)


def _is_cacheable(found: list[ShellCommand]) -> bool:
    """Whether the step's result holds for other commits, or can be brought up to date by a rerun.

    uv and Poetry would not install the project a second time, so they must start afresh.
    """
    copying = filter(_copies_sources, found)
    return (
        commands.only(found, commands.INSTALL)
        and not any(map(_generates_file, found))
        and all(_PIP.match(command.text) or _NODE.match(command.text) for command in copying)
    )


def _generates_file(command: ShellCommand) -> bool:
    """Whether it saves another command's output, as `echo $(./generate) > version.py` does."""
    saves = any("GITHUB_" not in path and path != "/dev/null" for path in command.parsed.outputs)
    return saves and ("$(" in command.text or "`" in command.text)


def _copies_sources(command: ShellCommand) -> bool:
    if not command.is_a(commands.INSTALL):
        return False
    if _NODE.match(command.text):
        return _builds_on_install(command.project)
    if re.match(r"(uv sync|poetry install|pdm (install|sync))", command.text):
        return "--no-editable" in command.text or _is_native(command.files)
    if not _PIP.match(command.text.removeprefix("uv ")):
        return False
    listed = [command.files.text(name) for name in _REQUIREMENTS.findall(command.text)]
    wanted = "\n".join([_REQUIREMENTS.sub("", _PATH_OPTION.sub("", command.text)), *listed])
    wanted = re.sub(r"(?m)(^|\s)#.*", "", wanted)
    if _EDITABLE.search(wanted) and _is_native(command.files):
        return True
    return bool(_LOCAL_PACKAGE.search(_EDITABLE.sub("", wanted)))


def _builds_on_install(files: ProjectFiles) -> bool:
    """Whether the install scripts of the package, or of its workspaces, build something."""
    projects = [files, *files.children("packages"), *files.children("apps")]
    return any(
        not (commands.only([command]) or _BUILDS_NOTHING.search(command.text))
        for project in projects
        for command in commands.commands_in(commands.package_scripts(project, *_LIFECYCLE), project)
    )


def _is_native(files: ProjectFiles) -> bool:
    return bool(_NATIVE.search(files.text("pyproject.toml") + files.text("setup.py")))


def _fetches(command: ShellCommand, done: set[str]) -> bool:
    """Whether it downloads. `done` holds the first two words of each command of set-up."""
    files, words = command.files, list(command.words)
    if words[0] in ("go", "golangci-lint", "gotestsum"):
        has_modules = "require" in files.text("go.mod") and not files.has("vendor/modules.txt")
        return (
            (has_modules and "go mod" not in done)
            or "@" in command.text
            or command.is_a(commands.INSTALL)
        )
    if words[0] == "cargo":
        return words[1:2] != ["fmt"] and "cargo fetch" not in done and _has_crates(files)
    if command.is_a(commands.INSTALL) or commands.FETCH.match(command.tool):
        return True
    if words[0] == "npx":
        program = command.tool_words[0]
        listed = f'"{_PROGRAM_OF.get(program, program)}"' in files.text("package.json")
        return not (listed or files.has(f"node_modules/.bin/{program}"))
    if words[:2] == ["uv", "run"] and "uv sync" in done:
        return bool(_UV_RUN_THAT_FETCHES.match(command.text))
    return command.is_a(commands.FETCH)


def _has_crates(files: ProjectFiles) -> bool:
    if "vendored-sources" in files.text(".cargo/config.toml"):
        return False
    manifest = files.toml("Cargo.toml")
    tables = ("dependencies", "dev-dependencies", "build-dependencies", "target", "workspace")
    return not manifest or any(manifest.get(table) for table in tables)
