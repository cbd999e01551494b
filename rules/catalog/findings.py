"""Turns hits into findings, filling each rule's `{field}` templates with text from the log."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rules.catalog.hits import Hit
from rules.evidence import Finding
from rules.fingerprint import fingerprint, shape

MAX_FINDING_CHARS = 300

_PLACEHOLDER = r"(?<!\$)\{([A-Za-z_]\w*)(:regex)?\}"
_SHELL_WORD = r"""(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+"""

_CHECKOUT = (
    r"^(?:(?:(?:/|[A-Za-z]:)(?:.*?/)?(?:work|_work|__w)|[A-Za-z]:/a)/([^/]+)/\1"  # GitHub Actions
    r"|/github/workspace|/workspace"
    r"|/(?:home|Users)/travis/(?:build|gopath/src/[^/]+)/[^/]+/[^/]+"
    r"|/builds/[^/]+/[^/]+"  # GitLab
    r"|/(?:home/circleci|root)/project"
    r"|/opt/atlassian/pipelines/agent/build"
    r"|/(?:.*?/)?\.?jenkins[^/]*/(?:agent/|jobs/[^/]+/(?=workspace/))?workspace/[^/]+"
    r")/"
)


@dataclass(frozen=True, slots=True)
class MatchedFinding:
    hit: Hit
    finding: Finding
    identity: str | None
    """The text that its fingerprint stands for."""


def findings_of(hits: Iterable[Hit]) -> Iterator[MatchedFinding]:
    """Makes a finding of each hit, dropping those that repeat one about the same line."""
    printed = set()
    repeats: Counter[tuple[str, str]] = Counter()
    for hit in hits:
        rule, fields = hit.rule, _fields(hit)
        identity = _identity(hit, fields)
        location = ("case",) if "test" in fields else ("path", "line", "column")
        key = (rule.tool, _fill_text(rule.identity, fields), *map(fields.get, location))
        if key in printed:
            continue
        printed.add(key)
        digest = None
        if identity:
            repeats[rule.tool, identity] += 1
            digest = fingerprint(rule.tool, identity, str(repeats[rule.tool, identity]))
        finding = Finding(
            rule=rule.id,
            severity=rule.severity,
            message=shorten(fields["message"]),
            path=fields.get("path"),
            line=_line_number(fields.get("line", "")),
            next=fill_command(rule.next, fields),
            fingerprint=digest,
            remedy=rule.remedy,
        )
        yield MatchedFinding(hit, finding, identity)


def repository_path(printed: str) -> str:
    """Makes a printed path relative to the repository, if it lies in a known CI checkout."""
    path = re.sub(r"\\+", "/", re.sub(r"^file://(?:/(?=[A-Za-z]:))?", "", printed))
    return re.sub(_CHECKOUT, "", path).removeprefix("./")


def shorten(text: str) -> str:
    return text if len(text) <= MAX_FINDING_CHARS else f"{text[: MAX_FINDING_CHARS - 1]}…"


def error_kind(error: str) -> str:
    """The exception's class, or nothing for a failed assertion or an error with no class."""
    named = re.match(r"(?:[\w$]+(?:\.|::|\\))*(\w*(?:Error|Exception|Warning|Exit))\b", error)
    if named is None or re.search("Assert|Expectation|Comparison|^Error$", named[1]):
        return ""
    return named[1]


def placeholders(template: str) -> set[str]:
    return {name for name, _ in re.findall(_PLACEHOLDER, template)}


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


def _fill_text(templates: Sequence[str], fields: Mapping[str, str]) -> str | None:
    template = _first_usable(templates, fields)
    return template and _fill(template, fields)


def _fill_with_gaps(template: str, fields: Mapping[str, str]) -> str:
    return _fill(template, dict.fromkeys(placeholders(template), "…") | dict(fields))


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


def _fields(hit: Hit) -> dict[str, str]:
    fields = dict(hit.fields)
    if "path" in fields:
        fields["path"] = repository_path(fields["path"])
        fields.setdefault("file", fields["path"].rpartition("/")[2])
    templates = hit.rule.message
    fields["message"] = _fill_text(templates, fields) or _fill_with_gaps(templates[-1], fields)
    return fields


def _identity(hit: Hit, fields: dict[str, str]) -> str | None:
    used = set().union(*map(placeholders, hit.rule.identity)) & fields.keys()
    text = _fill_text(hit.rule.identity, {name: _masked_field(name, fields) for name in used})
    if not text or "test" not in fields:
        return text or None
    # The values in a test's error vary from run to run. Its class does not, and still separates
    # the failure in CI from a sandbox's own ImportError.
    return f"{text} {error_kind(fields.get('error', ''))}"


def _masked_field(name: str, fields: dict[str, str]) -> str:
    """Masks free text, but keeps names, so that test_1001 is not test_1002."""
    value = fields[name]
    if name == "path" and re.match(r"/|[A-Za-z]:/", value):
        return fields["file"]
    if name == "test":
        function, bracket, parameters = value.partition("[")
        return function + bracket + shape(parameters)
    return value if name in ("path", "file", "suite", "name") else shape(value)


def _line_number(printed: str) -> int | None:
    return int(printed) if re.fullmatch(r"[1-9][0-9]{0,8}", printed) else None
