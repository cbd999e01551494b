"""The versions of toolchains and tools that a workflow or a project asks for."""

import re

from app.domain.recipe import Toolchain, ToolchainName
from app.fix.replay.files import ProjectFiles, dig

_NUMBERS = re.compile(r"(?<![\w.])(?:v|go|py|pypy-?)?(\d{1,4}(?:\.\d{1,4}){0,2})(?:t|rc\d+)?(?!\w)")
_VARIANT = re.compile(r"pypy|graalpy|nightly|beta|(?<=\d)t\b")
_VERSION_FILES: dict[ToolchainName, list[str]] = {
    "python": [".python-version", ".tool-versions"],
    "node": [".nvmrc", ".node-version", ".tool-versions"],
    "rust": ["rust-toolchain.toml", "rust-toolchain"],
    "java": [".java-version", ".tool-versions"],
}
_MANIFESTS = {"python": "pyproject.toml", "node": "package.json", "go": "go.mod"}
_INSTALLED: dict[ToolchainName, str] = {
    "python": r"Successfully set up \w+ \((\d+\.\d+)",
    "node": r"\bnode: v(\d+)",
    "go": r"go version go(\d+\.\d+)",
    "rust": r"(?m)^rustc (\d+\.\d+)",
    "java": r"\bVersion: (\d+)",
    "golangci-lint": r"Installing golangci-lint binary v(\d+\.\d+)",
}
_NODE_LTS = "24"
_IMAGES: dict[str, ToolchainName] = {
    "python": "python",
    "node": "node",
    "golang": "go",
    "rust": "rust",
    "eclipse-temurin": "java",
}


def leading_version(spec: str) -> str:
    """`3.12` of `3.12.x` or `~3.12`. Empty for `latest`, `lts/*` or `>=3.9`, which any may meet."""
    found = _NUMBERS.search(spec[:100])
    return found[1] if found and not re.search(r"[<>]|lts", spec) else ""


def toolchain(name: ToolchainName, spec: str, output: str = "") -> Toolchain:
    """Reads a version spec. The step's `output` in CI settles one such as `lts/*` or `3.x`."""
    spec = spec.strip().rpartition("\n")[2]  # of several versions, the last is on PATH
    version = leading_version(spec)
    installed = re.search(_INSTALLED[name], output)
    if installed and version.count(".") <= installed[1].count("."):
        version = installed[1]
    elif name == "node" and re.fullmatch(r"(node@)?(lts(/\*)?|latest|current|node)", spec):
        version = _NODE_LTS
    elif not version:
        version = _lower_bound(spec)
    return Toolchain(name=name, version=version, variant=spec if _VARIANT.search(spec) else "")


def python_chosen_by_uv(log: str) -> Toolchain | None:
    """The last Python that uv used in CI, where it may download one that no step names."""
    versions = re.findall(r"Using CPython (\d\.\d{1,2})\.", log)
    return Toolchain(name="python", version=versions[-1]) if versions else None


def _lower_bound(spec: str) -> str:
    bound = re.search(r">= ?v?(\d{1,4}(?:\.\d{1,4})?)", spec)
    return f">={bound[1]}" if bound else ""


def spec_in_file(name: ToolchainName, files: ProjectFiles, path: str) -> str:
    patterns = {
        "go.mod": r"(?s)^(?:toolchain go|go (?!.*^toolchain go))(\d+\.\d+)",
        ".tool-versions": rf"^{name}\w* +(\S+)",
        "package.json": r'"node": *"([\d^~>][^"]*)',
        "pyproject.toml": r"""^requires-python *= *["']([^"']*)""",
        "rust-toolchain.toml": r"""^channel *= *["']([^"']*)""",
    }
    pattern = patterns.get(path.rpartition("/")[2], r"^([^#\s]+)")
    found = re.search(pattern, files.text(path), re.MULTILINE)
    return found[1] if found else ""


def project_toolchain(name: ToolchainName, files: ProjectFiles) -> Toolchain:
    specs = (spec_in_file(name, files, path) for path in _VERSION_FILES.get(name, []))
    required = spec_in_file(name, files, _MANIFESTS.get(name, ""))
    # The version in go.mod is the oldest that will do, though it is written as an exact one.
    oldest = _lower_bound(f">={required}" if name == "go" else required)
    return toolchain(name, next(filter(None, specs), oldest))


def split_image(image: str) -> tuple[str, str]:
    """The last part of an image's name, and the version in its tag."""
    name, _, tag = image.partition("@")[0].rpartition("/")[2].partition(":")
    return name, leading_version(tag.removeprefix("pg"))


def image_toolchain(image: str) -> Toolchain | None:
    name, version = split_image(image)
    return Toolchain(name=_IMAGES[name], version=version) if name in _IMAGES else None


def pinned_tools(files: ProjectFiles) -> dict[str, str]:
    """What actions read from the project when the workflow names no version."""
    package = files.json("package.json")
    manager, _, release = str(package.get("packageManager")).partition("@")
    locked = re.search(r'^name = "ruff"\nversion = "(.*)"', files.text("uv.lock"), re.MULTILINE)
    ruff = re.search(r"""["']ruff *== *([\d.]+)""", files.text("pyproject.toml")) or locked
    return {
        "pnpm": release if manager == "pnpm" else "",
        "yarn": release if manager == "yarn" else "",
        "ruff": ruff[1] if ruff else "",
        "biome": str(dig(package, "devDependencies", "@biomejs/biome") or ""),
    }
