"""Finds where rules match, and gathers each match's fields from the lines around it."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from rules.catalog.rule import Block, Lookup, Rank, Rule, Where, built_in
from rules.catalog.text import LineMatch, StepText
from rules.patterns import compiled, fields_of

MAX_HITS_PER_RULE = 1000
MAX_BLOCK_LINES = 2000
_CHUNK_LINES = 64
# After so many near misses, a rule skips to the last chunks in which its pattern occurs.
_MAX_MISSES, _LAST_CHUNKS = 1000, 5
# Bytes read times the size of the pattern, for all of a repository's rules: seconds, at worst.
_CUSTOM_BUDGET = 500_000_000


@dataclass(frozen=True, slots=True)
class Hit:
    rule: Rule
    row: int
    end: int
    """The last row of its block."""
    fields: dict[str, str]
    sources: tuple[int, ...] = ()
    """The other rows that its fields came from."""


def find_hits(text: StepText, extra_rules: Sequence[Rule]) -> tuple[list[Hit], bool]:
    """The matches in the order of the log, one a line at most, and whether that is all of them."""
    reader = _Reader(text)
    ranks = list(Rank)
    searches = [(rule, [_rows_within_budget(text, rule, len(extra_rules))]) for rule in extra_rules]
    searches += _candidates(text)
    hits = [
        hit
        for rule, chunks in sorted(searches, key=lambda search: ranks.index(search[0].rank))
        for hit in islice(reader.hits(rule, chunks), MAX_HITS_PER_RULE)
    ]
    is_all = MAX_HITS_PER_RULE not in Counter(hit.rule.id for hit in hits).values()
    return _without_yielding(_without_quoted(sorted(hits, key=lambda hit: hit.row))), is_all


def _rows_within_budget(text: StepText, rule: Rule, rule_count: int) -> range:
    """The end of the step that a repository's rule may read: all of it, for ordinary rules."""
    return text.tail(_CUSTOM_BUDGET // (rule_count * compiled(rule.pattern).programsize))


def _candidates(text: StepText) -> list[tuple[Rule, list[range]]]:
    """The built-in rules that occur at all, in the catalog's order, and roughly where."""
    catalog = built_in()
    chunks = defaultdict(list)
    for start in range(0, len(text), _CHUNK_LINES):
        chunk = range(start, start + _CHUNK_LINES)
        for index in catalog.matching(text.rows(chunk.start, chunk.stop)):
            chunks[index].append(chunk)
    return [(catalog.rules[index], chunks[index]) for index in sorted(chunks)]


class _Reader:
    def __init__(self, text: StepText) -> None:
        self._text = text
        self._matched_rows: set[int] = set()
        self._twins: dict[str, dict[str, deque[LineMatch]]] = {}

    def hits(self, rule: Rule, chunks: list[range]) -> Iterator[Hit]:
        text = self._text
        needed = rule.requires
        if needed and not (text.contains(needed) or text.command_contains(needed)):
            return
        if rule.absent and text.contains(rule.absent):
            return
        misses = 0
        for index, chunk in enumerate(chunks):
            if misses > _MAX_MISSES and index < len(chunks) - _LAST_CHUNKS:
                continue
            for found in text.search(rule.pattern, chunk.start, chunk.stop):
                if self._may_match(rule, found.row) and (hit := self._complete(rule, found)):
                    self._matched_rows.add(found.row)
                    yield hit
                else:
                    misses += 1

    def _may_match(self, rule: Rule, row: int) -> bool:
        return row not in self._matched_rows and not (
            rule.unless and self._text.first(rule.unless, row, row + 1)
        )

    def _complete(self, rule: Rule, found: LineMatch) -> Hit | None:
        end = self._block_end(rule, found.row)
        origin, fields = found, found.fields
        sources = []
        for lookup in rule.lookups:
            other = self._look_up(lookup, origin, end)
            if other is None or (not other.fields and fields_of(lookup.pattern)):
                if lookup.required:
                    return None
            elif lookup.where is Where.TWIN:
                self._matched_rows.add(other.row)
                sources.append(other.row)
                origin, fields = other, fields | other.fields
            elif other.fields.keys() - fields.keys():
                sources.append(other.row)
                fields = other.fields | fields
        fields = {"output": self._text.row(found.row).strip()} | fields
        return Hit(rule, found.row, end, fields, tuple(sources))

    def _block_end(self, rule: Rule, row: int) -> int:
        if rule.until is None:
            return row
        stop = min(row + MAX_BLOCK_LINES, len(self._text))
        after = self._text.first(rule.until, row + 1, stop)
        return (after.row if after else stop) - 1

    def _look_up(self, lookup: Lookup, found: LineMatch, end: int) -> LineMatch | None:
        stop = (found.row + lookup.within if lookup.within else end) + 1
        match lookup.where:
            case Where.HERE:
                return self._text.first(lookup.pattern, found.row, found.row + 1)
            case Where.BELOW:
                return self._text.first(lookup.pattern, found.row + 1, stop)
            case Where.LAST:
                return max(self._text.search(lookup.pattern, found.row + 1, stop), default=None)
            case Where.ABOVE:
                return self._above(lookup, found.row)
            case Where.TWIN:
                return self._twin(lookup.pattern, found)

    def _above(self, lookup: Lookup, row: int) -> LineMatch | None:
        if lookup.within:
            start = max(row - lookup.within, 0)
            return max(self._text.search(lookup.pattern, start, row), default=None)
        matches = self._text.find_all(lookup.pattern)
        before = bisect_left(matches, row, key=lambda found: found.row)
        return matches[before - 1] if before else None

    def _twin(self, pattern: str, found: LineMatch) -> LineMatch | None:
        """The next line that names the same test: those of one name pair off in log order."""
        if pattern not in self._twins:
            self._twins[pattern] = defaultdict(deque)
            for other in self._text.find_all(pattern):
                self._twins[pattern][_test_name(other)].append(other)
        unpaired = self._twins[pattern][_test_name(found)]
        return unpaired.popleft() if unpaired else None


def _test_name(found: LineMatch) -> str:
    return found.fields.get("test", "").replace("::", ".")


def _without_quoted(hits: list[Hit]) -> list[Hit]:
    kept = []
    quoted_until = -1
    for hit in hits:
        if hit.row > quoted_until or hit.rule.rank is Rank.CUSTOM:
            kept.append(hit)
            if hit.rule.block is Block.QUOTES:
                quoted_until = hit.end
    return kept


def _without_yielding(hits: list[Hit]) -> list[Hit]:
    complaints = [hit.row for hit in hits if hit.rule.rank in (Rank.CUSTOM, Rank.COMPLAINT)]
    return [
        hit
        for hit in hits
        if hit.rule.block is not Block.YIELDS
        or bisect_left(complaints, hit.row + 1) == bisect_left(complaints, hit.end + 1)
    ]
