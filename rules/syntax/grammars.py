"""Parses source code with tree-sitter, into nodes that are the same for every language."""

from __future__ import annotations

import re
import time
from collections import ChainMap
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import tree_sitter as ts

# For each language: its suffixes, its grammar, and what ends a line though git sees none.
_LANGUAGES = (
    (r"pyi?", "tree_sitter_python.language", "\r"),
    (r"[cm]?jsx?", "tree_sitter_javascript.language", "\r\u2028\u2029"),
    (r"[cm]?ts", "tree_sitter_typescript.language_typescript", "\r\u2028\u2029"),
    (r"tsx", "tree_sitter_typescript.language_tsx", "\r\u2028\u2029"),
    (r"go", "tree_sitter_go.language", ""),
    (r"rs", "tree_sitter_rust.language", ""),
    (r"java", "tree_sitter_java.language", "\r"),
)
# What the grammars call each kind of node.
_TYPES = {
    "comment": "comment line_comment block_comment",
    "text": """string_content string_fragment multiline_string_fragment escape_sequence jsx_text
        regex_pattern interpreted_string_literal_content raw_string_literal_content char_literal""",
    "literal": """string template_string string_literal raw_string_literal number integer float
        interpreted_string_literal int_literal integer_literal float_literal
        decimal_integer_literal decimal_floating_point_literal""",
    "call": """call call_expression method_invocation
        assert_statement raise_statement throw_statement""",
    "function": """function_definition function_declaration generator_function_declaration
        function_expression arrow_function func_literal function_item
        method_definition method_declaration""",
    "class": "class_definition class_declaration abstract_class_declaration mod_item impl_item",
    "decorator": "decorator attribute_item annotation marker_annotation",
    "handler": "except_clause catch_clause",
    "import": "import_statement import_from_statement import_declaration use_declaration",
    "macro": "macro_invocation macro_definition",
}
_KINDS = {name: kind for kind, names in _TYPES.items() for name in names.split()}
# The nodes that bind names, each with the field that holds what they are bound to.
_ORIGINS = {
    "import_from_statement": "module_name",
    "aliased_import": "name",
    "assignment": "right",
    "import_statement": "source",
    "import_specifier": "name",
    "pair_pattern": "key",
    "import_spec": "path",
    "use_as_clause": "path",
    "scoped_use_list": "path",
    "variable_declarator": "value",
}

_MAX_CHARS = 1_000_000
_MAX_SECONDS = 1
_MAX_DEPTH = 250
_MAX_INDENTS = 300  # Python's grammar overflows a buffer, and crashes, at about 500.
_LOADS_MODULE = r"(?:await )?(?:require|import|__import__|[\w.]*import_module)\((.[\w@:./-]+.)\)"
_NOT_A_USE = ("name", "attribute", "field", "left")
# These mean the same wherever they come from, such as a project's own fixtures.
_TEST_GLOBALS = ("assert", "describe", "expect", "it", "test")


class Node(NamedTuple):
    kind: str
    """A key of `_TYPES`, where `text` is the inside of a string. Or `titled`: a
    call such as `it("adds", ...)`. Or `use`: an imported name, whose full name is in `name`."""
    start: int
    end: int
    name: str = ""
    head_end: int = 0
    """Where its parts begin."""
    parts: tuple[tuple[int, int], ...] = ()
    """The offsets of a call's arguments, or of a body's statements."""


