"""Classifies a value: how much it looks like a secret, not a placeholder, a message or code."""

import re
from enum import IntEnum

from rules.redaction.names import certainty_of, words_of


class ValueKind(IntEnum):
    NONE = 0
    WORD = 1  # swordfish
    WORDS = 2  # correct-horse
    MIXED = 3  # hunter22
    RANDOM = 4  # Zx81kQ7mB2vN9pL4


_TEMPLATE = re.compile(
    r"\$?\{\{.*?(?:\}\}|$)|(?<![^\s:=/_-])(?:[$#]\{.*?(?:\}|$)|\$\(.*?(?:\)|$)|<%.*?(?:%>|$))"
    r"|\$?\{(?:[A-Za-z_][\w.]*(?:[(\[!:][^{}]*)?|\d?)\}|\{[a-z_][a-z\d_. ]+[(\[].*"
    r"|%\(\w+\)s|%[A-Z_]+%|%[-+#.\d]*[sdrvq]\b|\*{3,}"
    r"|(?<![^\s:=/_-])\$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*\d?|\d)(?![\w!@#$%^&*])"
)
_PLACEHOLDER = re.compile(
    r"[\W_]*|(?i:x[x-]*|(?:your|insert|replace)[_ -][a-z_ -]*)|\\[nrt].?|@[A-Za-z_]+@"
    r"|__[A-Za-z_]+__"
    r"|<[A-Za-z][\w.]* .*|<[A-Za-z_.-]+>?|\[[A-Za-z _-]+\]?|\([A-Za-z _-]+\)?|.{0,12}\*{3}.{0,6}"
)
# A colour, a regular expression, an option or a relative module.
_NOTATION = re.compile(
    r"#[\dA-Fa-f]{6}|\^?\[\^.*|.*(?:\(\?[:P]|\[.*(?:a-z|A-Z|0-9)|\\[dws][*+]).*|(?:--|\.)[a-z_.=-]+"
)
_LOCATION = re.compile(
    r"(?:~|\.{1,2})?/[a-z_.][a-z_.\d-]*(?:/.*)?|/(?:Users|Library|Volumes)/.*|[A-Z]:\\.*|~/.*"
    r"|[a-z][a-z\d+.-]*://.*|(?:arn|env|file|vault|urn):.*|(?:id|type)=.*"
    r"|[\w./-]+\.(?:json|ya?ml|txt|pem|key|crt|p12|jks|env|py|js|ts|go|rb|xml|toml|cfg|ini|pub|gpg)"
)
_QUANTITY = re.compile(
    r"[-+]?\d{1,5}(?:[.,/:_]\d+)*(?:[a-z]{1,2}|%)?|(?:v|[\^~]|[<>]=?)\d+(?:\.[\dx]+)*(?:[ -].*)?"
    r"|\d{4}-\d\d-\d\d.*"
)
_NO_VALUE = re.compile(
    r"(?i)true|false|yes|no|on|off|none|null|nil|undefined|unset|empty|enabled|disabled|redacted"
    r"|hidden|masked|filtered|required|optional|missing|invalid|expired|unknown|inherit|include|omit"
    r"|same-origin|read|write|auto|always|never|bearer|basic|digest|negotiate|oauth2?|n/a|(?:string|boolean)\??"
    r"|(?:sha|md|utf|base|u?int|float|[hre]s|[iuf])-?\d{1,3}(?:url)?"
)
# Words of messages, of help texts and of type annotations.
_ORDINARY = re.compile(
    r"(?i)an?|the|is|are|was|were|be|been|not|must|should|can|cannot|could|will|may|has|have|does|do"
    r"|to|for|of|in|if|or|and|with|from|as|at|by|that|this|it|your?|when|but|instead|too|via|than"
    r"|please|enter|use|set|see|ok|error|failure|success|wrong|incorrect|bad|valid|found|present"
    r"|absent|unbound|timeout|eof|permission|unable|such|only|flag|option|argument|arg|parameter|value|file"
    r"|name|authentication|mismatch|given|requires|needs|expects|takes|options|server|header|here|default|new|await|lambda"
    r"|str|bytes|int|bool|boolean|number|text|any|object|dict|list|char|identifier|keyword|operator"
    r"|[a-z]{3,}(?:ed|ing)"
)
_MESSAGE = re.compile(
    r"(?i:\b(?:required|invalid|missing|incorrect|wrong|expired|failed|must|should|cannot|can't|enter"
    r"|please|too|(?:is|does|do|was) not|not (?:set|found|provided|valid))\b)|^The |^[A-Z].*[.:?]$"
)
_MIXED = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|\d{6}|[!#$%&*@^~;]\w|\w[!#$]")
_NOT_SECRETS = (_PLACEHOLDER, _NOTATION, _LOCATION, _QUANTITY, _NO_VALUE)
_WORD = re.compile(r"(?=.*[aeiouyAEIOU])(?:[A-Z]?[a-z]{3,}|[A-Z][aeiou][a-z])")
_UNPRONOUNCEABLE = re.compile(r"(?i)[b-df-hj-np-tv-xz]{6}|[jqxz][b-dfgj-nqvwxz]{2}")
_SHORTEST = 3
_CODE = re.compile(
    r"[-&*!@$:(\[{]{0,2}+(?>(?:[A-Za-z_]\w*+(?:\??\.|!\.|::|->))*)[A-Za-z_]\w*+"
    r"(?:[!?]?[(\[<](?![^()\[\]<>]*\d[A-Za-z][^()\[\]<>]*$).*|[!?:]?)"
)
_EXPRESSION = re.compile(
    r"[(\[<]|::|->|^[&*!:_][a-z_]+$|_.*\.|\..*_|\.[a-z]*[A-Z][a-z]{2}|\.[A-Z]+$"
    r"|^(?:self|this|cls|args|opts|options|config|settings|os|process|env|var|local|data|req)\."
)
_TYPE = re.compile(r"\w*(?:Str|String|Bytes|Type|Field|Like|Data|Info|Config|Error)|Optional")


def value_kind(value: str) -> ValueKind:
    value = value.strip()
    if len(value) < _SHORTEST or any(pattern.fullmatch(value) for pattern in _NOT_SECRETS):
        return ValueKind.NONE
    literal = _TEMPLATE.sub(" ", value)
    if any(map(_is_gibberish, re.findall(r"[\w+/=%-]{16,}", literal))):
        return ValueKind.RANDOM
    if len(literal) >= 6 and _MIXED.search(literal):
        return ValueKind.MIXED
    if literal != value or (" " in value and _MESSAGE.search(value)):
        return ValueKind.NONE
    if _is_gibberish(value):
        return ValueKind.MIXED
    return ValueKind.WORD if value.isalpha() else ValueKind.WORDS


def is_ordinary_word(value: str) -> bool:
    return bool(_ORDINARY.fullmatch(value.rstrip(":!?"))) and not _is_gibberish(value)


def is_code(value: str) -> bool:
    """Whether a bare value reads as a variable, an attribute or a call."""
    callee = re.split(r"[(\[<]", value.lstrip("(["))[0]
    if not _CODE.fullmatch(value):
        return False
    if value.endswith(("(", "()")) or re.search(r"[a-z][._][a-z_]+\(", value):
        return True
    if any(map(_is_gibberish, re.split(r"\W+", callee))):
        return False
    return callee != value or "." in value or not re.search(r"\d[A-Za-z!]|[A-Za-z_]\d\d", value)


def is_expression(code: str) -> bool:
    """Whether it is surely code, and no password such as `swordfish` or `jane.doe`."""
    return bool(_EXPRESSION.search(code) or _TYPE.fullmatch(code))


def is_a_name(value: str, name: str) -> bool:
    """Whether the value only repeats the name, or names the variable that holds the secret."""
    if not re.fullmatch(r"[A-Za-z_ .:-]+", value) or not certainty_of(value):
        return False
    is_constant = re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+|[Xx]-[A-Za-z-]+", value)
    return bool(is_constant) or set(words_of(value)) <= set(words_of(name))


def is_prose(value: str) -> bool:
    """Whether bare words read as a phrase, as they do where a docstring describes a parameter."""
    first, *others = value.split()
    if not others or _MIXED.search(first):
        return is_ordinary_word(first)
    return not first.islower() or any(map(is_ordinary_word, (first, *others)))


def _is_gibberish(text: str) -> bool:
    """Whether it splits into pieces too short for words, or has an unpronounceable one."""
    pieces = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", text)
    size = sum(map(len, pieces))
    if size < 8:
        return False
    joints = len(pieces) - len(re.findall(r"[A-Za-z\d]+", text))
    in_words = sum(len(piece) for piece in pieces if _WORD.fullmatch(piece))
    return (joints >= 3 and in_words * 2 <= size) or any(map(_UNPRONOUNCEABLE.search, pieces))
