"""Finds where a name's value starts, in each syntax that can give it one."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from rules.redaction import quoting
from rules.redaction.names import Certainty, SecretName, certainty_of
from rules.redaction.quoting import QUOTE, STRING, line_before, read_value


class Syntax(IntEnum):
    """Ordered by how surely what follows a name is its value, rather than code or prose."""

    NEARBY = 0  # using token VALUE
    BARE = 1  # connect(token=VALUE)
    LINE = 2  # token: VALUE
    QUOTED = 3  # token = "VALUE"
    SETTING = 4  # TOKEN=VALUE, --token VALUE, <token>VALUE</token>


class ValueStart(NamedTuple):
    """Where a value starts, and what it is like if it has no quotes."""

    offset: int
    syntax: Syntax
    bare: re.Pattern[str] = quoting.WORD
    if_quoted: Syntax = Syntax.QUOTED


_COLOUR = r"(?:\x1b\[[\d;]{0,12}m)"
_GAP = rf"(?>(?:[ \t]|{_COLOUR}){{0,120}})"
_TIME = r"(?:\d{4}-\S{5,30}Z )?"
_BREAK = rf"(?:\r?\n{_TIME}|\\n)"
_SPACE = rf"{_GAP}(?:{_BREAK}{_GAP})?"
_CLOSED = rf"{QUOTE}?(?:\]|\*\*)?"
_TYPE = r"(?:\??: ?[&A-Za-z][\w.\[\]<>|&' ]{0,40}?(?= =)| (?:string|String|\[\]byte)(?= =)|\[\d*\])"
_WRAPPER = (
    rf"(?:(?:new )?(?:Secret\w*|Some|String(?:::from)?|\[\]byte|Buffer\.from|bytes)?\({_SPACE})"
)

# What may follow a name. Each ends where the value starts.
_SIGN = r"(?:=>|:=|\?=|\|\|=|:-|<-|->(?= ?[\"'])|=(?!=|~ )|:(?!:)|%3[DA])"
_ASSIGNMENT = re.compile(
    rf"{_CLOSED}{_TYPE}?(?P<sign>{_GAP}{_SIGN}(?:\*\* )?{_GAP})"
    rf"(?:{_WRAPPER}(?={STRING})|!!\w+ |&\w+ |string\(\d+\) )?"
)
_COMPARISON = re.compile(rf"{_CLOSED} ?[=!]==? ?")
_ARGUMENT = re.compile(
    rf"(?:(?P<closed>{QUOTE})(?:,{_SPACE}(?:default=)?|[)\]] (?:\|\||\?\?|or) )|\()(?={STRING})"
)
_SPACED = re.compile(
    rf"{QUOTE}?[ \t]{{1,120}}+(?:\\{_BREAK}{_GAP})?"
    r"(?P<verb>(?:is|was|set to|\|) |for \S{1,60}(?: is|:) )?"
)
_ELEMENT = re.compile(
    rf"\"?(?: [^<>\n]{{0,100}})?(?<!/)>{_SPACE}(?=<!\[CDATA|[^<\n]{{1,4096}}+{_SPACE}</)"
)
_PAIR = re.compile(
    rf"(?:{QUOTE}|</\w{{1,20}}>)?[,>]?{_SPACE}"
    rf"(?:(?!\W*(?i:name|key|value))[\w\"]{{1,30}}(?:=|: ?)\"[^\"\n]{{0,60}}\"[,>]?{_SPACE}){{0,4}}"
    rf"(?:(?P<element><(?:value|string)>)|{QUOTE}?(?:Parameter)?(?i:value){QUOTE}?{_GAP}[:=]{_GAP})"
)
_PAIR_REVERSED = re.compile(
    rf"\bvalue{QUOTE}?[:=] ?(?=\S)(?=[^\n]*?(?:,? |,|,?{_BREAK} *+){QUOTE}?(?:name|key)\W{{1,6}}$)"
)
_LABEL = re.compile(r"(?i)(?:name|key)\W{1,12}(?:[\w/-]*/)?$")
_BLOCK = re.compile(rf"(?:[|>][+-]?)?\r?(?=\n{_TIME}(?P<indent> ++))")
_BLOCK_LINE = re.compile(rf"[^\n]*+\n{_TIME}(?P<indent> *+)(?P<dash>- )?")
_LIST = re.compile(rf"[\[(]{_SPACE}(?={STRING})")
_NEXT_ITEM = re.compile(rf"{QUOTE},{_SPACE}(?={STRING})")
_OPENS_A_PAIR = re.compile(
    r"(?i)(?:env\w*|environ\.\w+|define|property|\bput|\bset|\[|\), )\(\w?\W+$"
)
_LAST_ARGUMENT = re.compile(rf"{QUOTE}(?![ ,]+{QUOTE})")
_CHANGE = re.compile(rf"{QUOTE} (?:->|=>) ")
_MAX_ITEMS = 100

# Inside headers
_SCHEME = re.compile(rf"\[?{QUOTE}?(?:\[(?=\w))?(?P<scheme>[A-Za-z][\w-]{{1,24}} +(?![\s(-]))?")
_KNOWN_SCHEME = re.compile(r"(?i)(?:basic|bearer|token|api-?key|key|bot|ntlm|negotiate) +")
_PARAMETER = re.compile(r"\w+=[^=\s]")
_COOKIE = re.compile(rf"(?:\[?{STRING}|\[|; ?)?(?P<name>[\w.$-]{{1,60}})=")
_COOKIE_VALUE = re.compile(r"""[^\s;,"'`\\]++""")
_COOKIE_ATTRIBUTE = re.compile(r"(?i)path|domain|expires|max-age|samesite|priority|version")

