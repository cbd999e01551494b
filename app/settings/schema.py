"""A settings file's JSON Schema, which accepts the same shorthands as the loader."""

import ast
import inspect
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from app.settings.loading import Section


class _Generator(GenerateJsonSchema):
    def function_before_schema(
        self, schema: core_schema.BeforeValidatorFunctionSchema
    ) -> JsonSchemaValue:
        """Accepts one item in place of a list."""
        many = super().function_before_schema(schema)
        return self.get_union_of_schemas([many, many["items"]]) if "items" in many else many

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        """Accepts null, since a key with nothing after it means its default."""
        described = super().default_schema(schema)
        if "$ref" in described:  # Its own keys show their defaults.
            described.pop("default", None)
        default = {"default": described.pop("default")} if "default" in described else {}
        return {**self.get_union_of_schemas([described, {"type": "null"}]), **default}

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        """Describes each key by its docstring. pydantic would do that at every start."""
        described = super().model_schema(schema)
        for name, text in _docstrings(schema["cls"]):
            described["properties"][name]["description"] = text
        return described

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema(model: type[BaseModel]) -> JsonSchemaValue:
    described = model.model_json_schema(schema_generator=_Generator)
    return {"$schema": _Generator.schema_dialect, **described}


def _docstrings(section: type) -> Iterator[tuple[str, str]]:
    # Each `getsource` parses a whole module, and `Section` itself has no keys.
    bases = (base for base in section.__mro__ if issubclass(base, Section) and base is not Section)
    for source in map(inspect.getsource, bases):
        for pair in pairwise(ast.iter_child_nodes(ast.parse(source).body[0])):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    yield name, inspect.cleandoc(text)
