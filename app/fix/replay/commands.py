"""Tells what a shell script is for, by the commands in it and in the scripts that it calls."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from app.domain.recipe import Script
from app.fix.replay.files import ProjectFiles, dig

MAX_CALLS = 1000
MAX_FOLLOWED = 40
MAX_COMMAND_CHARS = 1000
PUBLISHES = "it deploys or publishes"

_COMMAND = re.compile(r"""(?:'[^'\n]*'|"[^"\n]*"|[<>]&|&>|[^\n;&|])+""")
_LEAD = re.compile(
    r"(?:(?:if|then|else|elif|do|while|until|!|\{|\(|exec|time|env|command|sudo(?: -\S+)*"
    r"|\w+=(?>(?:'[^']*'|\"[^\"]*\"|\S)*)|\S*python[\d.]*(?: -\w)* -\w*m) )*"
    r"(?:\$\{\w+\}(?=\w)|[^\s\"]*/\.?bin/(?=\w))?"
)
_RUNNER = re.compile(
    r"(?:(?:uv|poetry|pdm|pipenv|hatch|pipx) run|uvx|npx|bunx|pnpx"
    r"|(?:pnpm|yarn|npm) (?:exec|dlx)|pnpm|yarn)"
    r"(?>(?: (?:--(?:with\S*|python|(?:only-)?group|extra|from|package|filter)|-p) \S+| -\S*)*)"
    r" (?:python[\d.]* -m )?"
)
_PACKAGE_SCRIPT = re.compile(
    r"(?:npm|pnpm|yarn|bun)(?: -\S+)*(?: run(?:-script)?)?(?: -\S+)* (\S+)"
)
_SCRIPT_FILE = re.compile(r"(?:(?:ba)?sh(?: -\w+)* |source |\. )?([\w.-]*/[\w./-]+|[\w.-]+\.sh)")


def _starting(*patterns: str) -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(patterns)})(?![\\w-])")


INSTALL = _starting(
    r"(?:uv )?pip[\d.]*(?: -\S+)* (?:install|uninstall|sync)|pip-sync",
    r"pipx install|\$\S*PIP\S* install",
    r"uv (?:sync|lock|venv|tool install)|venv|virtualenv",
    r"(?:poetry|pdm|pipenv) (?:install|sync|lock|check)",
    r"(?:npm|pnpm|bun)(?: -\S+)* (?:ci|i|install|clean-install|add|dedupe|fetch)",
    r"yarn(?: install| add| global| -.*|$)|corepack|nci",
    r"go (?:get|mod download)|cargo fetch|bundle install|composer install",
)
CHORE = _starting(
    r"echo|printf|set|export|cd|pwd|ls|which|true|exit|mkdir|ln|printenv|fi|done|\[\[?|test|\}|\)",
    r"\w+=.*|\S+ (?:--version|-[vV]|version)$|(?:source|\.) \S*activate|apt|apt-get|rustup",
    r"(?:npm|pnpm|yarn|poetry|pip|git) config|poetry env|go env|(?:uv )?pip (?:list|freeze|cache)",
)
TEST = _starting(
    r"pytest|py\.test|unittest|tox|nox|coverage run|hatch test|\S*manage\.py test|python \S+ test",
    r"jest|vitest|mocha|ava|tap|nyc|c8|borp|node .*--test|(?:npm|pnpm|yarn|bun) (?:run )?test\S*",
    r"go test|gotestsum|cargo (?:test|nextest)|(?:make|just|task|poe) test\S*",
    r"\S*(?:mvnw?|gradlew?) .*(?:test|verify)",
)
LINT = _starting(
    r"ruff|black|isort|flake8|pylint|mypy|pyright|ty|bandit|codespell|pre-commit|pip-audit",
    r"(?:npm run|pnpm(?: run)?|yarn(?: run)?|make) (?:lint|typecheck)\S*",
    r"eslint|prettier|biome|oxlint|xo|standard|stylelint|tsd|tsc .*--noEmit|(?:p?npm|yarn) audit",
    r"golangci-lint|staticcheck|gofmt|go vet|cargo (?:fmt|clippy|audit|deny)|shellcheck",
)
PUBLISH = _starting(
    r"(?:npm|pnpm|yarn|bun|cargo|poetry|uv|pdm|hatch|flit|lerna|changeset|vsce)\b.* publish",
    r"twine upload|gem push|docker .*push|git(?: -\S+)* push|gh (?:release|pr|workflow)",
    r"kubectl|helm (?:install|upgrade|push)|(?:terraform|tofu) (?:apply|destroy)|pulumi up",
    r"aws|az|gcloud|gsutil|vercel|heroku|ansible-playbook|ssh|scp|mkdocs gh-deploy|gh-pages",
    r"semantic-release|release-it|goreleaser(?! check| build)",
    r"(?:netlify|wrangler|fly|flyctl|firebase|serverless|sls|cdk|sam|mike)(?: pages)? deploy",
    r"(?:npm run|pnpm(?: run)?|yarn(?: run)?|make|just|task) (?:deploy|publish|release)\S*",
    r"\S*(?:mvnw?|gradlew?) (?:\S+ )*(?:deploy|publish\w*)",
    r"(?:(?:ba)?sh |python3? |node )?(?:\S*/)?(?:deploy|publish|release)(?:[\w-]*\.\w+)?",
)
UPLOAD = _starting(r"codecov|coveralls|\S*cc-test-reporter|bash <\(curl .*codecov")
DOCKER = _starting(r"docker|docker-compose|podman")
FETCH = _starting(
    r"uv (?:run|build|tool run)|uvx|pipx run|tox|nox|hatch|pre-commit|prek|build",
    r"npx|bunx|pnpx|(?:pnpm|yarn) dlx|npm exec|\S*(?:mvnw?|gradlew?)",
)


