"""The parts of workflow and action files that a replay needs, and the substitutes for actions."""

from fnmatch import fnmatchcase
from functools import cache
from importlib import resources
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from app.domain.recipe import ToolchainName
from app.fix.replay.expressions import evaluate_condition
from app.fix.replay.files import ProjectFiles, UnreadableError
from app.fix.replay.values import to_text

Text = Annotated[str, BeforeValidator(to_text)]
Texts = Annotated[
    dict[str, Text],
    Field(max_length=500),
    BeforeValidator(lambda value: value if isinstance(value, dict) else {}),
]
"""A block such as `env`. One that is a single expression is read as empty."""


class WorkflowModel(
    BaseModel, alias_generator=lambda name: name.replace("_", "-"), populate_by_name=True
):
    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, value: object) -> object:
        if isinstance(value, dict):
            return {key: item for key, item in value.items() if item is not None}
        return {} if value is None else value


class StepDefinition(WorkflowModel):
    id: Text = ""
    name: Text = ""
    condition: Text = Field("true", alias="if")
    uses: Text = ""
    inputs: Texts = Field({}, alias="with")
    run: Text = ""
    shell: Text = ""
    working_directory: Text = ""
    env: Texts = {}
    continue_on_error: Text = "false"


class Defaults(WorkflowModel):
    run: StepDefinition = StepDefinition()


class JobContainer(WorkflowModel):
    image: Text = ""
    env: Texts = {}
    ports: list[Text] = []


ImageOrContainer = Annotated[
    JobContainer, BeforeValidator(lambda v: {"image": v} if isinstance(v, str) else v)
]


class Strategy(WorkflowModel):
    matrix: Any = None


class JobDefinition(WorkflowModel):
    name: Text = ""
    runs_on: Any = None
    strategy: Strategy = Strategy()
    env: Texts = {}
    defaults: Defaults = Defaults()
    container: ImageOrContainer = JobContainer()
    services: dict[str, ImageOrContainer] = {}
    steps: list[StepDefinition] = []
    uses: Text = ""
    inputs: dict[str, Any] = Field({}, alias="with")
    continue_on_error: Text = "false"


class Workflow(WorkflowModel):
    on: Any = None
    env: Texts = {}
    defaults: Defaults = Defaults()
    jobs: dict[str, JobDefinition] = Field(max_length=256)


class Parameter(WorkflowModel):
    default: Text = ""
    value: Text = ""


class ActionRuns(WorkflowModel):
    using: Text = ""
    steps: list[StepDefinition] = []


class Action(WorkflowModel):
    inputs: dict[str, Parameter] = {}
    outputs: dict[str, Parameter] = {}
    runs: ActionRuns


class ActionSubstitute(WorkflowModel, extra="forbid"):
    """What a replay does in place of an action. actions.yml describes the fields."""

    condition: str = Field("true", alias="if")
    inputs: dict[str, str] = {}
    toolchain: ToolchainName | None = None
    version: str = ""
    version_file: str = ""
    tool: str = ""
    install: str = ""
    run: str = ""
    working_directory: str = ""
    env: dict[str, str] = {}
    outputs: dict[str, str] = {}


Model = TypeVar("Model", bound=WorkflowModel)


def read(model: type[Model], files: ProjectFiles, path: str) -> Model:
    try:
        return model.model_validate(files.yaml(path))
    except ValidationError as error:
        location = ".".join(map(str, error.errors()[0]["loc"])) or "its top"
        raise UnreadableError(f"{path} has an unexpected shape at {location}") from None


def find_substitute(action: str, inputs: dict[str, str]) -> ActionSubstitute | None:
    for pattern, substitute in _substitutes().items():
        matches = fnmatchcase(action.lower(), pattern)
        if matches and evaluate_condition(substitute.condition, {"inputs": inputs}):
            return substitute
    return None


@cache
def _substitutes() -> dict[str, ActionSubstitute]:
    table = yaml.safe_load(resources.files(__package__).joinpath("actions.yml").read_text())
    return {pattern: ActionSubstitute.model_validate(entry) for pattern, entry in table.items()}
