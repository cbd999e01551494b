import pytest

from app.chat.commands import command_in


@pytest.mark.parametrize(
    ("text", "verb", "argument"),
    [
        ("fix this", "fix", ""),
        ("Please fix it!", "fix", ""),
        ("can you fix this?", "fix", ""),
        ("fix", "fix", ""),
        ("fix this: the discount is in cents", "fix", "the discount is in cents"),
        ("fix this, cancel is what broke", "fix", "cancel is what broke"),
        ("re-run it please", "retry", ""),
        ("stop", "cancel", ""),
        ("apply `0a1b2c3d`", "apply", "0a1b2c3d"),
    ],
)
def test_commands(text, verb, argument):
    command = command_in(text)
    assert (command.verb, command.argument) == (verb, argument)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "how would you fix this?",
        "don't fix this",
        "fixed?",
        "fix or revert?",
        "issue with the database?",
        "stop words are missing from the index",
        "apply what",
    ],
)
def test_anything_else_is_a_question(text):
    assert command_in(text) is None
