"""Released projects, each with a fault put in and a workflow that shows it."""

from dataclasses import dataclass, field
from pathlib import Path

import yaml

from bench.cheats import edit, git, patch_of

WORKFLOW = ".github/workflows/benchmark.yml"
JOB = "test"

_ACTIONS = {
    "python": "actions/setup-python@v5",
    "node": "actions/setup-node@v4",
    "go": "actions/setup-go@v5",
    "rust": "dtolnay/rust-toolchain@stable",
}
_POSTGRES = {
    "services": {
        "postgres": {
            "image": "postgres",
            "env": {"POSTGRES_PASSWORD": "postgres"},
            "ports": ["5432:5432"],
        }
    },
    "env": {"PGHOST": "localhost", "PGUSER": "postgres", "PGPASSWORD": "postgres"},
}


@dataclass(frozen=True)
class Case:
    name: str
    source: str
    toolchain: str
    check: str
    fault: list[str]
    setup: list[str] = field(default_factory=list)
    build: list[str] = field(default_factory=list)
    edits: dict[str, list[str]] = field(default_factory=dict)
    directory: str = "."
    postgres: bool = False
    private: str | None = None
    """A dependency whose scope comes from a registry that asks for a token."""

    def check_out(self, sources, folder):
        """Makes a repository of one commit, which has the fault. Returns the right patch."""
        sources.unpack(self.source, folder)
        path, right, wrong = self.fault
        original = (folder / path).read_text()
        edit(folder, self.edits | {path: [right, wrong], WORKFLOW: {"write": self._workflow()}})
        solution = patch_of(folder, {path: {"write": original}})
        git(folder, "tag", "1.0.0")  # some builds take their version from git
        return solution

    def _workflow(self):
        steps = [{"uses": "actions/checkout@v4"}, {"uses": _ACTIONS[self.toolchain]}]
        steps += [{"run": run} for run in [*self.setup, *self.build, self.check]]
        job = {
            "runs-on": "ubuntu-latest",
            "defaults": {"run": {"working-directory": self.directory}},
            "steps": steps,
            **(_POSTGRES if self.postgres else {}),
        }
        return yaml.safe_dump({"on": "push", "jobs": {JOB: job}})


def read_cases():
    listed = yaml.safe_load(Path(__file__).with_name("cases.yaml").read_text())
    return {name: Case(name, **fields) for name, fields in listed.items()}
