"""Makes up for what a hosted runner has and the sandbox lacks: installed tools, and root."""

import posixpath
import re
from collections.abc import Iterator

from app.domain.recipe import Recipe, Script, Toolchain, ToolchainName
from app.fix.replay.commands import FETCH, INSTALL, ShellCommand, commands_of, uses
from app.fix.replay.files import ProjectFiles
from app.fix.replay.versions import leading_version, pinned_tools, project_toolchain, toolchain

_PROGRAMS: dict[ToolchainName, str] = {
    "python": r"python[\d.]*|pip3?|pipx|uvx?|poetry|pytest|tox|nox|venv",
    "node": r"node|npm|npx|pnpm|yarn|corepack|bun",
    "go": r"go|gofmt|golangci-lint",
    "rust": r"cargo|rustc|rustup|rustfmt",
    "java": r"java|mvn|gradle|\./mvnw|\./gradlew",
}
_REWRITES = {
    # The job's Python is a virtual environment, which these flags would step outside of.
    r"((?:uv )?pip3? .*?) --(?:user|system)( .*|)": r"\1\2",
    # Toolchains are chosen before the first step.
    r"uv python install\b.*": "true",
    r"(uv tool install\b.*?) (?:--python|-p)[ =]\S+(.*)": r"\1\2",
    r"cargo \+\S+(.*)": r"cargo\1",
    # Corepack cannot fetch from most mirrors. npm installs the same release of the same tool.
    r"corepack (?:prepare|use|install (?:-g|--global)) (pnpm@[\w.-]+|yarn@1[\d.]*).*": (
        r"npm install --global --force \1"
    ),
    r"corepack ((?:pnpm|yarn|npm).*)": r"\1",
    r"corepack (?:enable|prepare|install|use)\b.*|npm i\w* (?:-\S+ )*corepack\b.*": "true",
}
"""From a whole command to the one that runs in its place."""
_INSTALLERS = {
    "astral.sh/uv/": "pip install uv",
    "install.python-poetry.org": "pipx install poetry",
}
"""Scripts that jobs download and pipe to an interpreter, from hosts that are out of reach."""
_ASKED_FOR: dict[ToolchainName, str] = {
    "python": (
        r"uvx? (?:python install(?: --\S+| (?:only-)?(?:managed|system))*"
        r"|(?!tool install).*?(?:--python|-p))[ =](\S+)"
    ),
    "rust": r"(?:cargo \+|rustup (?:default|update|toolchain install|override set) )(\w\S*)",
}
_SYSTEM_PACKAGES = re.compile(r"apt(?:-get)? (?:-\S+ )*install (.*)")
_AFFECTED = re.compile(r"(?:nx|turbo|lerna)\b.*(?:affected|--since|\[[\w/~^.-]+\])")


def adapt_to_sandbox(recipe: Recipe, files: ProjectFiles, base: str) -> Recipe:
    """Rewrites commands that would not work, and adds the tools and toolchains that they need.

    `base` is the revision against which nx and turbo find what a change affects.
    """
    asked = [
        toolchain(name, spec[1])
        for command in commands_of(recipe.scripts, files)
        for name, pattern in _ASKED_FOR.items()
        if command.depth == 0 and (spec := re.match(pattern, command.text))
    ]
    recipe = recipe.with_scripts(lambda script: _rewritten(script, files))
    recipe.setup[:0] = _preinstalled(commands_of(recipe.scripts, files), files)
    found = commands_of(recipe.scripts, files)
    recipe.toolchains = _toolchains([*recipe.toolchains, *asked], found, files)
    for command in found:
        if packages := _SYSTEM_PACKAGES.match(command.text):
            names = ", ".join(word for word in packages[1].split() if word[0].isalnum())
            recipe.not_replayed.append(f"System packages were not installed: {names}.")
    if any(command.parsed.background for command in commands_of(recipe.setup, files)):
        recipe.not_replayed.append("What set-up starts in the background ends with its step.")
    if any(command.is_a(_AFFECTED) for command in found):
        recipe.needs_history = recipe.needs_base = True
        recipe.environment = {"NX_BASE": base, "TURBO_SCM_BASE": base} | recipe.environment
    recipe.not_replayed = list(dict.fromkeys(recipe.not_replayed))
    return recipe


