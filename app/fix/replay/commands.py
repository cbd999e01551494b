"""Says what a step is for, by its commands and those of the project's scripts that it calls."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import pairwise

from app.domain.recipe import Script
from app.fix.replay.files import MAX_WORK, ProjectFiles, dig
from rules.syntax import shell
from rules.syntax.shell import SimpleCommand, after_options

MAX_CALL_DEPTH = 20
PUBLISHES = "it deploys or publishes"

_OPTIONS = r"(?: [-+]\S*(?: [^-+\s]\S*)?)*?"
"""Those before a subcommand. Any of them may have a value."""
_RUN_SCRIPT = rf"(?:npm|pnpm|yarn|bun){_OPTIONS}(?: run(?:-script)?{_OPTIONS})?"
_DIRECTORY_OF_PROGRAM = re.compile(r"\$\{\w+\}(?=\w)|(?!\./bin/).*/\.?bin/(?=\w)")
_LAUNCHER = re.compile(
    rf"(?:uv|poetry|pdm|pipenv|hatch|pipx){_OPTIONS} run|uv tool run|uvx|npx|bunx|pnpx|bundle exec"
    rf"|(?:pnpm|yarn|npm){_OPTIONS} (?:exec|dlx)|yarn workspace \S+|pnpm|yarn"
)
_DIRECTORY_OPTIONS = ("-C", "--directory", "--dir", "--cwd", "--prefix")
_OPTIONS_WITH_VALUE = {
    *("--with", "--with-editable", "--with-requirements", "--python", "-p", "--project"),
    *("--group", "--only-group", "--extra", "--env-file", "--from", "--spec", "--package"),
    *("--filter", "-F", "--workspace", *_DIRECTORY_OPTIONS),
}
_MAKE_RULE = re.compile(r"^(\w[\w./ -]*):(?!:?=)([^#\n]*).*((?:\n(?:\t.*|#.*|))*)", re.MULTILINE)
_MAKE_ASSIGNMENT = re.compile(r"^(\w+) *[:?]?= *([^#\n]{0,200})", re.MULTILINE)
_UNREAD = SimpleCommand(("<unread>",), ("<unread>",))
"""Takes the place of the commands that are beyond a limit."""


def _starting(*patterns: str) -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(patterns)})(?![\\w-])")


INSTALL = _starting(
    rf"(?:uv )?pip[\d.]*{_OPTIONS} (?:install|uninstall|sync)|pip-sync|pipx install",
    r"uv (?:sync|lock|venv|tool install)|venv|virtualenv",
    r"(?:poetry|pdm|pipenv) (?:install|sync|lock|check)",
    rf"(?:npm|pnpm|bun){_OPTIONS} (?:ci|i|install|clean-install|add|dedupe|fetch)",
    r"yarn(?: install| add| global|(?: -\S+(?: \d+)?)*$)|corepack|nci",
    r"go (?:get|mod download)|cargo fetch|bundle install|composer install",
)
HOUSEKEEPING = _starting(
    r"echo|printf|set|cd|pushd|popd|pwd|ls|which|true|:|exit|mkdir|ln|printenv|test",
    r"break|continue|return|shift|wait|sleep",
    r"\S+ (?:--version|-[vV]|version)$|command -v|(?:source|\.) \S*activate|apt|apt-get|rustup",
    r"(?:npm|pnpm|yarn|poetry|pip|git) config|poetry env|go env|(?:uv )?pip (?:list|freeze|cache)",
)
TEST = _starting(
    r"pytest|py\.test|unittest|tox|nox|coverage run|hatch test|(?:python[\d.]* )?\S+\.py test",
    rf"jest|vitest|mocha|ava|tap|nyc|c8|borp|node .*--test|{_RUN_SCRIPT} test\S*",
    rf"go test|gotestsum|cargo{_OPTIONS} (?:test|nextest)|(?:make|just|task|poe){_OPTIONS} test\S*",
    r"\S*(?:mvnw?|gradlew?) .*(?:test|verify)|rspec|(?:rake|rails|dotnet|swift) test|phpunit|ctest",
    r"playwright test|cypress run",
)
LINT = _starting(
    r"ruff|black|isort|flake8|pylint|mypy|pyright|ty|bandit|codespell|pre-commit|pip-audit",
    rf"(?:{_RUN_SCRIPT}|make{_OPTIONS}) (?:lint|typecheck)\S*",
    r"eslint|prettier|biome|oxlint|xo|standard|stylelint|tsd|tsc .*--noEmit|(?:p?npm|yarn) audit",
    r"golangci-lint|staticcheck|gofmt|go vet|cargo (?:fmt|clippy|audit|deny)|shellcheck",
)
PUBLISH = _starting(
    r"(?:npm|pnpm|yarn|bun|cargo|poetry|uv|pdm|hatch|flit|maturin|lerna|changeset|vsce|\$\S+)"
    r"(?: (?!(?:--|run|test|exec) )\S+)* publish",
    rf"twine upload|gem push|docker .*push|git{_OPTIONS} push|gh (?:release|pr|workflow)",
    rf"kubectl|helm{_OPTIONS} (?:install|upgrade|push)|pulumi{_OPTIONS} up",
    rf"(?:terraform|tofu){_OPTIONS} (?:apply|destroy)",
    r"aws|az|gcloud|gsutil|vercel|heroku|ansible-playbook|ssh|scp|mkdocs gh-deploy|gh-pages",
    r"semantic-release|release-it|goreleaser(?! check| build)",
    r"(?:netlify|wrangler|fly|flyctl|firebase|serverless|sls|cdk|sam|mike)(?: pages)? deploy",
    rf"(?:{_RUN_SCRIPT}|(?:make|just|task){_OPTIONS}) (?:deploy|publish|release)\S*",
    r"\S*(?:mvnw?|gradlew?) (?:\S+ )*(?:(?!-)\S*:)?(?:deploy|publish\w*)",
    r"(?:dotnet )?nuget push|pod trunk push|rake release|sftp|rsync .* [\w@$.{}-]+:\S*",
    r"(?:(?:ba)?sh |python3? |node )?(?:\S*/)?(?:deploy|publish|release)(?:[\w-]*\.\w+)?(?!\S)",
)
UPLOAD = _starting(r"codecov|coveralls|\S*cc-test-reporter|(?:bash|curl) .*codecov")
DOCKER = _starting(r"docker|docker-compose|podman")
FETCH = _starting(
    r"uv (?:run|build|tool run)|uvx|pipx run|tox|nox|hatch|pre-commit|prek|build",
    r"npx|bunx|pnpx|(?:pnpm|yarn) dlx|npm exec|\S*(?:mvnw?|gradlew?)",
)


@dataclass(frozen=True)
class ShellCommand:
    """A command of a step, in the project where it runs."""

    parsed: SimpleCommand
    files: ProjectFiles
    """Seen from where the command runs."""
    depth: int = 0
    """How many of the project's scripts lie between the step and the command."""
    followed: bool = False
    """Whether it runs a script of the project, whose own commands come next."""

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Begins with the program's bare name: `pip` for `.venv/bin/pip` or `python -m pip`."""
        return _from_program(self.parsed.words)

    @cached_property
    def tool_words(self) -> tuple[str, ...]:
        """The words after a launcher such as `uv run` or `npx`."""
        if not (launcher := _LAUNCHER.match(self.text)) or self.text[launcher.end() :][:1] != " ":
            return self.words
        start = after_options(self.words, _OPTIONS_WITH_VALUE, launcher[0].count(" ") + 1)
        return _from_program(self.words[start:] or self.words)

    @cached_property
    def text(self) -> str:
        return _text(self.words)

    @cached_property
    def tool(self) -> str:
        """Their text, without the version in `npx tool@1`."""
        return re.sub(r"^(@?[^@ ]+)@\S+", r"\1", _text(self.tool_words))

    @property
    def written(self) -> str:
        """The command with its arguments quoted as in the script, fit to be run again."""
        index = len(self.parsed.words) - len(self.words)
        program, *arguments = self.parsed.written[index:]
        is_bare = self.parsed.words[index] == self.words[0]
        return " ".join([program if is_bare else self.words[0], *arguments])

    @property
    def project(self) -> ProjectFiles:
        """Seen from where it works, which an option such as `--prefix` or `-C` may change."""
        return self.files.at(_directory_option(self.words))

    def is_a(self, *kinds: re.Pattern[str]) -> bool:
        return any(kind.match(text) for kind in kinds for text in (self.text, self.tool))


