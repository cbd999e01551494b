"""Parses a shell script into the simple commands that it can run.

Every branch and function body counts, whether or not it would be reached. Where a script does not
parse, its commands are guessed from the text, which finds too many and not too few.
"""

import posixpath
import re
import time
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import dropwhile, groupby, takewhile
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_PARSED_CHARS = 128 * 1024
MAX_CPU_SECONDS = 2
MAX_TREE_DEPTH = 100
MAX_NESTED_SCRIPTS = 5
MAX_PATH_CHARS = 1000

SHELLS = {"sh", "bash", "dash", "ksh", "zsh"}
WRAPPERS = {
    "command": "",
    "cross-env": "",
    "env": "-u --unset -C --chdir",
    "exec": "-a",
    "nice": "-n --adjustment",
    "nohup": "",
    "setsid": "",
    "stdbuf": "-i -o -e",
    "sudo": "-u --user -g --group -D --chdir -p --prompt",
    "time": "-f --format -o --output",
    "timeout": "-k --kill-after -s --signal",
    "xargs": "-a --arg-file -d --delimiter -E -I -L -n --max-args -P --max-procs -s",
    "xvfb-run": "-e -f -n -s --server-args -w",
}
"""Programs that run their arguments as a command, each with its options that take a value."""

_KEYWORDS = {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}"}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_VARIABLE = re.compile(r"\$\{?(\w+)(?:\[[@*]\])?\}?")
_ARGUMENTS = re.compile(r"\$\{?[@*]")
_NUMBER = re.compile(r"\d[\d.]*[smhd]?")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_EXPRESSION = re.compile(r"\$\{\{(?:(?!\$\{\{).)*?\}\}", re.DOTALL)
_IGNORED = re.compile(r"^[ \t]*#.*|\\\r?\n", re.MULTILINE)
_BETWEEN_OPERATORS = re.compile(r"[^\n;&|()`]+")
_BARE_WORD = re.compile(r"""[^\s'"\\,\[\]]+""")


class TooComplexError(ValueError):
    """The script takes too long to parse, or nests `bash -c` and the like too deeply."""


@dataclass(frozen=True)
class SimpleCommand:
    """A program and its arguments, without the assignments, wrappers and redirections around it."""

    words: tuple[str, ...]
    """Without their quotes. Expansions such as `$HOME` stay as they are written."""
    written: tuple[str, ...]
    """The same words, as the script spells them."""
    span: tuple[int, int] | None = None
    """Where the words are in the script. None where they are escaped inside another word."""
    pipeline_end: int | None = None
    """Where the pipeline ends that the command feeds."""
    directory: str = "."
    """Where the `cd` commands before it lead."""
    outputs: tuple[str, ...] = ()
    """The files that it is redirected to."""
    substituted: bool = False
    """Whether it is inside `$(...)`, backticks or `<(...)`."""
    background: bool = False


@lru_cache(maxsize=32)
def parse_shell(script: str) -> tuple[SimpleCommand, ...]:
    """Lists the commands in the order in which they would start. Raises TooComplexError."""
    return tuple(_Script(script, 0, time.thread_time() + MAX_CPU_SECONDS).commands())


def after_options(words: Sequence[str], with_value: Container[str], start: int = 1) -> int:
    """The index of the first word from `start` on that is neither an option nor its value."""
    while start < len(words) and words[start].startswith(("-", "+")):
        start += 2 if words[start] in with_value else 1
    return start


@dataclass(frozen=True)
class _Word:
    text: str
    start: int
    end: int


@dataclass
class _Statement:
    """A command as it is written, wrappers and all."""

    words: list[_Word]
    directory: str
    substituted: bool
    piped_from: "_Statement | None" = None
    stdin: _Word | None = None
    expands_stdin: bool = False
    outputs: list[str] = field(default_factory=list)
    pipeline_end: int | None = None
    background: bool = False

    def input(self) -> list[_Word]:
        """What it reads, where the script spells that out."""
        if self.stdin:
            return [self.stdin]
        if not (source := self.piped_from):
            return []
        if source.words and source.words[0].text in ("echo", "printf"):
            return list(dropwhile(lambda word: word.text.startswith(("-", "%")), source.words[1:]))
        return [source.stdin] if source.stdin else []


