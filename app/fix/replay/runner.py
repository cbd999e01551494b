"""Makes up for what a hosted runner has and the sandbox lacks: installed tools, and root."""

import re

from app.domain.recipe import Recipe, Script, Toolchain, ToolchainName
from app.fix.replay.commands import FETCH, INSTALL, ShellCommand, calls_of, uses
from app.fix.replay.files import ProjectFiles
from app.fix.replay.versions import leading_version, pinned_tools, project_toolchain, toolchain

_PROGRAMS: dict[ToolchainName, str] = {
    "python": r"python[\d.]*|pip3?|pipx|uvx?|poetry|pytest|tox|nox|venv",
    "node": r"node|npm|npx|pnpm|yarn|corepack|bun",
    "go": r"go|gofmt|golangci-lint",
    "rust": r"cargo|rustc|rustup|rustfmt",
    "java": r"java|mvn|gradle|\./mvnw|\./gradlew",
}
_REST = r"(?: *[^\s;&|])*"
"""Of one command."""
_REWRITES = {
    # The job's Python is a virtual environment, which these flags would step outside of.
    r"(\bpip3? [^\n]{0,200}?) --(?:user|system)(?![\w-])": r"\1",
    # Toolchains are chosen before the first step.
    r"\buv python install\b": "true",
    r"(\buv tool install\b[^\n]{0,200}?) (?:--python|-p)[ =]\S+": r"\1",
    r"\bcargo \+\S+": "cargo",
    # Corepack cannot fetch from most mirrors. npm installs the same release of the same tool.
    rf"\bcorepack (?:prepare|use|install (?:-g|--global)) (pnpm@[\w.-]+|yarn@1[\d.]*){_REST}": (
        r"npm install --global --force \1"
    ),
    r"\bcorepack (?=pnpm|yarn|npm)": "",
    rf"\bcorepack (?:enable|prepare|install|use)\b{_REST}": "true",
    rf"\bnpm i\w* (?:-\S+ )*corepack\b{_REST}": "true",
    r"curl [^\n|]{0,200}astral\.sh/uv/[^\n]*": "pip install uv",
    r"curl [^\n|]{0,200}install\.python-poetry\.org[^\n]*": "pipx install poetry",
}
_ASKED_FOR: dict[ToolchainName, str] = {
    "python": (
        r"\buvx? (?:python install(?: --\S+| (?:only-)?(?:managed|system))*"
        r"|(?!tool install)[^\n]{0,200}?(?:--python|-p))[ =](\S+)"
    ),
    "rust": r"\b(?:cargo \+|rustup (?:default|update|toolchain install|override set) )(\w\S*)",
}
_SYSTEM_PACKAGES = re.compile(r"apt(?:-get)? (?:-\S+ )*install (.*)")
_INNER_PROGRAM = re.compile(r"(?:[$<]\(|xargs )(\w+)")
_AFFECTED = re.compile(r"\b(?:nx|turbo|lerna)\b.*(?:affected|--since|\[[\w/~^.-]+\])")


def furnish(recipe: Recipe, files: ProjectFiles, base: str) -> Recipe:
    """`base` is the revision against which nx and turbo find what a change affects."""
    text = "\n".join(script.run for script in recipe.scripts)
    asked = [
        toolchain(name, spec.strip("\"'"))
        for name, pattern in _ASKED_FOR.items()
        for spec in re.findall(pattern, text)
    ]
    recipe = recipe.with_scripts(_rewritten)
    recipe.setup[:0] = _preinstalled(calls_of(recipe.scripts, files), files)
    found = calls_of(recipe.scripts, files)
    recipe.toolchains = _toolchains([*recipe.toolchains, *asked], found, text, files)
    for call in found:
        if packages := _SYSTEM_PACKAGES.match(call.text):
            names = ", ".join(word for word in packages[1].split() if word[0].isalnum())
            recipe.not_replayed.append(f"System packages were not installed: {names}.")
    if any(re.search(r"[^&]& *$", script.run, re.MULTILINE) for script in recipe.setup):
        recipe.not_replayed.append("What set-up starts in the background ends with its step.")
    if any(_AFFECTED.search(call.text) for call in found):
        recipe.needs_history = recipe.needs_base = True
        recipe.environment = {"NX_BASE": base, "TURBO_SCM_BASE": base} | recipe.environment
    recipe.not_replayed = list(dict.fromkeys(recipe.not_replayed))
    return recipe


def _rewritten(script: Script) -> Script:
    run = script.run
    for pattern, replacement in _REWRITES.items():
        run = re.sub(pattern, replacement, run)
    return script.model_copy(update={"run": run})


def _preinstalled(found: list[ShellCommand], files: ProjectFiles) -> list[Script]:
    """Installs each of these tools that the job uses and does not install itself."""
    text = "\n".join(call.text for call in found)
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
    asked: list[Toolchain], found: list[ShellCommand], text: str, files: ProjectFiles
) -> list[Toolchain]:
    """One of each kind: the last whose version the job names, or else the project's own."""
    programs = {call.text.split()[0] for call in found}
    programs.update(*(_INNER_PROGRAM.findall(call.text) for call in found))
    programs.update(re.findall(r"\bpython\b", text))  # a call shows `python -m x` as `x`
    used = [
        project_toolchain(name, files)
        for name, pattern in _PROGRAMS.items()
        if any(re.fullmatch(pattern, program) for program in programs)
    ]
    if not (uses(found, INSTALL, FETCH) or any(one.name == "python" for one in asked)):
        used = [one.model_copy(update={"preinstalled": one.name == "python"}) for one in used]
    ordered = sorted([*used, *asked], key=lambda one: bool(one.version or one.variant))
    return sorted({one.name: one for one in ordered}.values(), key=lambda one: one.name)