def commands_in(script: str, files: ProjectFiles) -> list[ShellCommand]:
    """The script's commands, each followed by those of the project's script that it runs."""
    return list(_walk(script, files, set(), 0))


def commands_of(scripts: Iterable[Script | None], files: ProjectFiles) -> list[ShellCommand]:
    return [command for s in scripts if s for command in commands_in(s.run, files.at(s.directory))]


def uses(commands: list[ShellCommand], *kinds: re.Pattern[str]) -> bool:
    return any(command.is_a(*kinds) for command in commands)


def only(commands: list[ShellCommand], *kinds: re.Pattern[str]) -> bool:
    """Whether the rest is housekeeping, or just works out a value as in `$(date)`."""
    return all(c.followed or c.parsed.substituted or c.is_a(HOUSEKEEPING, *kinds) for c in commands)


def is_install(commands: list[ShellCommand]) -> bool:
    return uses(commands, INSTALL) and only(commands, INSTALL)


def obstacle(commands: list[ShellCommand]) -> str:
    """Why these commands must not be replayed, or an empty string."""
    if any(command.is_a(PUBLISH) and not _is_harmless(command) for command in commands):
        return PUBLISHES
    if any(command.parsed is _UNREAD for command in commands):
        return "it is too long or too deeply nested to tell whether it publishes"
    return "it needs Docker" if uses(commands, DOCKER) else ""


