"""What stands in for the usual actions. The table is in actions.yml."""

from fnmatch import fnmatchcase
from importlib.resources import files

import yaml
from pydantic import Field

from app.domain.recipe import ToolchainName
from app.fix.replay.expressions import holds
from app.fix.replay.workflow import WorkflowModel


class StandIn(WorkflowModel, extra="forbid"):
    condition: str = Field("true", alias="if")
    inputs: dict[str, str] = {}  # noqa: RUF012
    toolchain: ToolchainName | None = None
    version: str = ""
    version_file: str = ""
    tool: str = ""
    install: str = ""
    run: str = ""
    working_directory: str = ""
    env: dict[str, str] = {}  # noqa: RUF012
    outputs: dict[str, str] = {}  # noqa: RUF012


class StandIns:
    def __init__(self) -> None:
        table = yaml.safe_load(files(__package__).joinpath("actions.yml").read_text())
        self._table = {pattern: StandIn.model_validate(entry) for pattern, entry in table.items()}

    def find(self, action: str, inputs: dict[str, str]) -> StandIn | None:
        for pattern, entry in self._table.items():
            if fnmatchcase(action.lower(), pattern) and holds(entry.condition, {"inputs": inputs}):
                return entry
        return None
