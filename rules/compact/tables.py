"""kubectl's tables: unhealthy rows first, and no padding."""

import re
from collections import Counter
from itertools import pairwise

from rules.compact.fitting import shorten
from rules.compact.outline import Concern, sounds_bad

MAX_TABLE_CHARS = 7500
MANY_ROWS = 20

_TITLE = re.compile(r"\S+(?: \S+)*")
_HEADER = re.compile(r"(?=.*\S {2,}\S)(?>(?:[A-Z][A-Z0-9_./%-]*(?:\(\S+\))? *)+)")
_GAP = re.compile(r" {2,}")
_STATES = re.compile(r"STATUS|STATE|PHASE|HEALTH|^TYPE$|EXTERNAL-IP|TARGETS")
_EMPTY = ("", "<none>", "<unset>")

Row = dict[str, str]


def is_table(text: str) -> bool:
    return bool(_HEADER.fullmatch(text.partition("\n")[0][:2000]))


def compact_tables(text: str) -> str:
    """`get all` prints several, with an empty line between them."""
    blocks = re.split(r"\n\s*\n", text.strip("\n"))
    room = MAX_TABLE_CHARS // len(blocks)
    tables = [_compact(one, room) if is_table(one) else (Concern.NONE, one) for one in blocks]
    return "\n\n".join(table for _, table in sorted(tables, key=lambda table: -table[0]))


def worst_first(lines: list[str]) -> list[str]:
    """For rows that come without titles."""
    return sorted(lines, key=lambda line: not any(map(sounds_bad, line.split()[1:4])))


def _compact(block: str, room: int) -> tuple[Concern, str]:
    header, *lines = block.split("\n")
    titles = _TITLE.findall(header)
    bounds = list(pairwise([*(title.start() for title in _TITLE.finditer(header)), None]))
    rows = [dict(zip(titles, _cells(line, bounds), strict=True)) for line in lines]
    if "LAST SEEN" in titles:
        rows.reverse()  # kubectl prints the newest event last
    concerns, rows = _ranked(rows, states=list(filter(_STATES.search, titles)))
    titles = [title for title in titles if any(row[title] not in _EMPTY for row in rows)] or titles
    notes = [_overview(rows, titles, concerns)] if len(rows) > MANY_ROWS else []
    table = _spell(rows, titles)
    if len(table) > room and "LABELS" in titles:
        titles.remove("LABELS")
        notes.append("[cut: LABELS; ask for fewer objects, or use -L KEY]")
        table = _spell(rows, titles)
    return max(concerns, default=Concern.NONE), "\n".join([*notes, table])


def _cells(line: str, bounds: list[tuple[int | None, int | None]]) -> list[str]:
    """By the gaps, which survive redaction, unless an empty cell leaves only the positions."""
    cells = _GAP.split(line.strip(), maxsplit=len(bounds) - 1)
    return cells if len(cells) == len(bounds) else [line[a:b].strip() for a, b in bounds]


def _ranked(rows: list[Row], states: list[str]) -> tuple[list[Concern], list[Row]]:
    """Among unhealthy rows a rare status comes first, so that a common one cannot crowd it out."""
    counts = Counter(row.get("STATUS") for row in rows)

    def rank(pair: tuple[Concern, Row]) -> tuple[int, int]:
        concern, row = pair
        return -concern, counts[row.get("STATUS")] if concern >= Concern.NOT_READY else 0

    ranked = sorted(((_concern(row, states), row) for row in rows), key=rank)
    return [concern for concern, _ in ranked], [row for _, row in ranked]


def _concern(row: Row, states: list[str]) -> Concern:
    if any(sounds_bad(row[title]) for title in states):
        return Concern.BROKEN
    if any(row[title] in ("Completed", "Succeeded", "Complete") for title in states):
        return Concern.NONE
    ready, slash, wanted = row.get("READY", row.get("COMPLETIONS", "")).partition("/")
    is_short = ready != (wanted if slash else row.get("DESIRED", ready))
    if is_short or "False" in (ready, row.get("AVAILABLE")) or row.get("ENDPOINTS") == "<none>":
        return Concern.NOT_READY
    return Concern.NONE if row.get("RESTARTS", "0").startswith("0") else Concern.RESTARTED


def _overview(rows: list[Row], titles: list[str], concerns: list[Concern]) -> str:
    """What holds for the whole table, even where its end is cut."""
    title = next((title for title in ("STATUS", "REASON") if title in titles), None)
    counts = Counter(row[title] for row in rows).items() if title else ()
    tally = ", ".join(f"{count} {state}" for state, count in counts)
    unhealthy = sum(concern >= Concern.NOT_READY for concern in concerns)
    warning = f"; {unhealthy} unhealthy, shown first" if unhealthy else ""
    return shorten(f"{len(rows)} rows{warning}. {tally}", 400)


def _spell(rows: list[Row], titles: list[str]) -> str:
    lines = ("  ".join(shorten(row[title], 600) or "-" for title in titles) for row in rows)
    return "\n".join(["  ".join(titles), *lines])
