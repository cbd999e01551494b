"""Decides which values are secrets, by their name, their syntax and what they look like."""

import re
from collections.abc import Callable, Iterable, Iterator

from rules.redaction import values
from rules.redaction.commands import password_starts
from rules.redaction.names import Certainty, SecretName, certainty_of, secret_names, words_of
from rules.redaction.quoting import line_before, read_value
from rules.redaction.syntaxes import Syntax, ValueStart, value_starts
from rules.redaction.values import ValueKind

Span = tuple[int, int]
Judge = Callable[[str, Syntax, str], bool]
"""Takes a name, the syntax that gives it a value, and the value."""

_GO_ADDRESS = re.compile(r"@(?:tcp|unix)\(")
_RESOURCE = re.compile(r"[a-z]+(?:[-/][a-z]+)+(?:-[a-z\d]{1,10})?")
_CERTAINTIES = (Certainty.CERTAIN, Certainty.LIKELY, Certainty.FAINT)
# For each syntax, the least that a value must look like under a name of each of those certainties.
_MIN_KIND = {
    Syntax.SETTING: (ValueKind.WORD, ValueKind.WORD, ValueKind.MIXED),
    Syntax.QUOTED: (ValueKind.WORD, ValueKind.WORDS, ValueKind.RANDOM),
    Syntax.LINE: (ValueKind.WORD, ValueKind.WORDS, ValueKind.RANDOM),
    Syntax.BARE: (ValueKind.WORDS, ValueKind.MIXED, ValueKind.RANDOM),
    Syntax.NEARBY: (ValueKind.MIXED, ValueKind.RANDOM, None),
}


def secrets_by_context(text: str) -> Iterator[Span]:
    yield from values_under(secret_names(text), text, is_secret)
    yield from unnamed_passwords(text)


def unnamed_passwords(text: str) -> Iterator[Span]:
    """Finds passwords in commands, and in Go's database addresses, which have no scheme."""
    for address in _GO_ADDRESS.finditer(text):
        if password := re.search(r":(?![$%{<*])([^\s:]+)$", line_before(text, address.start())):
            yield address.start() - len(password[1]), address.start()
    position = 0
    for start in sorted(password_starts(text), key=lambda start: start.offset):
        if start.offset >= position and (span := _secret_span(text, "PASSWORD", start, is_secret)):
            position = span[1]
            yield span


def values_under(names: Iterable[SecretName], text: str, judge: Judge) -> Iterator[Span]:
    """Finds the values of those names that the judge takes for secrets. Names come in order."""
    position = 0
    for name in names:
        if name.start >= position:
            for start in value_starts(text, name):
                if span := _secret_span(text, name.text, start, judge):
                    position = max(position, span[1])
                    yield span


def is_secret(name: str, syntax: Syntax, value: str) -> bool:
    minimum = dict(zip(_CERTAINTIES, _MIN_KIND[syntax], strict=True)).get(certainty_of(name))
    if minimum is None:
        return False
    if values.is_a_name(value, name) or _means_something_else(name, syntax, value):
        return False
    kind = values.value_kind(value)
    if "pass" in name.lower() and value.isdigit() and len(value) >= 4:
        kind = max(kind, ValueKind.WORD)
    # A long word counts for more, unless it may be a type, a constant or part of a message.
    may_be_code = value.isupper() or (
        syntax is Syntax.LINE and name[0] != "-" and value[0].isupper()
    )
    if kind is ValueKind.WORD and syntax >= Syntax.LINE and len(value) >= 8 and not may_be_code:
        kind = ValueKind.WORD if values.is_ordinary_word(value) else ValueKind.WORDS
    return kind >= minimum


def _means_something_else(name: str, syntax: Syntax, value: str) -> bool:
    match words_of(name):
        case ["key" | "keys"]:  # of a map or a cache
            return syntax < Syntax.SETTING
        case ["secret" | "credentials"]:  # the name of one that Kubernetes holds
            return syntax < Syntax.QUOTED and bool(_RESOURCE.fullmatch(value))
        case ["pass"]:  # a test's verdict
            return syntax < Syntax.QUOTED and name.isupper()
        case ["pwd" | "oldpwd"]:  # the working directory
            return value.startswith("/") or (syntax < Syntax.QUOTED and name.isupper())
    return False


def _secret_span(text: str, name: str, start: ValueStart, judge: Judge) -> Span | None:
    if not (found := read_value(text, start.offset, start.bare)):
        return None
    value = text[found.start : found.end]
    syntax = start.if_quoted if found.is_quoted else start.syntax
    if not value or (not found.is_quoted and _is_code_or_prose(name, syntax, value)):
        return None
    if not judge(name, syntax, value):
        return None
    whole = read_value(text, start.offset, start.bare, whole=True) or found
    return whole.start, whole.end


def _is_code_or_prose(name: str, syntax: Syntax, value: str) -> bool:
    if not value.strip():
        return True
    first = value.split()[0]
    if syntax >= Syntax.QUOTED:
        return values.is_code(first) and first.endswith(("(", "[", ")", "]"))
    has_syntax = re.match(r"-[-A-Za-z]*$|[({\[]|/\^", first) or re.search(r" [|=] ", value)
    if has_syntax or values.is_prose(value):
        return True
    if not values.is_code(first):
        return False
    is_variable = bool(re.fullmatch(r"[A-Z_]+|[A-Z]+(?:_[A-Z\d]+)+", first) or certainty_of(first))
    if name.isupper() or name.startswith("-"):  # A setting's value may well be `my-secret`.
        is_variable = is_variable and first.isupper()
    return syntax < Syntax.LINE or is_variable or values.is_expression(first)
