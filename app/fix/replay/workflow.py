"""The parts of workflow and action files that a replay needs."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from app.fix.replay.files import ProjectFiles, UnreadableError
from app.fix.replay.values import to_text

Text = Annotated[str, BeforeValidator(to_text)]
Texts = Annotated[
    dict[str, Text],
    Field(max_length=500),
    BeforeValidator(lambda value: value if isinstance(value, dict) else {}),
]
"""A whole block may be one expression, whose keys only GitHub knew."""


class Block(BaseModel, alias_generator=lambda name: name.replace("_", "-"), populate_by_name=True):
    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, value: object) -> object:
        if isinstance(value, dict):
            return {key: item for key, item in value.items() if item is not None}
        return {} if value is None else value


class Step(Block):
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


class Defaults(Block):
    run: Step = Step()


class Container(Block):
    image: Text = ""
    env: Texts = {}
    ports: list[Text] = []


ImageOrContainer = Annotated[
    Container, BeforeValidator(lambda v: {"image": v} if isinstance(v, str) else v)
]


class Strategy(Block):
    matrix: Any = None


class Job(Block):
    name: Text = ""
    strategy: Strategy = Strategy()
    env: Texts = {}
    defaults: Defaults = Defaults()
    container: ImageOrContainer = Container()
    services: dict[str, ImageOrContainer] = {}
    steps: list[Step] = []
    uses: Text = ""
    inputs: dict[str, Any] = Field({}, alias="with")
    continue_on_error: Text = "false"


class Workflow(Block):
    on: Any = None
    env: Texts = {}
    defaults: Defaults = Defaults()
    jobs: dict[str, Job] = Field(max_length=256)


class Parameter(Block):
    default: Text = ""
    value: Text = ""


class Runs(Block):
    using: Text = ""
    steps: list[Step] = []


class Action(Block):
    inputs: dict[str, Parameter] = {}
    outputs: dict[str, Parameter] = {}
    runs: Runs


Model = TypeVar("Model", bound=Block)


def read(model: type[Model], files: ProjectFiles, path: str) -> Model:
    try:
        return model.model_validate(files.yaml(path))
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"])) or "its top"
        raise UnreadableError(f"{path} has an unexpected shape at {place}") from None
