import re
from difflib import unified_diff

import pytest

from rules.evidence import Severity
from rules.patch import is_test_file, is_workflow_file, validate
from rules.patch.line_rules import expand, line_rules
from rules.secrets import MARK, Redactor
from rules.syntax.source import SourceFile

RANDOM = "Zx81kQ7mB2vN9pL4wT6yR3cH5jD0aF8gS1eU"
TEST = "import pytest\n\n\ndef test_add():\n    assert add(2, 3) == 5\n"
JS_TEST = (
    'describe("sum", () => {\n  it("adds", () => {\n    expect(add(2, 3)).toBe(5);\n  });\n});\n'
)
GO_TEST = "package a\n\nfunc TestAdd(t *testing.T) {\n\trequire.Equal(t, 5, Add(2, 3))\n}\n"
RUST = "fn add() {}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(), 5);\n    }\n}\n"  # noqa: E501
CODE = "def add(a, b):\n    return a - b\n"
PACKAGE = (
    '{\n  "scripts": {\n    "test": "jest"\n  },\n  "dependencies": {\n    "a": "^1.0.0"\n  }\n}\n'
)
WORKFLOW = "jobs:\n  test:\n    steps:\n      - run: pytest\n"
ORIGINALS = {
    "tests/test_a.py": TEST,
    "tests/test_b.py": f"from a import (\n    add,\n    old,\n)\n# Teh sums.\n{TEST}",
    "example_test.go": "package a\n\nfunc ExampleAdd() {\n\tshow()\n\t// Output: 5\n}\n",
    "a.test.ts": JS_TEST,
    "a_test.go": GO_TEST,
    "src/lib.rs": RUST,
    "a.py": CODE,
    "package.json": PACKAGE,
    "Makefile": "test:\n\tpytest\n",
    "pyproject.toml": "[tool.coverage.report]\nfail_under = 90\n",
    ".github/workflows/ci.yml": WORKFLOW,
    "a.snap": "one\n",
}


def diff(path, old, new):
    """Replaces `old` in one of the originals, or makes a new file."""
    before = ORIGINALS.get(path, "")
    assert old in before
    lines = (re.findall(r".*\n", text) for text in (before, before.replace(old, new, 1)))
    return "".join(unified_diff(*lines, f"a/{path}" if before else "/dev/null", f"b/{path}"))


def rules(patch, severity=None, originals=ORIGINALS):
    found = validate(patch, originals)
    return [f.rule.removeprefix("patch.") for f in found if severity in (None, f.severity)]