@dataclass(frozen=True)
class ShellCommand:
    """One simple command, without the keywords and variables that lead it."""

    written: str
    files: ProjectFiles
    """Seen from where the command runs."""
    followed: bool = False
    """Whether it runs a script of the project, whose own calls come next."""

    @property
    def text(self) -> str:
        return self.written.replace('"', "").strip()

    @property
    def tool(self) -> str:
        """The command less a runner such as `uv run` or `npx`."""
        return self.text[runner.end() :] if (runner := _RUNNER.match(self.text)) else self.text

    def is_a(self, *kinds: re.Pattern[str]) -> bool:
        return any(kind.match(text) for kind in kinds for text in (self.text, self.tool))


def calls(script: str, files: ProjectFiles) -> list[ShellCommand]:
    """A reading by patterns, not a parse: it errs only in how a step is sorted."""
    return list(islice(_calls(script, files, set()), MAX_CALLS))


def calls_of(scripts: Iterable[Script | None], files: ProjectFiles) -> list[ShellCommand]:
    return [call for s in scripts if s for call in calls(s.run, files.at(s.directory))]


def uses(found: list[ShellCommand], *kinds: re.Pattern[str]) -> bool:
    return any(call.is_a(*kinds) for call in found)


def only(found: list[ShellCommand], *kinds: re.Pattern[str]) -> bool:
    return all(call.followed or call.is_a(CHORE, *kinds) for call in found)


def is_install(found: list[ShellCommand]) -> bool:
    return uses(found, INSTALL) and only(found, INSTALL)


def obstacle(found: list[ShellCommand]) -> str:
    """Why these commands are never replayed, if they are not."""
    if uses([call for call in found if "--dry-run" not in call.text], PUBLISH):
        return PUBLISHES
    return "it needs Docker" if uses(found, DOCKER) else ""


def _calls(script: str, files: ProjectFiles, seen: set[str]) -> Iterator[ShellCommand]:
    lines = (line for line in script.replace("\\\n", " ").splitlines() if line.lstrip()[:1] != "#")
    for command in _COMMAND.findall("\n".join(lines)):
        words = " ".join(command[:MAX_COMMAND_CHARS].split(" #")[0].split())
        written = _LEAD.sub("", words, count=1)
        text = ShellCommand(written, files).text
        if text in ("", "then", "else", "do", "{"):
            continue
        if text.startswith("cd "):
            files = files.at(text[3:])
        body = _body(text, files) if len(seen) < MAX_FOLLOWED else ""
        yield ShellCommand(written, files, followed=bool(body))
        if body and body not in seen:
            seen.add(body)
            yield from _calls(body, files, seen)


def _body(command: str, files: ProjectFiles) -> str:
    if INSTALL.match(command):
        return ""
    if named := _PACKAGE_SCRIPT.match(command):
        return package_scripts(files, f"pre{named[1]}", named[1], f"post{named[1]}")
    if command.split()[0] == "make":
        return make_recipes(files, command.split()[1:])
    text = files.text(named[1]) if (named := _SCRIPT_FILE.match(command)) else ""
    return text if named and (named[1].endswith(".sh") or re.match(r"#!.*sh\b", text)) else ""


def package_scripts(files: ProjectFiles, *names: str) -> str:
    scripts = dig(files.json("package.json"), "scripts")
    return "\n".join(body for name in names if isinstance(body := dig(scripts, name), str))


def make_recipes(files: ProjectFiles, targets: list[str]) -> str:
    """The targets' commands, after a `make` for their prerequisites."""
    makefile = files.text("Makefile").replace("\\\n", " ")
    lines = []
    for rule in re.finditer(r"^([\w./-]+) *:(?!=)([^#\n]*).*((?:\n\t.*)*)", makefile, re.MULTILINE):
        if rule[1] in targets:
            lines += [f"make {rule[2]}"] if rule[2].strip() else []
            lines += [line.lstrip("\t@-") for line in rule[3].splitlines()]
    return "\n".join(lines).replace("$(MAKE)", "make").strip()