class _MisreadError(Exception):
    """The syntax tree cannot be trusted from here on."""


class _Script:
    """Collects a script's statements from its syntax tree, and then takes their wrappers off."""

    def __init__(self, text: str, depth: int, deadline: float) -> None:
        self._text = text
        self._deadline = deadline
        self._depth = depth
        self._statements: list[_Statement] = []
        self._variables: dict[str, str] = {}
        self._wrappers = dict(WRAPPERS)
        self._directory = "."
        self._pushed: list[str] = []
        self._substituted = False
        self._pipe: _Statement | None = None

    def commands(self) -> Iterator[SimpleCommand]:
        parsed_to = count = 0
        try:
            root = _parse(self._text, self._deadline)
            for node in [root] if root.is_error else root.children:
                self._connect(root, node)
                self._visit(node, 0)
                parsed_to, count = node.end_byte, len(self._statements)
        except _MisreadError:
            del self._statements[count:]
            self._guess(parsed_to)
        for statement in self._statements:
            yield from self._unwrap(statement)

    def _guess(self, start: int) -> None:
        """Takes every stretch of text between two operators as a command, quoted or not."""
        self._substituted = False
        text = _IGNORED.sub(lambda found: " " * len(found[0]), _mask_expressions(self._text))
        for stretch in _BETWEEN_OPERATORS.finditer(text, start):
            spans = (word.span() for word in _BARE_WORD.finditer(text, *stretch.span()))
            self._add([_Word(self._text[start:end], start, end) for start, end in spans])

    def _visit(self, node: "Node", depth: int) -> None:
        # The grammar takes the end of one pair of backticks and the start of the next as one token.
        if node.has_error or node.type == "``" or depth > MAX_TREE_DEPTH:
            raise _MisreadError
        directory, substituted, pipe = self._directory, self._substituted, self._pipe
        first = len(self._statements)
        if node.type in _SUBSTITUTIONS:
            self._substituted, self._pipe = True, None
        for child in node.children:
            self._connect(node, child)
            if child.type != "heredoc_body":
                self._visit(child, depth + 1)
        if node.type in _SUBSTITUTIONS:
            self._substituted, self._pipe = substituted, pipe
        if node.type in ("subshell", "function_definition", *_SUBSTITUTIONS):
            self._directory = directory
        self._record(node, first)

    def _connect(self, parent: "Node", child: "Node") -> None:
        """Applies an operator or a redirection to the statement before it."""
        if not self._statements or parent.type in ("command", "binary_expression", "case_item"):
            return
        last = self._statements[-1]
        if child.type in ("|", "|&"):
            self._pipe, last.pipeline_end = last, parent.end_byte
        elif child.type == "&":
            last.background = True
        elif child.type.endswith("_redirect"):
            self._redirect(last, child)

    def _record(self, node: "Node", first: int) -> None:
        """`first` is the index of the first statement inside the node."""
        if node.type == "command":
            nodes = [n for n in node.named_children if n.type not in ("subshell", "comment")]
            self._add([self._word(n) for n in nodes if not n.type.endswith("_redirect")])
            for redirect in node.children_by_field_name("redirect"):
                self._redirect(self._statements[-1], redirect)
        elif node.type == "variable_assignment":
            name, _, value = self._text[node.start_byte : node.end_byte].partition("=")
            self._variables[name] = value.strip("\"'()")
        elif node.type == "function_definition":
            programs = (self._program(statement.words) for statement in self._statements[first:])
            if any(words and _ARGUMENTS.match(words[0].text) for words in programs):
                self._wrappers[self._word(node.named_children[0]).text] = ""

    def _redirect(self, statement: _Statement, node: "Node") -> None:
        """The grammar puts the arguments that follow a redirection inside it."""
        if node.type == "file_redirect":
            words = [self._word(n) for n in node.children_by_field_name("destination")]
            if any(n.type in (">", ">>", ">|", "&>", "&>>") for n in node.children):
                statement.outputs += [word.text for word in words[:1]]
            self._extend(statement, words[1:], after=words[0].end if words else 0)
        elif node.type == "herestring_redirect":
            statement.stdin = self._word(node.named_children[-1])
        else:
            statement.words += map(self._word, node.children_by_field_name("argument"))
            parts = {n.type: self._word(n) for n in node.children if "heredoc" in n.type}
            statement.stdin = parts.get("heredoc_body")
            statement.expands_stdin = not set(parts["heredoc_start"].text) & set("'\"\\")

    def _add(self, words: list[_Word]) -> None:
        self._statements.append(_Statement([], self._directory, self._substituted, self._pipe))
        self._pipe = None
        self._extend(self._statements[-1], words, after=words[0].start if words else 0)

    def _extend(self, statement: _Statement, words: list[_Word], after: int) -> None:
        """The grammar parts a word at a line continuation, and at times runs two lines together."""
        for word in words:
            gap, after = self._text[after : word.start], word.end
            if gap == "\\\n" and statement.words:
                head = statement.words.pop()
                word = _Word(head.text + word.text, head.start, word.end)
            elif re.search(r"(?<!\\)(?<!\\\r)\n", gap):
                self._change_directory(statement)
                statement = _Statement([], self._directory, self._substituted)
                self._statements.append(statement)
            statement.words.append(word)
        if words:
            self._change_directory(statement)

    def _change_directory(self, statement: _Statement) -> None:
        match [word.text for word in self._program(statement.words[:10])]:
            case ["cd", *_, target]:
                self._directory = _join(statement.directory, target)
            case ["pushd", target]:
                self._pushed.append(statement.directory)
                self._directory = _join(statement.directory, target)
            case ["popd"] if self._pushed:
                self._directory = self._pushed.pop()

    def _word(self, node: "Node") -> _Word:
        text = self._text[node.start_byte : node.end_byte]
        match node.type:
            case "command_name" | "concatenation":
                text = "".join(self._word(part).text for part in node.children)
            case "word":
                text = re.sub(r"\\(.)", r"\1", text)
            case "string":
                text = re.sub(r'\\(?:\n|([$`"\\]))', r"\1", text[1:-1])
            case "raw_string":
                text = text[1:-1]
            case "ansi_c_string":
                text = text[2:-1].replace("\\n", "\n")
        return _Word(text, node.start_byte, node.end_byte)

    def _program(self, words: list[_Word]) -> list[_Word]:
        """The words from the program's name on."""
        texts, index = [word.text for word in words], 0
        while index < len(texts):
            name = posixpath.basename(texts[index])
            if texts[index] in _KEYWORDS or _ASSIGNMENT.match(texts[index]):
                index += 1
            elif name in self._wrappers and texts[index : index + 2] != ["command", "-v"]:
                index = after_options(texts, self._wrappers[name].split(), index + 1)
            elif index and _NUMBER.fullmatch(name):  # a wrapper's time limit, or its count of tries
                index += 1
            else:
                break
        return words[index:]

    def _unwrap(self, statement: _Statement) -> Iterator[SimpleCommand]:
        if statement.stdin and statement.expands_stdin:
            # The grammar misses some substitutions in a heredoc, and none in a quoted string.
            body = statement.stdin.text.replace('"', " ")
            if "$(" in body or "`" in body:
                yield from self._nested(statement, [replace(statement.stdin, text=f'_="{body}"')])
        if not (words := self._program(statement.words)):
            return
        if script := self._script_run_by(words, statement):
            yield from self._nested(statement, [self._expanded(script[0]), *script[1:]])
            return
        yield SimpleCommand(
            words=tuple(word.text for word in words),
            written=tuple(self._text[word.start : word.end] for word in words),
            span=(words[0].start, words[-1].end),
            pipeline_end=statement.pipeline_end,
            directory=statement.directory,
            outputs=tuple(statement.outputs),
            substituted=statement.substituted,
            background=statement.background,
        )
        if words[0].text == "find":
            yield from self._run_by_find(statement, words)

    def _run_by_find(self, statement: _Statement, words: list[_Word]) -> Iterator[SimpleCommand]:
        for is_marker, group in groupby(words, lambda word: word.text in ("-exec", "-execdir")):
            command = list(takewhile(lambda word: word.text not in (";", "+"), group))
            if not is_marker and command[:1] != words[:1]:
                yield from self._unwrap(replace(statement, words=command, stdin=None))

    def _script_run_by(self, words: list[_Word], statement: _Statement) -> list[_Word]:
        """The words that the command runs as a script of their own, if it does."""
        texts = [word.text for word in words]
        name = posixpath.basename(texts[0])
        if self._expanded(words[0]) is not words[0]:
            return [words[0], *(replace(w, text=self._text[w.start : w.end]) for w in words[1:])]
        if name in ("eval", "trap"):
            return words[1 : 2 if name == "trap" else None]
        if name not in SHELLS:
            return []
        operands = after_options(texts, {t for t in texts if re.fullmatch(r"[-+]\w*[oO]", t)})
        flags = "".join(text for text in texts[1:operands] if re.fullmatch(r"-\w+", text))
        if "c" in flags:
            return words[operands:]
        return statement.input() if "s" in flags or operands >= len(texts) else []

    def _expanded(self, word: _Word) -> _Word:
        """The variable's last value, where the word is one that the script sets to a command."""
        variable = _VARIABLE.fullmatch(word.text)
        value = self._variables.get(variable[1], "") if variable else ""
        is_command = value[:1] not in ("", "$", "`") and len(value) <= MAX_PATH_CHARS
        return replace(word, text=value) if is_command else word

    def _nested(self, statement: _Statement, words: list[_Word]) -> Iterator[SimpleCommand]:
        if self._depth == MAX_NESTED_SCRIPTS:
            raise TooComplexError
        script = " ".join(word.text for word in words)
        offset = self._text.find(script, words[0].start, words[-1].end)
        for command in _Script(script, self._depth + 1, self._deadline).commands():
            span, end = (command.span, command.pipeline_end) if offset >= 0 else (None, None)
            yield replace(
                command,
                span=span and (span[0] + offset, span[1] + offset),
                pipeline_end=end and end + offset,
                directory=_join(statement.directory, command.directory),
                outputs=(*command.outputs, *statement.outputs),
                substituted=command.substituted or statement.substituted,
                background=command.background or statement.background,
            )


def _parse(script: str, deadline: float) -> "Node":
    """Parses a copy that the grammar can read, with every offset unchanged."""
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    if len(script) > MAX_PARSED_CHARS:
        raise _MisreadError
    text = _mask_expressions(script).replace("\\\r\n", " \\\n").replace("\r\n", "\n\n")
    source = re.sub(r"(?m)^\\(?=\w)|[^\x01-\x7f]", "_", text).encode()

    def read(offset: int, _: object) -> bytes:
        """Ends the input early, since some broken scripts take quadratic time."""
        return source[offset : offset + 1024] if time.thread_time() < deadline else b""

    root = Parser(Language(tree_sitter_bash.language())).parse(read).root_node
    if time.thread_time() >= deadline:
        raise TooComplexError
    return root


def _mask_expressions(script: str) -> str:
    """Makes each `${{ }}` of GitHub Actions a variable of the same length."""
    return _EXPRESSION.sub(lambda found: "$".ljust(len(found[0]), "x"), script)


def _join(directory: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(directory, target))[:MAX_PATH_CHARS]