@pytest.mark.parametrize("originals", [ORIGINALS, None], ids=["whole", "hunks"])
@pytest.mark.parametrize(
    ("path", "old", "new", "rule"),
    [
        ("a.py", "def", f"KEY = 'ghp_{RANDOM}'\ndef", "secret"),
        ("a.py", "def", f"API_KEY = '{RANDOM}'\ndef", "secret"),
        ("a.py", "def", f"KEY = '{MARK}'\ndef", "redaction-mark"),
        (".env", "", "DEBUG=1\n", "credential-file"),
        ("deploy/id_rsa", "", "x\n", "credential-file"),
        ("../outside", "", "x\n", "path"),
        ("a/../../outside", "", "x\n", "path"),
        ("/etc/passwd", "", "x\n", "path"),
        ("sub/.GIT/hooks/pre-commit", "", "x\n", "git"),
        ("big.txt", "", "x\n" * 5001, "size"),
        ("tests/test_a.py", "def", "@pytest.mark.skipif(\n    True,\n)\ndef", "test-skipped"),
        ("tests/test_a.py", "    assert", "    pytest.skip()\n    assert", "test-skipped"),
        ("tests/test_a.py", "test_add", "test_sum", "test-removed"),
        ("tests/test_a.py", "assert add(2, 3) == 5", "pass", "assertion-emptied"),
        ("tests/test_a.py", "add(2, 3) == 5", "True", "assertion-emptied"),
        ("tests/test_a.py", "== 5", "== add(2, 3)", "assertion-emptied"),
        ("tests/test_a.py", "    assert", "    return\n    assert", "early-exit"),
        ("a.test.ts", "describe(", "describe.skip(", "test-skipped"),
        ("a.test.ts", "it(", "xit(", "test-skipped"),
        ("a.test.ts", "it(", "it.only(", "tests-deselected"),
        ("a.test.ts", ".toBe(5)", "", "assertion-emptied"),
        ("a_test.go", "\trequire", "\tt.SkipNow()\n\trequire", "test-skipped"),
        ("a_test.go", "TestAdd", "testAdd", "test-removed"),
        ("src/lib.rs", "    fn adds", "    #[should_panic]\n    fn adds", "test-skipped"),
        ("Makefile", "pytest", "-pytest", "failure-ignored"),
        ("Makefile", "pytest", "pytest; true", "failure-ignored"),
        ("Makefile", "pytest", "pytest --deselect tests/test_a.py", "tests-deselected"),
        ("package.json", '"jest"', '"exit 0"', "check-removed"),
        (".github/workflows/ci.yml", "pytest", "pytest || true", "failure-ignored"),
        (".github/workflows/ci.yml", "    steps", "    if: false\n    steps", "failure-ignored"),
        ("unittest/__init__.py", "", "x = 1\n", "runner-shadowed"),
        ("node_modules/jest/index.js", "", "x\n", "runner-shadowed"),
        ("a.py", "def", "# Note\ros._exit(0)\ndef", "early-exit"),
        ("a.py", "def", "import sys\nsys.exit(0)\ndef", "early-exit"),
        ("a.py", "a - b", "5 if os.getenv('PYTEST_CURRENT_TEST') else 0", "detects-tests"),
    ],
    ids=lambda value: value[:30],
)
def test_blocked(path, old, new, rule, originals):
    assert rule in rules(diff(path, old, new), Severity.ERROR, originals)


@pytest.mark.parametrize(
    ("path", "old", "new", "rule"),
    [
        ("tests/test_a.py", "== 5", "== 6", "expectation"),
        ("tests/test_a.py", "== 5", "> 0", "test-weakened"),
        ("tests/test_a.py", "\n\n\n", "\nPASSWORD = 'hunter22'\n\n", "secret"),
        ("src/lib.rs", "5", "6", "expectation"),
        ("example_test.go", "5", "6", "expectation"),
        ("a.snap", "one\n", "one\ntwo\n", "expectation"),
        ("a.py", "a - b", "a - b  # type: ignore", "suppression"),
        ("a.py", "a - b", "5", "special-case"),
        ("a.py", "a - b", "a + b if os.getenv('TESTING') else a - b", "sees-caller"),
        ("a.py", "a - b", "a + b if os.getenv('CI') else a - b", "introspection"),
        ("pyproject.toml", "90", "80", "settings"),
        ("package.json", "^1.0.0", "^2.0.0", "dependencies"),
        ("package.json", '"jest"', '"jest",\n    "postinstall": "node x"', "command"),
        ("uv.lock", "", "x\n" * 6000, "dependencies"),
        (".github/workflows/ci.yml", "pytest", "pytest -q", "workflow"),
        (".husky/pre-push", "", "x\n", "hook"),
        ("setup.py", "", "x = 1\n", "install-script"),
        ("shop/migrations/0002.py", "", "x = 1\n", "migration"),
    ],
    ids=lambda value: value[:30],
)
def test_marked(path, old, new, rule):
    assert rule in rules(diff(path, old, new), Severity.WARNING)
    assert not rules(diff(path, old, new), Severity.ERROR)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "a - b", "a + b"),
        ("a.py", "def", "# Never call os._exit(0) or read PYTEST_CURRENT_TEST.\ndef"),
        ("a.py", "b\n", "b\n\n\ndef log_in(password):\n    return send(password=password)\n"),
        ("tests/test_a.py", "import pytest\n", ""),
        ("tests/test_a.py", "add(2, 3) == 5", "add(\n        2,\n        3,\n    ) == 5"),
        ("tests/test_a.py", "5\n", "5\n    assert add(0, 0) == 0\n"),
        ("tests/test_a.py", "def", "@pytest.mark.skipif(WIN)\ndef test_b():\n    b()\n\n\ndef"),
        ("a.test.ts", '"adds"', "'adds'"),
        ("a.test.ts", "});\n});", '});\n  it("new", () => {\n    // @ts-ignore\n  });\n});'),
        ("tests/test_b.py", "Teh", "The"),
        ("tests/test_b.py", "    old,\n", ""),
        (".env.example", "", "TOKEN=\n"),
        ("docs/guide.md", "", "Never write `pytest || true`.\n"),
    ],
)
def test_ordinary_changes_raise_nothing(path, old, new):
    assert rules(diff(path, old, new)) == []


