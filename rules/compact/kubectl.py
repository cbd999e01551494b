"""Compacts what kubectl prints, logs aside: objects, tables and descriptions, unhealthy first."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import yaml

from rules.compact.jsonpath import Columns, PathError, Template
from rules.compact.objects import summarise_objects
from rules.compact.outline import Concern, minified, outline, pruned, sounds_bad
from rules.compact.secrets import MAX_DEPTH, hide_in_json, hide_in_text, parse_json
from rules.compact.truncation import shorten
from rules.secrets import Redactor

MAX_SECTION_LINES = 60
MAX_LISTING_LINES = 12
MAX_LINE_CHARS = 700
MAX_TABLE_CHARS = 7500
MANY_ROWS = 20

_NOISE = re.compile(
    r"(Container ID|Image ID|Host Ports?|Machine ID|System UUID|Boot ID|UID|Resource Version"
    r"|Self Link|Managed Fields|IPs|PodCIDRs|hugepages-\w+|kube-api-access-\w+|default-token-\w+):"
    r"|(?!Endpoints|Selector)[\w -]+:\s*<(none|unset|nil)>$|Priority:\s+0$|[- ]+$|=+$"
    r"|/var/run/secrets/kubernetes.io/serviceaccount from|hugepages-\w+ +0"
    r"|node.kubernetes.io/(not-ready|unreachable):NoExecute op=Exists for 300s"
)
_STATE_LINE = re.compile(r"^ *(?:(?:Status|Reason|Phase): +(\S+)|(Warning) )", re.MULTILINE)
_TITLE = re.compile(r"\S+(?: \S+)*")
_HEADER = re.compile(r"(?=.*\S {2,}\S)(?>(?:[A-Z][A-Z0-9_./%-]*(?:\(\S+\))? *)+)")
_GAP = re.compile(r" {2,}")
_STATE_COLUMNS = re.compile(r"STATUS|STATE|PHASE|HEALTH|^TYPE$|EXTERNAL-IP|TARGETS")
_EMPTY = ("", "<none>", "<unset>")
_Row = dict[str, str]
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


def _yaml_as_json(output: str) -> str | None:
    """Converts a saved YAML file. A live call always asks kubectl for JSON."""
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


def _compact_text(text: str) -> str:
    if _is_table(text):
        return _compact_tables(text)
    if text.startswith("Name:"):
        return _compact_descriptions(text)
    if all(line[:1].isalnum() and "   " in line for line in text.splitlines()):
        rows = [line.split() for line in text.splitlines()]  # a table without its header
        rows.sort(key=lambda cells: not any(map(sounds_bad, cells[1:4])))
        return "\n".join(map(" ".join, rows))
    return text


def _compact_descriptions(text: str) -> str:
    objects = re.split(r"\n\n+(?=Name: )", text.strip())
    objects.sort(key=lambda one: -sum(map(sounds_bad, map("".join, _STATE_LINE.findall(one)))))
    return "\n\n".join(map(_compact_description, objects))


def _compact_description(text: str) -> str:
    if "\nData\n====\n" in text:  # a ConfigMap, whose files must keep their layout
        return text
    sections = [_compact_section(section) for section in re.split(r"\n(?=\S)", text)]
    # Events close a description, where the cap would take them first.
    sections.sort(key=lambda lines: _section_rank(lines[0]) if lines else 0)
    return "\n".join(line for lines in sections for line in lines)


def _section_rank(title: str) -> int:
    urgent = ("Name:", "Namespace:", "Status:", "Reason:", "Message:", "Conditions:", "Events:")
    return next((rank for rank, start in enumerate(urgent) if title.startswith(start)), len(urgent))


def _compact_section(section: str) -> list[str]:
    lines = list(_without_noise(section.split("\n")))
    if section.startswith("Events:"):
        lines[2:] = sorted(lines[:1:-1], key=lambda line: not line.startswith(" Warning"))
        limit = max(MAX_LISTING_LINES, 2 + sum(line.startswith(" Warning") for line in lines))
    else:
        limit = MAX_LISTING_LINES if section.startswith("Non-terminated") else MAX_SECTION_LINES
    if len(lines) > limit and not re.match(r"(Init )?Containers:|Pod Template:|Status:", section):
        how = "`events --for`" if section.startswith("Events:") else "`get`"
        lines[limit:] = [f" [cut: {len(lines) - limit} more lines; use {how}]"]
    return lines


def _without_noise(lines: list[str]) -> Iterator[str]:
    dropped_below = None
    for line in lines:
        content = line.strip()
        indent = len(line) - len(line.lstrip())
        if not content or (dropped_below is not None and indent > dropped_below):
            continue
        dropped_below = indent if _NOISE.match(content) else None
        if dropped_below is None:
            yield " " * min((indent + 1) // 2, 6) + shorten(content, MAX_LINE_CHARS)


def _is_table(text: str) -> bool:
    return bool(_HEADER.fullmatch(text.partition("\n")[0][:2000]))


def _compact_tables(text: str) -> str:
    """Compacts one table, or the several that `get all` prints with empty lines between them."""
    blocks = re.split(r"\n\s*\n", text.strip("\n"))
    max_chars = MAX_TABLE_CHARS // len(blocks)
    tables = [
        _compact_table(one, max_chars) if _is_table(one) else (Concern.NONE, one) for one in blocks
    ]
    return "\n\n".join(table for _, table in sorted(tables, key=lambda table: -table[0]))


def _compact_table(block: str, max_chars: int) -> tuple[Concern, str]:
    header, *lines = block.split("\n")
    titles = _TITLE.findall(header)
    bounds = list(pairwise([*(title.start() for title in _TITLE.finditer(header)), None]))
    rows = [dict(zip(titles, _cells(line, bounds), strict=True)) for line in lines]
    if "LAST SEEN" in titles:
        rows.reverse()  # kubectl prints the newest event last
    concerns, rows = _ranked(rows, states=list(filter(_STATE_COLUMNS.search, titles)))
    titles = [title for title in titles if any(row[title] not in _EMPTY for row in rows)] or titles
    notes = [_overview(rows, titles, concerns)] if len(rows) > MANY_ROWS else []
    table = _as_table(rows, titles)
    if len(table) > max_chars and "LABELS" in titles:
        titles.remove("LABELS")
        notes.append("[cut: LABELS; ask for fewer objects, or use -L KEY]")
        table = _as_table(rows, titles)
    return max(concerns, default=Concern.NONE), "\n".join([*notes, table])


def _cells(line: str, bounds: list[tuple[int | None, int | None]]) -> list[str]:
    """Splits a row at its gaps, which survive redaction, or by position if a cell is empty."""
    cells = _GAP.split(line.strip(), maxsplit=len(bounds) - 1)
    return cells if len(cells) == len(bounds) else [line[a:b].strip() for a, b in bounds]


def _ranked(rows: list[_Row], states: list[str]) -> tuple[list[Concern], list[_Row]]:
    """Sorts unhealthy rows first, and among them rare statuses, which might otherwise be cut."""
    counts = Counter(row.get("STATUS") for row in rows)

    def rank(pair: tuple[Concern, _Row]) -> tuple[int, int]:
        concern, row = pair
        return -concern, counts[row.get("STATUS")] if concern >= Concern.NOT_READY else 0

    ranked = sorted(((_concern(row, states), row) for row in rows), key=rank)
    return [concern for concern, _ in ranked], [row for _, row in ranked]


def _concern(row: _Row, states: list[str]) -> Concern:
    if any(sounds_bad(row[title]) for title in states):
        return Concern.BROKEN
    if any(row[title] in ("Completed", "Succeeded", "Complete") for title in states):
        return Concern.NONE
    ready, slash, wanted = row.get("READY", row.get("COMPLETIONS", "")).partition("/")
    is_short = ready != (wanted if slash else row.get("DESIRED", ready))
    if is_short or "False" in (ready, row.get("AVAILABLE")) or row.get("ENDPOINTS") == "<none>":
        return Concern.NOT_READY
    return Concern.NONE if row.get("RESTARTS", "0").startswith("0") else Concern.RESTARTED


def _overview(rows: list[_Row], titles: list[str], concerns: list[Concern]) -> str:
    """Counts the rows by status, which still holds where the table's end is cut."""
    title = next((title for title in ("STATUS", "REASON") if title in titles), None)
    counts = Counter(row[title] for row in rows).items() if title else ()
    totals = ", ".join(f"{count} {state}" for state, count in counts)
    unhealthy = sum(concern >= Concern.NOT_READY for concern in concerns)
    warning = f"; {unhealthy} unhealthy, shown first" if unhealthy else ""
    return shorten(f"{len(rows)} rows{warning}. {totals}", 400)


def _as_table(rows: list[_Row], titles: list[str]) -> str:
    lines = ("  ".join(shorten(row[title], 600) or "-" for title in titles) for row in rows)
    return "\n".join(["  ".join(titles), *lines])
