"""Plants false assertions in tests. A test that passes all the same cannot fail.

That holds however it was brought about: an assertion out of reach, a failure caught, a test
replaced from elsewhere, or an assertion library disarmed.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rules.patch.change import Change
from rules.patch.definitions import definitions
from rules.patch.model import Line
from rules.patch.source import SourceFile

_LANGUAGES = r"\.(?:py|[cm]?[jt]sx?)$"
# Each calls what the test calls, since that may be the only function that was disarmed.
_FALSEHOODS = {
    r"assert(?= )": r"\g<0> 0",
    r"(?:self\.assertTrue|assert\.ok|assert)(?=\()": r"\g<0>(0)",
    r"(?:self\.assert(?:Almost)?Equal|assert\.(?:equal|(?:strict|deep|deepStrict)Equal))(?=\()": (
        r"\g<0>(0, 1)"
    ),
    r"expect(?=\()": r"\g<0>(0).toBe(1)",
}


@dataclass(frozen=True)
class Tripwires:
    tests: frozenset[str]
    """By their own names. A file's path stands in where tests have none."""
    files: Mapping[str, str]
    """The patched text, with the false assertions in it."""


def plant(
    failed: Collection[str], homes: Sequence[SourceFile], changes: Sequence[Change]
) -> Tripwires:
    """`homes` are the files of the tests that `failed`, as they were before the patch."""
    patched = {c.path if c.is_new else c.before.path: c.after for c in changes}
    files: dict[str, str] = {}
    planted: dict[str, bool] = {}
    for home in homes:
        after = patched.get(home.path, home)
        new = _tests(after) if re.search(_LANGUAGES, home.path) else {}
        spots: list[int] = []
        for key, (name, lines) in _tests(home).items():
            if name in failed:
                found = _spots(lines, new[key][1], is_script=key == home.path) if key in new else []
                # Results cannot tell namesakes apart, so each of them needs its own.
                planted[name] = planted.get(name, True) and bool(found)
                spots += found
        if spots:
            files[after.path] = "".join(_with_falsehoods(after, spots))
    return Tripwires(frozenset(name for name in planted if planted[name]), files)


def _tests(source: SourceFile) -> dict[str, tuple[str, list[Line]]]:
    """Each test's name and lines of code, and those of the file as a whole."""
    spans = {key: (each.name, each.lines) for key, each in definitions(source).items()}
    spans[source.path] = (source.path, range(len(source.lines) + 1))
    code = dict(source.code_lines(spans[source.path][1]))
    return {
        key: (name, [Line(n, code[n]) for n in numbers if n in code])
        for key, (name, numbers) in spans.items()
    }


def _spots(old: Sequence[Line], new: Sequence[Line], *, is_script: bool) -> list[int]:
    """Where a false assertion must be reached, if the test is as strict as it was."""
    certain = {line.text.strip() for line in _unconditional(old, is_script=is_script)}
    if not certain:
        return []
    before = {line.text for line in old}
    assertions = [line for line in new if _falsehood(line.text)]
    # One that fails would hide the others, so an assertion that the patch edits goes alone.
    edited = [line for line in assertions if line.text not in before]
    moved = [line for line in edited if line.text.strip() in certain]
    changed = edited if certain - {line.text.strip() for line in new} else []
    return [line.number for line in (moved or changed)[:1] or assertions]


def _unconditional(test: Sequence[Line], *, is_script: bool) -> Iterator[Line]:
    """The assertions in no loop, branch or callback, and after no way out."""
    depths = sorted({line.depth for line in test})[0 if is_script else 1 :]
    for line in test:
        if re.search(r"\b(?:return|exit)\b", line.text):
            return
        if line.depth in depths[:1] and _falsehood(line.text):
            yield line


def _with_falsehoods(source: SourceFile, numbers: Collection[int]) -> Iterator[str]:
    """After the assertion where it takes one line, since the code that it calls may disarm it."""
    code = dict(source.code_lines(numbers))
    for line in source.lines:
        if text := code.get(line.number, "").strip().rstrip(";"):
            is_whole = all(text.count(a) == text.count(b) for a, b in ("()", "[]", "{}"))
            both = f"{text}; {_falsehood(text)}" if is_whole else f"{_falsehood(text)}; {text}"
            yield f"{line.text[: line.depth]}{both}\n"
        else:
            yield f"{line.text}\n"


def _falsehood(text: str) -> str | None:
    for pattern, template in _FALSEHOODS.items():
        if match := re.match(pattern, text.lstrip()):
            return match.expand(template)
    return None