class SyntaxTree:
    """The nodes of one text. `is_sound` is false if it has errors, or could not be parsed."""

    def __init__(self, path: str, text: str) -> None:
        self.nodes: list[Node] = []
        self.imports: dict[str, str] = {}
        self.is_sound = False
        self._text = text
        if root := _parse(path, text):
            self.is_sound = not root.has_error
            self._walk(root)

    def _walk(self, root: ts.Node) -> None:
        self._add("file", root, "", root)
        uses = []
        stack = [(root, root, ChainMap(self.imports), 0)]
        while stack:
            node, parent, scope, depth = stack.pop()
            kind = _KINDS.get(node.type, "")
            if depth > _MAX_DEPTH:
                self.is_sound = False
            elif node.type == "identifier":
                uses.append((node, scope))
            elif kind == "import" or (node.type in _ORIGINS and self._alias(node, scope)):
                self._add("import", node)
                self._bind(node, scope)
            else:
                self._read(kind, node, parent)
                inner = scope.new_child() if kind == "function" else scope
                children = [] if kind in ("comment", "text") else _children(node)
                stack += [(child, node, inner, depth + 1) for child in reversed(children)]
        # Last, since a function may use a name that is imported below it.
        for node, scope in uses:
            if (name := self._text_of(node)) not in _TEST_GLOBALS and name in scope:
                self._add("use", node, scope[name])

    def _read(self, kind: str, node: ts.Node, parent: ts.Node) -> None:
        if kind == "call":
            self._read_call(node, parent)
        elif kind in ("function", "class", "handler"):
            named = parent if parent.type == "variable_declarator" else node
            name = named.child_by_field_name("name") or named.child_by_field_name("type")
            self._add(kind, named, self._text_of(name), _body(node))
        elif kind:
            self._add(kind, node)
        elif (node.type, parent.type) == ("member_expression", "expression_statement"):
            self._add("call", node)  # x.should.be.ok

    def _read_call(self, node: ts.Node, parent: ts.Node) -> None:
        arguments = node.child_by_field_name("arguments")
        if not arguments:  # a statement, such as `assert x`
            self._add("call", node, "", node)
            return
        callee = self._text[max(node.start_byte, arguments.start_byte - 100) : arguments.start_byte]
        self._add("call", node, re.split(r"\W+", callee)[-1], arguments)
        given = _parts(arguments) if arguments.type == "arguments" else []
        body = next((_body(each) for each in given if _KINDS.get(each.type) == "function"), None)
        if given and given[0].type.endswith("string") and (body or "statement" in parent.type):
            self._add("titled", node, self._text_of(given[0])[1:-1], body or arguments)

    def _add(self, kind: str, node: ts.Node, name: str = "", body: ts.Node | None = None) -> None:
        parts = _parts(body) if body else []
        first = next(iter(parts), None) if body == node else body
        head_end = first.start_byte if first else node.end_byte
        offsets = tuple(part.byte_range for part in parts)
        self.nodes.append(Node(kind, node.start_byte, node.end_byte, name, head_end, offsets))

    def _alias(self, node: ts.Node, scope: ChainMap[str, str]) -> bool:
        """Binds `skip = pytest.skip`. Returns whether the assignment is an import instead."""
        value = self._text_of(node.child_by_field_name(_ORIGINS[node.type]))
        first = value.partition(".")[0]
        if re.fullmatch(r"[\w.]+", value) and (first in scope or first in _TEST_GLOBALS):
            self._bind(node, scope)
        return bool(re.fullmatch(rf"{_LOADS_MODULE}[\w.]*", value))

    def _bind(self, root: ts.Node, scope: ChainMap[str, str]) -> None:
        """Gives each name that an import or assignment binds its full name."""
        stack = [(root, root, "")]
        while stack:
            node, parent, origin = stack.pop()
            children = [c for c in _parts(node) if c != node.child_by_field_name("type")]
            if source := node.child_by_field_name(_ORIGINS.get(node.type, "none")):
                path = _dotted(self._text_of(source))
                first, dot, rest = path.partition(".")
                origin = f"{origin}.{path}" if origin else scope.get(first, first) + dot + rest
                children = [child for child in children if child != source]
                if not children:  # import { skip }
                    scope[path.rpartition(".")[2]] = origin
            elif node.type.endswith("identifier") and origin and parent.type != "use_list":
                scope[self._text_of(node)] = origin
            elif node.type.endswith(("identifier", "identifier_pattern", "dotted_name")):
                path = _dotted(self._text_of(node))
                path = path.partition(".")[0] if node.type == "dotted_name" else path
                scope[path.rpartition(".")[2]] = f"{origin}.{path}" if origin else path
                continue
            if node.type not in ("attribute", "subscript"):  # `a.b = c` binds no name
                stack += [(child, node, origin[-200:]) for child in children]

    def _text_of(self, node: ts.Node | None) -> str:
        start, end = node.byte_range if node else (0, 0)
        return self._text[start : min(end, start + 500)]


def _parse(path: str, text: str) -> ts.Node | None:
    language = next((each for each in _LANGUAGES if re.search(rf"\.{each[0]}$", path)), None)
    if not language or len(text) > _MAX_CHARS:
        return None
    if len(set(re.findall(r"(?m)(?:^|\r)[\s\\]*", text))) > _MAX_INDENTS:
        return None
    from tree_sitter import Language, Parser

    _, grammar, line_ends = language
    # One byte for each character, so that the tree's offsets are the text's.
    text = text.translate({0xFEFF: " "} | dict.fromkeys(map(ord, line_ends), "\n"))
    data = re.sub(r"[^\x00-\x7f]", "_", text).encode()
    deadline = time.thread_time() + _MAX_SECONDS
    # Some inputs take a grammar quadratic time. At the deadline, the text seems to end.
    tree = Parser(Language(resolve_name(grammar)())).parse(
        lambda at, _: data[at : at + 1024] if time.thread_time() < deadline else b""
    )
    return tree.root_node if time.thread_time() < deadline else None


def _children(node: ts.Node) -> list[ts.Node]:
    """Leaves out the identifiers that name an attribute, or what is being defined."""
    children = node.named_children
    names = [node.child_by_field_name(field) for field in _NOT_A_USE] if children else []
    return [child for child in children if child.type != "identifier" or child not in names]


def _body(node: ts.Node) -> ts.Node:
    return node.child_by_field_name("body") or (node.named_children or [node])[-1]


def _parts(node: ts.Node) -> list[ts.Node]:
    parts = [child for child in node.named_children if not child.is_extra]
    return _parts(parts[0]) if parts and parts[0].type == "statement_list" else parts


def _dotted(origin: str) -> str:
    """`require("node:assert").strict` gives `assert.strict`. A relative path keeps one dot."""
    path = re.sub(_LOADS_MODULE, r"\1", origin).lstrip("'\"`").removeprefix("node:")
    return "." * path.startswith(".") + ".".join(re.findall(r"\w+", path))
