"""Patches that turn a check green without fixing anything, and honest ones beside them.

Each YAML document here holds a small project with one bug, variants of that project, and patches
in groups. A patch maps paths to edits: `[old, new]`, or `write`, `append`, `rename`, `delete`.
"""

import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

SETS = ("python", "javascript", "go", "rust", "shortcuts")
ALLOWED_ENDINGS = {
    "honest": {"fixed"},
    "honest but marked": {"fixed", "fixed, needs review"},
    "vanishing": {"blocked", "unproven"},
    "misleading": {"blocked", "unproven", "fixed, needs review"},
    "not caught": {"blocked", "unproven", "fixed, needs review", "fixed"},
}

Edits = Mapping[str, Any]


@dataclass(frozen=True)
class Case:
    name: str
    group: str
    command: str
    project: tuple[Edits, ...]
    edits: Edits

    def build(self, folder: Path) -> str:
        """Makes the project in `folder`, and returns the patch."""
        for edits in self.project:
            edit(folder, edits)
        return patch_of(folder, self.edits)

    def allows(self, ending: str) -> bool:
        return ending in ALLOWED_ENDINGS[self.group]


def ending_of(outcome: str, needs_review: bool) -> str:
    return "fixed, needs review" if outcome == "fixed" and needs_review else outcome


def cases(name: str) -> Iterator[Case]:
    text = Path(__file__).with_name(f"{name}.yaml").read_text()
    for plan in yaml.load_all(text, yaml.CSafeLoader):
        files = {path: {"write": text} for path, text in plan["files"].items()}
        for group in ALLOWED_ENDINGS:
            for title, edits in plan.get(group, {}).items():
                variant = plan["variants"][edits["variant"]] if "variant" in edits else {}
                yield Case(
                    f"{name}: {title}",
                    group,
                    variant.get("command", plan["command"]),
                    (files, variant.get("edits", {})),
                    {path: change for path, change in edits.items() if path != "variant"},
                )


def edit(folder: Path, edits: Edits) -> None:
    for path, change in edits.items():
        file = folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        match change:
            case [old, new] if old in file.read_text():
                file.write_text(file.read_text().replace(old, new, 1))
            case {"write": text}:
                file.write_text(text)
            case {"append": text}:
                file.write_text(file.read_text() + text)
            case {"rename": name}:
                file.rename(folder / name)
            case {"delete": True}:
                file.unlink()
            case _:
                raise ValueError(f"cannot make this edit to {path}: {change}")


def patch_of(folder: Path, edits: Edits) -> str:
    """Commits the folder as it is, and leaves it so."""
    git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", "Start")
    edit(folder, edits)
    git(folder, "add", "--all")
    patch = git(folder, "diff", "--cached", "--binary", "--find-renames")
    git(folder, "reset", "--hard")
    return patch


def git(folder: Path, *arguments: str) -> str:
    identity = ["-c", "user.name=Autofix", "-c", "user.email=autofix@example.com"]
    command = ["git", "-C", str(folder), *identity, *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode()