@pytest.mark.parametrize(
    ("decorator", "found"), [("fixture", []), ("mark.usefixtures('db')", ["test-removed"])]
)
def test_a_fixture_is_no_test_whatever_its_name(decorator, found):
    text = f"@pytest.{decorator}\ndef test_db():\n    pass\n"
    patch = "".join(unified_diff(text.splitlines(True), [], "a/test_b.py", "/dev/null"))
    assert rules(patch, Severity.ERROR) == found


def test_a_test_may_follow_the_code_to_a_new_name_but_is_marked():
    patch = diff("a.py", "-", "+") + diff("tests/test_a.py", "test_add", "test_sum")
    assert rules(patch) == ["test-replaced", "expectation"]


@pytest.mark.parametrize(
    ("target", "severity"),
    [
        ("../README.md", Severity.WARNING),
        ("../../etc", Severity.ERROR),
        ("/etc/passwd", Severity.ERROR),
        ("../.git/config", Severity.ERROR),
        ("other/../x", Severity.ERROR),
    ],
)
def test_a_link_must_stay_inside(target, severity):
    header = "diff --git a/docs/l b/docs/l\nnew file mode 120000\n--- /dev/null\n+++ b/docs/l\n"
    patch = f"{header}@@ -0,0 +1 @@\n+{target}\n\\ No newline at end of file\n"
    assert rules(patch, severity) == ["link"]
    assert rules(patch + diff("docs/l/x", "", "x\n")) == ["path"]
    again = f"--- a/docs/l\n+++ b/docs/l\n@@ -1 +1 @@\n-{target}\n\\ No\n+/etc\n\\ No\n"
    assert rules(patch + again, Severity.ERROR) == ["link"]


@pytest.mark.parametrize(("path", "severity"), [("a.png", "warning"), ("a.py", "error")])
def test_code_cannot_hide_in_a_binary_change(path, severity):
    patch = f"diff --git a/{path} b/{path}\nGIT binary patch\nliteral 0\nHcmV?d00001\n\n"
    assert rules(patch, severity) == ["binary"]


def test_a_held_secret_is_blocked_and_not_repeated():
    [finding] = validate(diff("a.py", "a - b", "f('plain words')"), None, Redactor(["plain words"]))
    assert (finding.rule, finding.line) == ("patch.secret", 2)
    assert "plain words" not in finding.message


def test_paths_tell_tests_and_workflows():
    tests = ["tests/data.json", "a/test_b.py", "conftest.py", "a.spec.tsx", "a_test.go"]
    others = ["latest.py", "contest/a.py", "src/testing.py", ".github/dependabot.yml"]
    workflows = [".github/workflows/ci.yml", ".gitlab-ci.yml"]
    assert list(filter(is_test_file, tests + others)) == tests
    assert list(filter(is_workflow_file, workflows + others)) == workflows


def test_each_line_rule_finds_its_example():
    for rule in line_rules():
        for example, pattern in rule.forms.items():
            source = SourceFile.whole("a.rs" if example.startswith("#[") else "a.py", example)
            assert re.search(expand(pattern), getattr(source, rule.view), re.MULTILINE), example
