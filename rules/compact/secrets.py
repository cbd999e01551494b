"""Hides the values of settings whose name or form marks them as secret.

The redactor of plain text cannot see a name that stands apart from its value, as in JSON.
"""

import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from rules.redaction.detection import Span, is_secret, unnamed_passwords, values_under
from rules.redaction.names import SecretName, certainty_of, is_description, words_of
from rules.redaction.syntaxes import Syntax
from rules.secrets import MARK, Redactor, hide_spans

MAX_DEPTH = 60

# This matches a name that has been split into lower-case words: SENTRY_DSN is `sentry dsn`.
_MAY_HOLD_A_SECRET = re.compile(
    r"conn(ection)? ?str|(user|custom) data|\b(dsn|seed|pem)\b|\blicen[sc]e$|webhook( url)?$"
    r"|kubeconfig|dockerconfig|secure value"
)
_HARMLESS = re.compile(
    r"(?i)['\"]?(|true|false|yes|no|on|off|none|null|enabled|disabled|\$[({]\w+[)}]"
    r"|<(set to|none|nil|unset).*|\(v1:[\w.\[\]'/-]+\)|[{\[][\]}]?)['\"]?,?"
)
_RANDOM = re.compile(
    r"(?=\S*[a-z]\d)(?=\S*\d[A-Z])(?=\S*[A-Z][a-z])[A-Za-z0-9+_~-][\w+/~-]{19,}=*"
    r"|[0-9a-f]{32}|[0-9a-f]{48,}",
    re.ASCII,
)
_IDENTIFIER = re.compile(r"(?i)(sha\d*|hash|digest|id|name|version|revision|tag)$|checksum")
_MANY_SECRETS = re.compile(r"(?i)passwords|secrets|credentials|tokens|api_?keys")
_NAME = re.compile(r"(?<![\w.-])[\w.-]{2,80}+(?![\w.-])")
_FLAG = r"--?(?P<name>[A-Za-z][\w.-]{0,60})"
_SETTING = re.compile(
    r"(?P<lead>[+-]?\s*+(?:- |export |Annotations: +)?)"
    r"['\"]?(?P<name>(?:[A-Z]\w* {1,2}){0,3}[\w./-]+)['\"]?[ \t]*[:=](?!//)[ \t]*(?P<value>.*)"
)
_CONFIG_MAP_ENTRY = re.compile(
    r"^(?P<name>[\w.-]+):\n----\n(?P<value>.*?)(?=\n++(?:[\w.-]+:\n----|BinaryData\n====)\n|\Z)",
    re.MULTILINE | re.DOTALL,
)
# These repeat the whole object, secrets and all, or are only bookkeeping.
_COPIES = re.compile(r"last-applied|k14s\.io/original$|cattle\.io/applied$|^managedFields$")
_NAMES_ONLY = ("labels", "matchLabels", "selector", "nodeSelector")
_IN_SECRET_LIST = "SecretList"  # whose items state no kind of their own


def parse_json(text: str) -> dict[str, Any] | list[Any] | None:
    """The document, or None where the text is no JSON object or array."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return document if isinstance(document, dict | list) else None


def hide_in_json(document: Any, redactor: Redactor) -> Any:
    clean = cache(lambda string: redactor.redact(hide_in_text(string)))

    def hide(node: Any, name: str, depth: int) -> Any:
        if isinstance(node, dict | list) and depth > MAX_DEPTH:
            return "[cut: nested too deeply]"
        if isinstance(node, dict):
            entries = _entries(node, name)
            return {clean(key): hide(value, label, depth + 1) for key, label, value in entries}
        if isinstance(node, list):
            return [hide(item, label, depth + 1) for label, item in _items(node, name)]
        if _is_named_secret(name, node):
            return MARK
        return clean(node) if isinstance(node, str) else node

    return hide(document, "", 0)


def hide_in_text(text: str) -> str:
    """Hides secrets in `describe`, command lines, and YAML, JSON, XML or `name=value` settings."""
    if "\n----\n" in text:
        text = _CONFIG_MAP_ENTRY.sub(_hide_entry, text)
    return hide_inline("\n".join(_hide_settings(text.split("\n"))))


def hide_inline(text: str) -> str:
    """Hides values that stand beside a secret's name, as in a log, whatever they look like."""
    return hide_spans(text, _settings)


@lru_cache(maxsize=4096)
def _names_a_secret(name: str) -> bool:
    """Whether a name suggests a secret. Hiding too much costs less in settings than in code."""
    words = words_of(name)
    if words in (["key"], ["keys"]):
        return name == "KEY"
    may_hold_one = _MAY_HOLD_A_SECRET.search(" ".join(words)) and not is_description(words)
    return bool(certainty_of(name) or may_hold_one)


