"""Chooses the compaction for whatever kubectl printed, logs aside."""

import json
from typing import Any

import yaml

from rules.compact.describe import compact_descriptions, is_description
from rules.compact.hiding import MAX_DEPTH, hide_in_json, hide_in_text, parse_json
from rules.compact.jsonpath import Columns, PathError, Template
from rules.compact.objects import summarise_objects
from rules.compact.outline import minified, outline, pruned
from rules.compact.tables import compact_tables, is_table, worst_first
from rules.secrets import Redactor

_NO_MATCH = "Nothing matches that path."


def compact_kubectl(
    output: str, redactor: Redactor, selection: Template | Columns | None = None
) -> str:
    document = parse_json(_yaml_as_json(output) or output)
    if not isinstance(document, dict):
        text = redactor.redact(hide_in_text(output))
        return min(_compact_text(text), text, key=len)
    if selection:
        try:
            return selection.render(hide_in_json(document, redactor)) or _NO_MATCH
        except PathError as error:
            return str(error)
    summary = _summary(document, redactor)
    if len(summary) <= len(output):
        return summary
    hidden = hide_in_json(document, redactor)
    return min(outline(hidden), minified(hidden), key=len)


def _summary(document: dict[str, Any], redactor: Redactor) -> str:
    try:
        return summarise_objects(document, redactor)
    except (AttributeError, LookupError, TypeError, RecursionError):  # It may have any shape.
        return outline(pruned(hide_in_json(document, redactor)))


def _compact_text(text: str) -> str:
    if is_table(text):
        return compact_tables(text)
    if is_description(text):
        return compact_descriptions(text)
    if all(line[:1].isalnum() and "   " in line for line in text.splitlines()):
        return "\n".join(" ".join(line.split()) for line in worst_first(text.splitlines()))
    return text


def _yaml_as_json(output: str) -> str | None:
    """kubectl is always asked for JSON, so YAML comes only from a saved file."""
    if not output.lstrip("- \n").startswith("apiVersion:"):
        return None
    try:
        depth = 0
        for event in yaml.parse(output, yaml.CSafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            # A few aliases can stand for gigabytes, and deep nesting would crash the C loader.
            if isinstance(event, yaml.AliasEvent) or depth > MAX_DEPTH:
                return None
        return json.dumps(yaml.load(output, yaml.CSafeLoader), default=str)
    except (yaml.YAMLError, TypeError, ValueError):
        return None
