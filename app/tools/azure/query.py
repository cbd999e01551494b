"""`--query`, applied by us to redacted output: az would apply it to the secrets too."""

import json
from math import prod
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from app.errors import RefusedError
from rules.compact.azure import Query

MAX_GROWTH = 200

_CHAINS = ("pipe", "subexpression", "index_expression", "projection", "value_projection")


def compile_query(expression: str) -> Query:
    try:
        compiled = jmespath.compile(expression)
        growth = _growth(compiled.parsed)
    except (JMESPathError, RecursionError) as error:
        raise RefusedError(f"Write --query in JMESPath, as in [].name. {error}") from None
    if growth > MAX_GROWTH:
        raise RefusedError("--query copies its input too many times. Select each field once.")

    def query(document: Any) -> Any:
        try:
            return compiled.search(document)
        except (JMESPathError, TypeError, ValueError) as error:
            return f"--query failed: {error}"

    return query


def _growth(node: dict[str, Any]) -> int:
    """How many copies of its input an expression can make: `[@,@]|[@,@]` makes four."""
    if node["type"] == "literal":  # A list that is spelt out can be projected over like any other.
        return 1 if isinstance(node["value"], str) else 1 + json.dumps(node["value"]).count(",")
    children = [_growth(child) for child in node["children"] if isinstance(child, dict)]
    if node["type"] == "filter_projection":
        return children[0] * max(children[1:])
    if node["type"] == "function_expression":
        # These can multiply: one by its separator, the other by escaping quotes.
        if node["value"] == "join" and [one["type"] for one in node["children"][:1]] != ["literal"]:
            raise RefusedError("Give `join` its separator in quotes, as in join(',', [].name).")
        return prod(children) * (4 if node["value"] in ("join", "to_string") else 1)
    return prod(children) if node["type"] in _CHAINS else max(1, sum(children))