def _is_named_secret(name: str, value: object) -> bool:
    """Whether the name suggests a secret, and the value is not a switch or a reference to one."""
    return _names_a_secret(name) and not _HARMLESS.fullmatch(str(value))


def _is_secret_setting(name: str, value: object) -> bool:
    """Like `_is_named_secret`, but also for a value that looks random under any name."""
    looks_random = isinstance(value, str) and _RANDOM.fullmatch(value)
    return bool(looks_random and not _IDENTIFIER.search(name)) or _is_named_secret(name, value)


def _as_variable(name: str) -> str:
    """Spells `key` as `KEY`: a variable of that name holds a secret, while a field names one."""
    return "KEY" if name.lower() == "key" else name


def _entries(node: dict[str, Any], name: str) -> Iterator[tuple[str, str, Any]]:
    """Each key, the name that its value really goes by, and the value."""
    is_secret = node.get("kind") == "Secret" or name == _IN_SECRET_LIST
    for key, value in node.items():
        if _COPIES.search(key):
            continue
        if key == "binaryData" or (key in ("data", "stringData") and is_secret):
            yield key, "", dict.fromkeys(value, MARK) if isinstance(value, dict) else MARK
        elif key in ("value", "Value") or name == "data":
            own = (node[own] for own in ("name", "Name", "key") if own in node)
            label = _as_variable(key if name == "data" else str(next(own, name)))
            hidden = isinstance(value, str) and _is_secret_setting(label, value)
            yield key, label, MARK if hidden else value
        elif key == "items" and node.get("kind") == "SecretList":
            yield key, _IN_SECRET_LIST, value
        elif _MANY_SECRETS.fullmatch(name):
            yield key, f"{name} {key}", value
        else:
            yield key, "" if name in _NAMES_ONLY else key, value


def _items(node: list[Any], name: str) -> Iterator[tuple[str, Any]]:
    """Each item and its name. In a list of arguments, that is the flag before it."""
    for before, item in zip([None, *node], node, strict=False):
        yield _flag_name(before, item) or name, item


def _flag_name(word: object, following: object) -> str:
    flag = isinstance(word, str) and re.fullmatch(_FLAG, word)
    return flag["name"] if flag and not str(following).startswith("-") else ""


def _settings(text: str) -> Iterator[Span]:
    found = (name for name in _NAME.finditer(text) if _names_a_secret(name[0]))
    names = (SecretName(*name.span(), name[0]) for name in found)
    yield from values_under(names, text, _is_setting)
    yield from unnamed_passwords(text)


def _is_setting(name: str, syntax: Syntax, value: str) -> bool:
    return (
        _is_named_secret(name, value) if syntax >= Syntax.LINE else is_secret(name, syntax, value)
    )


def _hide_entry(entry: re.Match[str]) -> str:
    secret = _is_secret_setting(_as_variable(entry["name"]), entry["value"].strip())
    return f"{entry['name']}:\n----\n{MARK}" if secret else entry[0]


def _hide_settings(lines: list[str]) -> Iterator[str]:
    before, last_name, hidden_below = "", "", None
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        word = line.strip().removeprefix("- ")
        # A hidden value may go on over lines that are indented further.
        if hidden_below is not None and (not word or _indent(line) > hidden_below):
            continue
        hidden_below, shown = None, line
        if (flag := _flag_name(before, word)) and _is_secret_setting(flag, word):
            shown = line[: line.rindex(word)] + MARK
        elif setting := _SETTING.match(line):
            name, value = setting["name"], setting["value"].strip()
            if name.lower() == "name":
                last_name = value.strip("'\",")
            label = _as_variable(last_name) if name.lower() == "value" else name
            indent = len(setting["lead"].expandtabs())
            if _is_hidden(label, value, goes_on=_indent(following) > indent):
                shown, hidden_below = line[: setting.start("value")] + MARK, indent
        before = word
        yield shown


def _is_hidden(name: str, value: str, *, goes_on: bool) -> bool:
    if _COPIES.search(name):
        return True
    if value:
        return _is_secret_setting(name, value)
    # With nothing beside it, a name may as well head a container called `token-service`.
    is_variable = name.isupper() and _names_a_secret(name)
    return goes_on and bool(is_variable or _MANY_SECRETS.fullmatch(name))


def _indent(line: str) -> int:
    """Measures indentation, counting a list's dash and a diff's sign."""
    return len(line[: len(line) - len(line.lstrip("+- \t"))].expandtabs())