def package_scripts(files: ProjectFiles, *names: str) -> str:
    scripts = dig(files.json("package.json"), "scripts")
    return "\n".join(body for name in names if isinstance(body := dig(scripts, name), str))


def _is_harmless(command: ShellCommand) -> bool:
    dry_runs = {"--dry-run", "--dry-run=true", "--dry-run=client", "--dry-run=server"}
    asks_version = command.words[1:] == ("--version",) or command.text.startswith("kubectl version")
    return asks_version or not dry_runs.isdisjoint(command.words)


def _text(words: Iterable[str]) -> str:
    """Joins words for the patterns above, so that a space always parts two of them."""
    return " ".join(re.sub(r"\s", "_", word) or "''" for word in words)


def _from_program(words: tuple[str, ...]) -> tuple[str, ...]:
    program = words[0]
    if directory := _DIRECTORY_OF_PROGRAM.match(program):
        program = program[directory.end() :]
    if program.startswith("$") or posixpath.basename(program).startswith("python"):
        module = after_options(words, ("-W", "-X"))
        if module < len(words) and re.fullmatch(r"-[A-Za-z]*m", words[module - 1]):
            return words[module:]
    return (program, *words[1:])


def _walk(
    script: str, files: ProjectFiles, seen: set[tuple[str, str]], depth: int
) -> Iterator[ShellCommand]:
    if not script or (script, files.directory) in seen:
        return
    seen.add((script, files.directory))
    commands: tuple[SimpleCommand, ...] = (_UNREAD,)
    try:
        if depth <= MAX_CALL_DEPTH and files.work.spend():
            commands = shell.parse_shell(script)
    except shell.TooComplexError:
        files.work.spend(MAX_WORK // 10)
    for parsed in commands:
        command = ShellCommand(parsed, files.at(parsed.directory), depth)
        called, there = _called_script(command)
        if not files.work.spend():
            yield ShellCommand(_UNREAD, files)
            return
        yield replace(command, followed=bool(called) and not command.is_a(FETCH))
        for inner in _walk(called, there, seen, depth + 1):
            if parsed.substituted and inner.parsed is not _UNREAD:
                inner = replace(inner, parsed=replace(inner.parsed, substituted=True))
            yield inner


def _called_script(command: ShellCommand) -> tuple[str, ProjectFiles]:
    """The shell text that the command goes on to run, if any, and where it runs it."""
    words, files = command.words, command.files
    if INSTALL.match(command.text):
        return "", files
    if words[0] == "make":
        return _make_recipes(command.project, words[1:]), command.project
    if words[0] in ("npm", "pnpm", "yarn", "bun"):
        index = after_options(words, _OPTIONS_WITH_VALUE)
        if words[index : index + 1] in (("run",), ("run-script",)):
            index = after_options(words, _OPTIONS_WITH_VALUE, index + 1)
        for name in words[index : index + 1]:
            if script := package_scripts(command.project, f"pre{name}", name, f"post{name}"):
                return script, command.project
    if words[0] in ("npm-run-all", "run-s", "run-p"):
        scripts = dig(files.json("package.json"), "scripts")
        names = scripts if isinstance(scripts, dict) else {}
        chosen = (name for name in names if any(fnmatchcase(name, word) for word in words[1:50]))
        return "\n".join(shlex.join(["npm", "run", name]) for name in chosen), files
    if (tool := command.tool_words) != words:
        runs_more = tool[0] in (*shell.SHELLS, *shell.WRAPPERS, "make") or "/" in tool[0]
        return shlex.join(tool) if runs_more else "", files
    return _script_file(words, files), files


def _directory_option(words: tuple[str, ...]) -> str:
    for word, following in pairwise([*words, "."]):
        option, equals, value = word.partition("=")
        if option in _DIRECTORY_OPTIONS:
            return value if equals else following
    return "."


def _script_file(words: tuple[str, ...], files: ProjectFiles) -> str:
    if words[0] in shell.SHELLS or words[0] in ("source", "."):
        operands = words[after_options(words, ("-o", "-eo", "-euo", "-euxo")) :]
        return files.text(operands[0]) if operands and not operands[0].endswith("activate") else ""
    text = files.text(words[0]) if "/" in words[0] or words[0].endswith(".sh") else ""
    return text if words[0].endswith(".sh") or re.match(r"#!.*sh\b", text) else ""


def _make_recipes(files: ProjectFiles, arguments: tuple[str, ...]) -> str:
    """The targets' recipes as shell text, each after a `make` for its prerequisites."""
    makefile = files.text("Makefile").replace("\\\n", " ")
    rules = [(rule[1].split(), rule[2], rule[3]) for rule in _MAKE_RULE.finditer(makefile)]
    targets = {word for word in arguments if not re.match(r"-|\w+=|\d+$", word)}
    targets -= {_directory_option(arguments)}
    targets = targets or {name for names, _, _ in rules[:1] for name in names}
    lines = []
    for names, prerequisites, recipe in rules:
        if not targets.isdisjoint(names):
            lines += [f"make {prerequisites}"] if prerequisites.strip() else []
            # Each line has a shell of its own, so a `cd` ends with it.
            lines += [f"( {line}\n)" for line in re.findall(r"\n\t[-@+ \t]*+([^#\n].*)", recipe)]
    values = dict(_MAKE_ASSIGNMENT.findall(makefile)) | {"MAKE": "make"}

    def expand(found: re.Match[str]) -> str:
        return values.get(found[1], f"${{{found[1]}}}") if found[1] else "$"

    return re.sub(r"\$\$|\$[({](\w+)[)}]", expand, "\n".join(lines))
