import subprocess
import sys
import time

import pytest

from rules.syntax.source import SourceFile


@pytest.mark.parametrize(
    ("path", "text", "called"),
    [
        ("a.py", "import a.b as c\nc.f()", "a.b.f"),
        ("a.py", "import os.path\npath.f()", "path.f"),
        ("a.py", "def g():\n    f()\nfrom .a import b as f", ".a.b"),
        ("a.py", "def g():\n    from a import f\nf()", "f"),
        ("a.ts", "import * as n from 'node:os'; n.f()", "os.f"),
        ("a.tsx", "import d, { a as f } from 'm'; <p>{f()}</p>", "m.a"),
        ("a.js", "const { a: b, f } = require('m').n; f()", "m.n.f"),
        ("a.go", 'package a\nimport r "x/require"\nfunc g() { r.Equal() }', "x.require.Equal"),
        ("a.rs", "use a::{b, c::{d as f}}; fn g() { f() }", "a.c.d"),
    ],
)
def test_a_call_is_named_through_its_import(path, text, called):
    [call] = SourceFile.whole(path, text).root.find("call")
    assert call.head == called


def test_a_definition_runs_from_its_decorators_to_its_end_whatever_the_indentation():
    text = "é = 1\n@a(\n1)\n# why\n@b\ndef test_f():\n    g('''\n''',\n2)\nh()\n"
    [test] = SourceFile.whole("a.py", text).definitions.values()
    assert (test.lines, test.decorators) == (range(2, 10), ("@a(\n1)", "@b"))


@pytest.mark.parametrize(("path", "comment"), [("a.py", "#\r"), ("a.js", "//\u2028")])
def test_a_comment_ends_where_the_language_ends_it(path, comment):
    assert "f()" in SourceFile.whole(path, f"{comment}f()").code


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "".join(f"{' ' * n}if a:\n" for n in range(900)) + " " * 900 + "'x'\n"),
        ("a.py", "x = " + "f(" * 10_000 + ")" * 10_000),
        ("a.js", "it('a', () => {" * 3000 + "})" * 3000),
        ("a.js", "a" + ".b()" * 10_000),
        ("a.rs", "use " + "a::{" * 5000 + "b" + "}" * 5000 + ";"),
        ("a.kt", "assert(" * 10_000),
    ],
    ids=["indentation", "calls", "tests", "chain", "imports", "unclosed"],
)
def test_deep_nesting_is_read_quickly(path, text):
    started = time.process_time()
    source = SourceFile.whole(path, text)
    assert all(call.head for call in source.root.find("call"))
    assert len(source.definitions) < 20
    assert time.process_time() - started < 3


def test_a_grammar_is_loaded_only_for_its_language():
    script = (
        "import sys; from rules.patch import validate\n"
        "validate('--- /dev/null\\n+++ b/a.go\\n@@ -0,0 +1 @@\\n+package a\\n')\n"
        "print(*(m for m in sys.modules if m.startswith('tree_sitter_') and '.' not in m))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "tree_sitter_go\n"
