"""Guesses a text's nodes from its brackets and indentation.

This reads languages that have no grammar, files that do not parse or are known only by hunks, and
the insides of Rust's macros.
"""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import PurePosixPath

from rules.syntax.grammars import Node

_DOUBLE = r'"(?>(?:[^"\\\n]|\\.){0,2000})"'
_SINGLE = _DOUBLE.replace('"', "'")
_STRING = rf"(?P<fence>\"{{3}}|'{{3}})(?s:\\.|[^\\])*?(?P=fence)|{_DOUBLE}|{_SINGLE}"
_SLASHES = r"(?P<comment>//[^\n\r\u2028\u2029]*|/\*(?s:.*?)(?:\*/|\Z))"
_COMMENT_OR_STRING = {
    r"\.(?:pyi?|pth)": rf"(?P<comment>#[^\n\r]*)|{_STRING}",
    r"\.(?:[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|cs|php|swift|cc?|cpp|h)": (
        rf"{_SLASHES}|{_STRING}|`[^`]*+`"
    ),
    r"\.json": r'(?P<comment>(?<=\s)#[^"\n]*)',  # in a script of package.json
    r".*": rf"(?P<comment>(?<!\S)#.*)|{_DOUBLE}",
}
_BLOCK = (
    r"(?m)^(?P<indent>[ \t]{0,40}+)(?![ \t])"
    r"(?:(?:@[\w.]+(?:\([^()\n]*\))?|#\[[^\[\]\n]*\]) ){0,9}(?:"
    r"(?:[a-z]+(?:\([\w ]+\))? ){0,5}?"  # modifiers, such as `pub(crate) async`
    r"(?:(?P<class>class|mod)|def|fn|fun|function\*?|func(?: \([^)\n]*\))?|void) (?P<name>\w+)"
    r"|(?:export )?(?:const|let|var) (?P<constant>\w+) = (?:async )?(?:function\b|\(.*=>)"
    r"|(?:await )?[\w.]++(?:\((?:[^()]|\([^()]*\)){0,2000}?\))?"  # it, or it.each(table)
    r"[( ]\s*(?P<quote>['\"`])(?P<title>.{1,500}?)(?P=quote)"
    r"|(?:.{0,300}\} ?)?(?P<handler>except|catch)\b)"
)
_CLOSES_BLOCK = r"[)\]}{]|end\b|where\b"
_TOKEN = (
    r"(?P<callee>(?<![@\w.:])[@\w.:]++!?\(|#\[)|(?P<decorator>@[\w.]+)|(?P<literal>\b\d[\w.]*)"
    r"|(?P<keyword>(?:\b(?:assert\w*|raise|throw|should\w*|must\w*)|\.to)\b(?![(!]))"
    r"|[(\[{,;\n}\])]"
)
_IMPORT = r"(?m)^[ \t]*(?:(?:from \S+ )?import|use)\b(?: \([^()]*\)|(?: type)? \{[^{}]*\})?.*"


def comments_and_strings(path: str, text: str, start: int, end: int) -> Iterator[Node]:
    suffix = PurePosixPath(path).suffix
    syntax = next(each for kind, each in _COMMENT_OR_STRING.items() if re.fullmatch(kind, suffix))
    for match in re.compile(syntax).finditer(text, start, end):
        yield Node("comment" if match["comment"] else "literal", *match.span())
        if not match["comment"]:
            yield Node("text", match.start() + 1, match.end() - 1)


def structure(raw: str, blank: str, start: int, end: int) -> Iterator[Node]:
    """Finds the other nodes. `blank` is `raw` without comments and the insides of strings."""
    imports = re.compile(_IMPORT).finditer(blank, start, end)
    found = chain(_blocks(raw, blank, start, end), _calls(blank, start, end))
    return chain(found, (Node("import", *match.span()) for match in imports))


def statements(blank: str, start: int, end: int) -> tuple[tuple[int, int], ...]:
    """Splits a body at its least indented lines."""
    lines = re.finditer(rf"(?m)^[ \t]*+(?!{_CLOSES_BLOCK})(?=\S)", blank[start:end])
    indents = {start + line.end(): len(line[0]) for line in lines}
    least = min(indents.values(), default=0)
    return tuple(pairwise([*(at for at, indent in indents.items() if indent == least), end]))


def _blocks(raw: str, blank: str, start: int, end: int) -> Iterator[Node]:
    for match in re.compile(_BLOCK).finditer(blank, start, end):
        indent = len(match["indent"])
        inner = rf"[ \t]{{{indent}}}(?:[ \t]+\S|{_CLOSES_BLOCK})|[ \t]*['\"`]"
        limit = min(end, match.end() + 2000) if match["handler"] else end
        lines = re.compile(rf".*(?>(?:\n\s*?(?<=\n)(?:{inner}).*)*)")
        block = lines.match(blank, match.end(), limit)
        assert block
        # The body starts on the next line, or else after a brace or a colon.
        head = re.match(r".*\n|.*?[{:]|.*", block[0])
        head_end = block.start() + (head.end() if head else 0)
        body = re.sub(r"(?:\}[ );]*|\bend)\Z", "", blank[head_end : block.end()].rstrip())
        parts = statements(blank, head_end, head_end + len(body))
        kind = next((k for k in ("class", "handler") if match[k]), "function")
        name = match["name"] or match["constant"] or ""
        if match["title"]:
            kind, name = "titled", raw[slice(*match.span("title"))]
        first = match.start("handler") if match["handler"] else match.end("indent")
        yield Node(kind, first, block.end(), name, head_end, parts)


def _calls(blank: str, start: int, end: int) -> Iterator[Node]:
    """Also finds decorators and numbers. A call without brackets ends with its statement."""
    unclosed: list[tuple[re.Match[str], list[int]]] = []
    starts: dict[int, int] = {}

    def close(at: int, after: int) -> Iterator[Node]:
        opening, commas = unclosed.pop()
        if opening.lastgroup:
            first = starts[after] = starts.get(opening.start(), opening.start())  # a().b()
            parts = ((a + 1, b) for a, b in pairwise([opening.end() - 1, *commas, at]) if a + 1 < b)
            name = "".join(re.findall(r"\b(\w++)!?\($", opening[0]))
            kind = "decorator" if opening[0][0] in "@#" else "call"
            yield Node(kind, first, after, name, opening.end() - bool(name), tuple(parts))

    for token in re.compile(_TOKEN).finditer(blank, start, end):
        while unclosed and unclosed[-1][0]["keyword"] and token[0] in ";\n}])":
            yield from close(token.start(), token.start())
        if token.lastgroup in ("decorator", "literal"):
            yield Node(token.lastgroup, *token.span())
        elif token.lastgroup or token[0] in "([{":
            unclosed.append((token, []))
        elif unclosed and token[0] == ",":
            unclosed[-1][1].append(token.start())
        elif unclosed and token[0] in "}])":
            yield from close(*token.span())
