"""Fills a rule's `{field}` templates with text from the log."""

import re
import shlex
from collections.abc import Mapping, Sequence

_PLACEHOLDER = r"(?<!\$)\{([A-Za-z_]\w*)(:regex)?\}"
_SHELL_WORD = r"""(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+"""


def placeholders(template: str) -> set[str]:
    return {name for name, _ in re.findall(_PLACEHOLDER, template)}


def fill_text(templates: Sequence[str], fields: Mapping[str, str]) -> str | None:
    template = _first_usable(templates, fields)
    return template and _fill(template, fields)


def fill_with_gaps(template: str, fields: Mapping[str, str]) -> str:
    return _fill(template, dict.fromkeys(placeholders(template), "…") | dict(fields))


def fill_command(templates: Sequence[str], fields: Mapping[str, str]) -> str | None:
    """A shell command in which the log's text is only an argument, never syntax or an option."""
    template = _first_usable(templates, fields)
    if template is None:
        return None
    words = []
    for word in re.findall(_SHELL_WORD, template):
        if not placeholders(word):
            words.append(word)
            continue
        bare = "".join(shlex.split(word))
        filled = _fill(bare, fields)
        if filled.startswith("-") and not bare.startswith("-"):
            return None
        words.append(shlex.quote(filled))
    return " ".join(words)


def _first_usable(templates: Sequence[str], fields: Mapping[str, str]) -> str | None:
    return next((each for each in templates if placeholders(each) <= fields.keys()), None)


def _fill(template: str, fields: Mapping[str, str]) -> str:
    def value(placeholder: re.Match[str]) -> str:
        name, as_regex = placeholder.groups()
        return _as_name_filter(fields[name]) if as_regex else fields[name]

    return re.sub(_PLACEHOLDER, value, template)


def _as_name_filter(name: str) -> str:
    """Escapes a test's name for a runner's filter, which has no arrows between suites."""
    escaped = re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", name)
    return re.sub(r" [>\u203a] ", " ", escaped)