# Around a name and its value
_STARTS_A_LINE = re.compile(rf"(?:^{_TIME}|\\n)(?>(?:[ \t+>#*-]|E |\d+[:|]|{_COLOUR})*)[\"']?$")
_ENDS_A_LINE = re.compile(r"[ \t]*+(?:\r?\n|$|#|\\n|\x1b)")
_ENDS_A_DIRECTIVE = re.compile(r"[\"']?;?" + _ENDS_A_LINE.pattern)
_COMPLAINT = re.compile(
    r"(?i)error|fail|cannot|can't|could|unable|invalid|unexpected|missing|unknown|\bno\b|\bif\b|/$"
)
_TAKES_A_SETTING = re.compile(
    r"(?:\b(?:setenv|setx|set(?: -\w+)?|SetEnv|#define|define) +(?:\S*:)?"
    r"|\blogin \S+ +)$"
)
_OPENS_AN_ARGUMENT = re.compile(r"""(?:-[\w-]+(?<!c)[= ]|[\[,-] ?|set |export )["']$""")


def value_starts(text: str, name: SecretName) -> Iterator[ValueStart]:
    """Where the text gives the name a value, by the first syntax that fits."""
    before = line_before(text, name.start)
    if _LABEL.search(before[-80:]) and (pair := _paired(text, name)):
        yield pair
    elif assignment := _ASSIGNMENT.match(text, name.end):
        yield from _assigned(text, name, before, assignment)
    elif (element := _ELEMENT.match(text, name.end)) and re.search(r"<(?:\w+:)?$|=\"$", before):
        yield ValueStart(element.end(), Syntax.SETTING, quoting.IN_ELEMENT)
    elif before.endswith("&lt;") and text.startswith("&gt;", name.end):
        yield ValueStart(name.end + len("&gt;"), Syntax.SETTING, quoting.IN_ESCAPED_ELEMENT)
    elif comparison := _COMPARISON.match(text, name.end):
        yield ValueStart(comparison.end(), Syntax.NEARBY, if_quoted=Syntax.BARE)
    elif (argument := _ARGUMENT.match(text, name.end)) and argument["closed"] != "`":
        yield from _as_argument(text, name, before, argument)
    elif (spaced := _SPACED.match(text, name.end)) and not before.endswith("$"):
        yield _after_a_space(text, name, before, spaced)


def _paired(text: str, name: SecretName) -> ValueStart | None:
    """`name: TOKEN` with `value: ...` after it or before it, in YAML, JSON or XML."""
    if pair := _PAIR.match(text, name.end):
        bare = quoting.IN_ELEMENT if pair["element"] else quoting.WORD
        return ValueStart(pair.end(), Syntax.QUOTED, bare)
    pair = _PAIR_REVERSED.search(text, max(0, name.start - quoting.LONGEST_JUDGED), name.start)
    return ValueStart(pair.end(), Syntax.QUOTED) if pair else None