def _rewritten(script: Script, files: ProjectFiles) -> Script:
    own = (command for command in commands_of([script], files) if command.depth == 0)
    pieces, position = [], 0
    for start, end, text in sorted(edit for command in own for edit in _edits(command)):
        if start >= position:  # not inside a command that has been replaced
            pieces += [script.run[position:start], text]
            position = end
    return script.model_copy(update={"run": "".join([*pieces, script.run[position:]])})


def _edits(command: ShellCommand) -> Iterator[tuple[int, int, str]]:
    """Where in its script the command must be replaced, and with what."""
    if not (parsed := command.parsed).span:
        return
    start, end = parsed.span
    for address, install in _INSTALLERS.items():
        if command.words[0] in ("curl", "wget") and address in command.text and parsed.pipeline_end:
            yield start, parsed.pipeline_end, install
    for pattern, replacement in _REWRITES.items():
        if found := re.fullmatch(pattern, command.written, re.DOTALL):
            interpreter = parsed.written[: -len(command.words)]
            program, _, arguments = found.expand(replacement).partition(" ")
            if program == command.words[0]:
                program = " ".join([*interpreter, parsed.written[len(interpreter)]])
            yield start, end, f"{program} {arguments}".rstrip()


def _preinstalled(found: list[ShellCommand], files: ProjectFiles) -> list[Script]:
    """Installs each of these tools that the job uses and does not install itself."""
    text = "\n".join(command.text for command in found)
    pinned = {tool: leading_version(spec) for tool, spec in pinned_tools(files).items()}
    pnpm = pinned["pnpm"] or _pnpm_for(files.text("pnpm-lock.yaml"))
    installs = {
        "uvx?": "pip install uv",
        "poetry": "pipx install poetry",
        "pipx": "pip install pipx",
        "pnpm": f"npm install --global pnpm@{pnpm}",
        "yarn": f"npm install --global {_yarn_package(pinned['yarn'])}",
        "bun": "npm install --global bun",
    }
    scripts: list[Script] = []
    for tool, install in installs.items():
        installed = re.search(
            rf"^(npm|pip[3x]?|uv tool) i\w* .*(?<![\w-]){tool}\b", text, re.MULTILINE
        )
        if re.search(rf"^{tool}\b", text, re.MULTILINE) and not installed:
            scripts.insert(0, Script(run=install))
            text += f"\n{install}"
    return scripts


def _pnpm_for(lockfile: str) -> str:
    version = re.match(r"lockfileVersion: '?(\d)", lockfile)
    return {"5": "7", "6": "8"}.get(version[1], "10") if version else "10"


def _yarn_package(version: str) -> str:
    if not version:
        return "yarn"
    return f"yarn@{version}" if version.startswith("1.") else f"@yarnpkg/cli-dist@{version}"


def _toolchains(
    asked: list[Toolchain], found: list[ShellCommand], files: ProjectFiles
) -> list[Toolchain]:
    """One of each kind: the last whose version the job names, or else the project's own."""
    programs = {command.words[0] for command in found}
    # `words` leaves out the interpreter of `python -m x`.
    programs |= {posixpath.basename(command.parsed.words[0]) for command in found}
    used = [
        project_toolchain(name, files)
        for name, pattern in _PROGRAMS.items()
        if any(re.fullmatch(pattern, program) for program in programs)
    ]
    if not (uses(found, INSTALL, FETCH) or any(one.name == "python" for one in asked)):
        used = [one.model_copy(update={"preinstalled": one.name == "python"}) for one in used]
    ordered = sorted([*used, *asked], key=lambda one: bool(one.version or one.variant))
    return sorted({one.name: one for one in ordered}.values(), key=lambda one: one.name)
