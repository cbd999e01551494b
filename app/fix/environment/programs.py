"""For each toolchain and server: how to find it, ask its version, fetch it and adapt it."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Program:
    executable: str
    packages: tuple[str, ...]
    """On conda-forge. The first one takes the version."""
    version_flag: str = "--version"
    home_flags: tuple[str, ...] = ()
    """Make it print where it is installed, for the copy on PATH may be a manager's shim."""
    locations: tuple[str, ...] = ()
    """Patterns for installations on a worker."""
    image: str | None = None


PROGRAMS = {
    "python": Program(
        "python3",
        ("python",),
        # Debian's Python cannot make a virtual environment unless python3-venv is installed.
        home_flags=("-Ic", "import ensurepip, sys; print(sys.base_prefix)"),
        locations=(
            "~/.pyenv/versions/*",
            "~/.local/share/uv/python/cpython-*",
            "/opt/hostedtoolcache/Python/*/*",
        ),
        image="docker.io/library/python:{}",
    ),
    "node": Program(
        "node",
        ("nodejs",),
        home_flags=("-p", "path.resolve(process.execPath, '../..')"),
        locations=("~/.nvm/versions/node/*", "/opt/hostedtoolcache/node/*/*"),
        image="docker.io/library/node:{}",
    ),
    "go": Program(
        "go",
        ("go",),
        version_flag="version",
        home_flags=("env", "GOROOT"),
        locations=("/usr/local/go", "/usr/lib/go-*", "~/sdk/go*", "/opt/hostedtoolcache/go/*/*"),
        image="docker.io/library/golang:{}",
    ),
    "rust": Program(
        "rustc",
        ("rust",),
        home_flags=("--print", "sysroot"),
        locations=("~/.rustup/toolchains/[0-9]*",),
        image="docker.io/library/rust:{}",
    ),
    "java": Program(
        "java",
        ("openjdk", "maven"),
        locations=("/usr/lib/jvm/*",),
        image="docker.io/library/maven:3-eclipse-temurin-{}",
    ),
    "golangci-lint": Program("golangci-lint", ("golangci-lint",)),
    "postgres": Program("postgres", ("postgresql",), locations=("/usr/lib/postgresql/*",)),
    "redis": Program("redis-server", ("redis-server",)),
}


# Scripts that make a read-only toolchain behave like a runner's, which a job may install into.
ADAPTATIONS = {
    # ensurepip takes seconds, most of them to compile modules that are never imported.
    "python": """
python3 -I - <<'END'
import ensurepip, platform, sys, sysconfig, venv, zipfile
from pathlib import Path

home = Path.home() / ".job/python"
wheels = list(Path(ensurepip.__file__).parent.glob("_bundled/*.whl"))
venv.create(home, symlinks=True, with_pip=not wheels)
for wheel in wheels:
    zipfile.ZipFile(wheel).extractall(next(home.glob("lib/*/site-packages")))
for name in ("pip", "pip3", "pip" + sysconfig.get_python_version()):
    start = "from pip._internal.cli.main import main; raise SystemExit(main())"
    (home / "bin" / name).write_text(f"#!{home}/bin/python\\n{start}\\n")
    (home / "bin" / name).chmod(0o755)

# Many jobs tell uv to use only a Python that it installed, so this one is also listed there.
release = f"cpython-{platform.python_version()}-linux-{platform.machine()}-gnu"
listed = Path.home() / ".local/share/uv/python" / release / "bin"
listed.mkdir(parents=True)
for name in ("python", "python3", "python" + sysconfig.get_python_version()):
    (listed / name).symlink_to(sys.executable)
END
echo ~/.local/bin >> "$GITHUB_PATH"
echo ~/.job/python/bin >> "$GITHUB_PATH"
echo UV_PYTHON_DOWNLOADS=never >> "$GITHUB_ENV"
# Unlike pip, uv leaves compiling to the first import, which each fresh copy would then repeat.
echo "UV_COMPILE_BYTECODE=${UV_COMPILE_BYTECODE:-1}" >> "$GITHUB_ENV"
echo PIP_DISABLE_PIP_VERSION_CHECK=1 >> "$GITHUB_ENV"
[ -z "$UV_SYSTEM_PYTHON" ] || echo UV_SYSTEM_PYTHON=0 >> "$GITHUB_ENV"
""",
    "node": """
echo ~/.local/bin >> "$GITHUB_PATH"
echo "npm_config_prefix=$HOME/.local" >> "$GITHUB_ENV"
""",
    # conda-forge's Go names a compiler of its own, and has cgo off, which `-race` needs.
    "go": """
echo "$(go env GOPATH)/bin" >> "$GITHUB_PATH"
echo GOROOT= >> "$GITHUB_ENV"
command -v gcc || exit 0
printf '%s\\n' "CC=${CC:-gcc}" "CXX=${CXX:-g++}" "CGO_ENABLED=${CGO_ENABLED:-1}" >> "$GITHUB_ENV"
""",
    # The toolchain is already chosen, so rustup has nothing left to do.
    "rust": """
mkdir -p ~/.cargo/bin
echo '#!/bin/sh' > ~/.cargo/bin/rustup
chmod +x ~/.cargo/bin/rustup
echo ~/.cargo/bin >> "$GITHUB_PATH"
""",
    "java": """
java=$(readlink -f "$(command -v java)")
echo "JAVA_HOME=${java%/bin/java}" >> "$GITHUB_ENV"
""",
}

# For a local checkout, or a job that sets no Python up: a virtual environment that pip can write
# to, in which the packages and programs of the Python on the caller's PATH still work.
EXTEND_CALLERS_PYTHON = """
import os, site, sysconfig, venv
from importlib.util import find_spec
from pathlib import Path

home = Path.home() / ".job/python"
venv.create(home, symlinks=True, with_pip=not find_spec("pip"))
lines = [f"import site; site.addsitedir({folder!r})\\n" for folder in site.getsitepackages()]
(next(home.glob("lib/*/site-packages")) / "caller.pth").write_text("".join(lines))
for program in Path(sysconfig.get_path("scripts")).glob("*"):
    copy = home / "bin" / program.name
    if copy.exists() or not (program.is_file() and os.access(program, os.R_OK)):
        continue
    with program.open("rb") as stream:
        if (first := stream.readline(500)).startswith(b"#!") and b"python" in first:
            copy.write_bytes(f"#!{home}/bin/python\\n".encode() + stream.read())
            copy.chmod(0o755)
Path(os.environ["GITHUB_PATH"]).write_text(f"{home}/bin\\n")
"""


def version_in(text: str) -> str:
    found = re.search(r"\d+(\.\d+){1,2}", text)
    return found[0] if found else ""


def numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]


def distance(wanted: str, version: str) -> tuple[int, int]:
    """A sort key, smaller where the first number that differs comes later, and differs less."""
    for index, (ours, theirs) in enumerate(zip(numbers(wanted), numbers(version), strict=False)):
        if ours != theirs:
            return -index, abs(ours - theirs)
    return -len(numbers(wanted)), 0


def satisfies(version: str, wanted: str) -> bool:
    if wanted.startswith(">="):
        return numbers(version) >= numbers(wanted)
    return bool(version) and (not wanted or f"{version}.".startswith(f"{wanted}."))