def _assigned(
    text: str, name: SecretName, before: str, assignment: re.Match[str]
) -> Iterator[ValueStart]:
    start, sign, lowered = assignment.end(), assignment["sign"], name.text.lower()
    if sign == ":" and before.endswith((":", "/")):
        return  # It is part of an ARN or of an image's name.
    if lowered.endswith("authorization") or _KNOWN_SCHEME.match(text, start):
        yield _credentials(text, start)
    elif lowered.endswith(("cookie", "cookies")) and _COOKIE.match(text, start):
        yield from _cookies(text, start)
    elif lowered.endswith("s") and (opening := _LIST.match(text, start)):
        yield from _items(text, opening.end())
    elif ":" in sign and (block := _BLOCK.match(text, start)):
        yield from _block(text, before, block)
    elif sign in ("=", "%3D"):
        yield _unspaced(text, name, before, start)
    else:
        yield _padded(text, name, before, assignment)
        if (old := read_value(text, start)) and (change := _CHANGE.match(text, old.end)):
            yield ValueStart(change.end(), Syntax.BARE)


def _unspaced(text: str, name: SecretName, before: str, start: int) -> ValueStart:
    """Reads `name=value`, which is a setting unless it is an argument in a call."""
    if before.endswith(("?", "&", "&amp;", "%3F", "%26")):
        return ValueStart(start, Syntax.SETTING, quoting.IN_QUERY)
    if re.search(r"=[^;]*; ?(?:\w+ )?$", before[-60:]) and not name.text.isupper():
        return ValueStart(start, Syntax.SETTING, quoting.IN_CONNECTION_STRING)
    bare = quoting.IN_ARGUMENT if _OPENS_AN_ARGUMENT.search(before[-40:]) else quoting.WORD
    if name.text.startswith("-") or (name.text.isupper() and not before.endswith("(")):
        return ValueStart(start, Syntax.SETTING, bare, Syntax.SETTING)
    value = read_value(text, start)
    if value and re.fullmatch("[a-z]{7,}", text[value.start : value.end]):
        # Objects are printed this way too, and few variables have such a name.
        return ValueStart(start, Syntax.LINE, bare)
    is_argument = before.endswith(("(", ", ")) or (value and text.startswith((",", ")"), value.end))
    return ValueStart(start, Syntax.BARE if is_argument else Syntax.LINE, bare)


def _padded(text: str, name: SecretName, before: str, assignment: re.Match[str]) -> ValueStart:
    """Reads `name: value` and `name = value`, which are settings if they fill their line."""
    start, sign = assignment.end(), assignment["sign"]
    value = read_value(text, start)
    if not value or value.is_quoted:
        is_complaint = re.search(r"(?i)(?:unexpected|unknown|missing|found) $", before)
        return ValueStart(
            start, Syntax.BARE, if_quoted=Syntax.BARE if is_complaint else Syntax.QUOTED
        )
    if sign.strip() == ":" and before.rfind("{") > before.rfind("}"):  # in YAML's or Go's braces
        return ValueStart(start, Syntax.LINE)
    if sign.strip() not in (":", "=") or text.startswith((",", ";", ")"), value.end):
        return ValueStart(start, Syntax.BARE)
    if _STARTS_A_LINE.search(before):
        if sign.startswith(":"):
            return ValueStart(start, Syntax.LINE, quoting.REST_OF_LINE)
        # Statements are mostly indented, and the settings of an INI file are not.
        is_statement = re.fullmatch(rf"{_TIME}[E>+-]? {{2,}}", before) or "self." in name.text
        fills_line = _ENDS_A_LINE.match(text, value.end) and not is_statement
        return ValueStart(start, Syntax.LINE if fills_line else Syntax.BARE)
    is_header = before.endswith(("'", '"')) and "-" in name.text
    ends_a_remark = _ENDS_A_LINE.match(text, value.end) and not _COMPLAINT.search(before)
    return ValueStart(
        start, Syntax.LINE if sign == ": " and (is_header or ends_a_remark) else Syntax.BARE
    )


def _credentials(text: str, start: int) -> ValueStart:
    """What follows the scheme, whichever that is, in an Authorization header."""
    header = _SCHEME.match(text, start)
    if not header or not header["scheme"]:
        return ValueStart(start, Syntax.BARE)
    if _PARAMETER.match(text, header.end()):
        return ValueStart(header.end(), Syntax.LINE, quoting.REST_OF_STRING)
    is_known = _KNOWN_SCHEME.fullmatch(header["scheme"])
    if not is_known and re.search(r"\d.*[a-z]", header["scheme"]):  # no scheme, but the secret
        return ValueStart(start, Syntax.BARE)
    return ValueStart(header.end(), Syntax.LINE if is_known else Syntax.BARE)


