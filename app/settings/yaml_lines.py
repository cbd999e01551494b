"""Reads YAML into plain values, and remembers the line of each.

Numbers stay text until a setting says what they are, so `1.10`, `010` and `no` mean what they say.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import yaml

MAX_DEPTH = 20
WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
CHANNEL = re.compile(r" +(#\w[\w-]*) *\r?$", re.MULTILINE)
"""A Slack channel in place of a value, which YAML would read as a comment."""

Location = tuple[int | str, ...]


class DocumentError(Exception):
    def __init__(self, problem: str, line: int) -> None:
        super().__init__(problem)
        self.line = line


@dataclass
class Document:
    values: object = None
    lines: dict[Location, int] = field(default_factory=dict)

    def line_of(self, location: Location) -> int:
        """The line of a key, or of its section where the key is missing."""
        while location and location not in self.lines:
            location = location[:-1]
        return self.lines.get(location, 1)


def read_document(content: bytes) -> Document:
    """Raises DocumentError."""
    try:
        # Text that is copied from a web page can have no-break spaces.
        text = content.decode(json.detect_encoding(content)).replace("\xa0", " ")
        return _Reader(text).read()
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise DocumentError("this is not UTF-8; save the file as that", line) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise DocumentError(error.reason, line) from None
    except yaml.MarkedYAMLError as error:
        raise DocumentError(_describe(error, text), _line(error.problem_mark)) from None


def _describe(error: yaml.MarkedYAMLError, text: str) -> str:
    found = text[getattr(error.problem_mark, "index", 0) :][:1]
    if found == "\t":
        return "indent with spaces, not tabs"
    if "cannot start any token" in str(error.problem):
        return f"nothing can begin with {found} unless it is in quotes"
    if error.context_mark and _line(error.context_mark) != _line(error.problem_mark):
        return f"{error.problem} {error.context} that begins on line {_line(error.context_mark)}"
    return str(error.problem)


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._events: Iterator[yaml.Event] = yaml.parse(text, yaml.CSafeLoader)
        self._document = Document()

    def read(self) -> Document:
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and (value := self._value(event, ())) is not None:
                if self._document.values is not None:
                    raise _error("a second document begins after `---`; join the two", event)
                self._document.values = value
        return self._document

    def _value(self, event: yaml.Event, location: Location) -> object:
        # Aliases and deep nesting would let a small file cost a worker any amount of time.
        if isinstance(event, yaml.AliasEvent):
            raise _error("aliases are not supported; write the value out, or quote it", event)
        if len(location) > MAX_DEPTH:
            raise _error(f"nested more than {MAX_DEPTH} levels deep", event)
        if getattr(event, "tag", None):
            raise _error("tags are not supported; quote a value that begins with `!`", event)
        self._document.lines.setdefault(location, _line(event.start_mark))
        if isinstance(event, yaml.ScalarEvent):
            return self._scalar(event)
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(location)
        return [
            self._value(item, (*location, place)) for place, item in enumerate(self._item_events())
        ]

    def _mapping(self, location: Location) -> dict[str, object]:
        values: dict[str, object] = {}
        for key in self._item_events():
            if not isinstance(key, yaml.ScalarEvent):
                raise _error("a key must be plain text; quote a value that begins with `{`", key)
            if key.value in values:
                raise _error(f"{key.value} is set twice", key)
            self._document.lines[*location, key.value] = _line(key.start_mark)
            values[key.value] = self._value(next(self._events), (*location, key.value))
        return values

    def _scalar(self, event: yaml.ScalarEvent) -> object:
        if event.style:  # It is quoted.
            return event.value
        end = event.end_mark.index if event.end_mark else 0
        if not event.value and (meant := CHANNEL.match(self._text, end)):
            raise _error(f'{meant[1]} is read as a comment; write "{meant[1]}"', event)
        return WORDS.get(event.value.lower(), event.value)

    def _item_events(self) -> Iterator[yaml.Event]:
        """The events that begin the open collection's items. The caller reads each item whole."""
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event


def _error(problem: str, event: yaml.Event) -> DocumentError:
    return DocumentError(problem, _line(event.start_mark))


def _line(mark: object) -> int:
    return getattr(mark, "line", 0) + 1
