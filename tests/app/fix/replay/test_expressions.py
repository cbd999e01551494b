import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.domain.recipe import deferred
from app.fix.replay.expressions import evaluate_condition, fill
from app.fix.replay.values import PartialContext

CONTEXTS = {
    "matrix": {"os": "Ubuntu-latest", "node": 20.0, "flags": ["-a", "-b"], "my-key": {"x": True}},
    "github": PartialContext({"event_name": "push", "workspace": deferred("GITHUB_WORKSPACE")}),
}


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("matrix.node", "20"),
        ("MATRIX.OS == 'ubuntu-latest'", "true"),
        ("matrix.node == '20' && 'yes' || 'no'", "yes"),
        ("matrix.absent.deeper || 'it''s }}'", "it's }}"),
        ("matrix['my-key'].x", "true"),
        ("matrix.flags[1]", "-b"),
        ("!(matrix.node < 18) && null == ''", "true"),
        (
            "format('{{{0}}}/{1}', matrix.node, github.workspace)",
            "{20}/" + deferred("GITHUB_WORKSPACE"),
        ),
        ("contains(fromJSON('[18, 20]'), matrix.node)", "true"),
        ("startsWith(matrix.os, 'ubuntu') && !endsWith(matrix.os, 'arm')", "true"),
        ("join(matrix.flags, ' ')", "-a -b"),
        ("matrix.flags", "Array"),
        ("toJSON(matrix.node)", "20"),
        ("fromJSON('[]') && 0xff > 1e-7", "true"),
        ("matrix.absent && fromJSON(matrix.absent) || 'none'", "none"),
        ("contains(matrix.*.x, true)", "true"),
        ("case(matrix.node < 20, 'old', matrix.node == 20, 'lts', 'new')", "lts"),
        ("contains(github.*, 'x')", None),
        ("github.event.number", None),
        ("needs.build.outputs.tag || 'x'", None),
        ("hashFiles('a')", None),
        ("matrix.node ==", None),
        ("(" * 5000, None),
    ],
)
def test_filling(expression, text):
    assert fill(f"${{{{ {expression} }}}}", CONTEXTS) == text


@pytest.mark.parametrize(
    ("condition", "answer"),
    [
        ("always()", True),
        ("${{ failure() }}\n", False),
        ("github.event_name == 'release' && github.ref == 'x'", False),
        ("github.ref == 'x' && github.event_name == 'release'", False),
        ("github.ref == 'x'", None),
        ("github.workspace == '/a'", None),
    ],
)
def test_conditions(condition, answer):
    assert evaluate_condition(condition, CONTEXTS) is answer


def test_values_cannot_grow_without_end():
    expression = "'aaaaaaaa'"
    for _ in range(30):
        expression = f"format('{{0}}{{0}}{{0}}', {expression})"
    assert fill(f"${{{{ {expression} }}}}", {}) is None


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"()[].,!*'", "&&", "<", "1e999", "matrix", "format", "join"])))
def test_nonsense_is_unknown_and_never_an_error(tokens):
    assert isinstance(fill("${{" + " ".join(tokens) + "}}", CONTEXTS), str | None)