def _cookies(text: str, position: int) -> Iterator[ValueStart]:
    for _ in range(_MAX_ITEMS):
        if not (cookie := _COOKIE.match(text, position)):
            return
        if not _COOKIE_ATTRIBUTE.fullmatch(cookie["name"]):
            yield ValueStart(cookie.end(), Syntax.QUOTED, _COOKIE_VALUE)
        position = text.find(";", cookie.end(), cookie.end() + 4096)
        if position < 0 or "\n" in text[cookie.end() : position]:
            return


def _items(text: str, position: int) -> Iterator[ValueStart]:
    for _ in range(_MAX_ITEMS):
        yield ValueStart(position, Syntax.BARE, if_quoted=Syntax.BARE)
        item = read_value(text, position)
        if not (following := item and _NEXT_ITEM.match(text, item.end)):
            return
        position = following.end()


def _block(text: str, before: str, block: re.Match[str]) -> Iterator[ValueStart]:
    """The lines of YAML that are indented below the name."""
    depth, position = len(re.sub(f"^{_TIME}", "", before)), block.end()
    syntax = Syntax.QUOTED if block[0].strip() else Syntax.NEARBY
    for _ in range(_MAX_ITEMS):
        line = _BLOCK_LINE.match(text, position)
        if not line or len(line["indent"]) + bool(line["dash"]) <= depth:
            return
        position = line.end()
        if syntax is Syntax.NEARBY and re.match(r"\S*:\s", text[position : position + 80]):
            return
        yield ValueStart(position, syntax, quoting.REST_OF_LINE if syntax else quoting.WORD, syntax)


def _as_argument(
    text: str, name: SecretName, before: str, argument: re.Match[str]
) -> Iterator[ValueStart]:
    """`["--token", "..."]`, `setenv("TOKEN", "...")` and `setToken("...")`."""
    if not argument["closed"]:
        is_setter = re.search(r"(?:^|\.)(?:set|with)[A-Z_]|^\.", name.text)
        syntax = Syntax.LINE if is_setter else Syntax.NEARBY
        yield ValueStart(argument.end(), Syntax.NEARBY, if_quoted=syntax)
    elif name.text.startswith("-"):
        if not re.match(rf"{QUOTE}-", text[argument.end() : argument.end() + 9]):
            yield ValueStart(argument.end(), Syntax.SETTING)
    elif not re.search(rf"[(\[]{STRING}$", before[-12:]):
        return
    elif name.text.lower() == "authorization":
        yield _credentials(text, argument.end())
    elif (value := read_value(text, argument.end())) and _LAST_ARGUMENT.match(text, value.end):
        syntax = Syntax.QUOTED if _OPENS_A_PAIR.search(before[-30:]) else Syntax.BARE
        yield ValueStart(argument.end(), Syntax.BARE, if_quoted=syntax)


def _after_a_space(text: str, name: SecretName, before: str, spaced: re.Match[str]) -> ValueStart:
    """An option, a directive such as `ENV` or `requirepass`, or else a sentence."""
    start = spaced.end()
    if spaced["verb"] or text.startswith("-", start):
        return ValueStart(start, Syntax.NEARBY, if_quoted=Syntax.BARE)
    if before.endswith("ENV "):
        return ValueStart(start, Syntax.SETTING, quoting.REST_OF_LINE, Syntax.SETTING)
    if re.match(r"--?[A-Za-z]", name.text) or _TAKES_A_SETTING.search(before[-80:]):
        return ValueStart(start, Syntax.LINE, if_quoted=Syntax.SETTING)
    if (
        certainty_of(name.text) is Certainty.CERTAIN
        and name.text[0].islower()
        and _STARTS_A_LINE.search(before)
    ):
        value = read_value(text, start)
        if value and _ENDS_A_DIRECTIVE.match(text, value.end) and name.text != "secret":
            return ValueStart(start, Syntax.LINE)
    # Messages quote the names of Secrets and a parser's tokens, but of passwords only the values.
    is_password = name.text.lower().endswith(("password", "passphrase")) and before[-1:] != '"'
    return ValueStart(
        start, Syntax.NEARBY, if_quoted=Syntax.QUOTED if is_password else Syntax.NEARBY
    )
