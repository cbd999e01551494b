import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.domain.commands import parse_button, parse_command
from app.domain.events import Command, Verb


@pytest.mark.parametrize(
    ("comment", "verb", "argument"),
    [
        ("/autofix", Verb.FIX, ""),
        ("  /AutoFix  \r\n", Verb.FIX, ""),
        ("/ autofix", Verb.FIX, ""),
        ("/autofix please", Verb.FIX, ""),
        ("/autofix fix this!", Verb.FIX, ""),
        ("/autofix\N{NO-BREAK SPACE}\tEXPLAIN.", Verb.EXPLAIN, ""),
        ("Looks broken.\n/autofix issue", Verb.ISSUE, ""),
        ("/autofix retry please", Verb.RETRY, ""),
        ("/autofix rerun", Verb.RETRY, ""),
        ("/autofix apply `0123456789ab`", Verb.APPLY, "0123456789ab"),
        ("/autofix cancel, I found it", Verb.CANCEL, ""),
        ("/autofix help", Verb.HELP, ""),
        ("/autofix explain why it failed", Verb.EXPLAIN, ""),
        ("/autofix apply the patch", Verb.APPLY, ""),
        ("/autofix rerun the failed jobs", Verb.RETRY, ""),
        ("/autofix apply the discount first", Verb.FIX, "apply the discount first"),
        ('<img alt="A screenshot" src="a.png" />\n/autofix', Verb.FIX, ""),
        ("A stray ` here.\n/autofix", Verb.FIX, ""),
        ("/autofix aply", Verb.HELP, "apply"),
        ("/autofix Look at `Cart.total`", Verb.FIX, "Look at `Cart.total`"),
        ("/autofix retry the request on a 503", Verb.FIX, "retry the request on a 503"),
        ("/autofix\nIt rounds:\n```\n1.005\n```", Verb.FIX, "It rounds:\n```\n1.005\n```"),
        ("> /autofix cancel\n\n/autofix explain", Verb.EXPLAIN, ""),
    ],
)
def test_a_command_as_people_type_it(comment, verb, argument):
    assert parse_command(comment) == Command(verb=verb, argument=argument)


@pytest.mark.parametrize(
    "comment",
    [
        "> /autofix",
        "> As I said\n/autofix",
        "```\n/autofix\n```",
        "~~~sh\n/autofix\n",
        "Try:\n\n    /autofix",
        "`/autofix`",
        "`a span over\n/autofix\nthree lines`",
        "<!--\n/autofix\n-->",
        "Thanks <!--\n/autofix\n-->",
        "<?\n/autofix\n?>",
        "``a ` span\n/autofix\n``",
        "<blockquote>\n\n/autofix\n\n</blockquote>",
        "<details>\n\n/autofix\n\n</details>",
        '[a link](a "with\n/autofix\nin its title")',
        "[^1]: A footnote\n/autofix",
        "> </blockquote>\n> /autofix",
        "- /autofix",
        "You could say /autofix here.",
        "/autofixes are nice",
        "/autofix/config.yml is missing",
    ],
)
def test_what_only_mentions_a_command_is_none(comment):
    assert parse_command(comment) is None


@settings(max_examples=200)
@given(st.lists(st.text(" \t`>/-#<!autofix") | st.just("/autofix"), max_size=6))
def test_nothing_in_a_quote_is_a_command(lines):
    assert parse_command("\n".join(f"> {line}" for line in lines)) is None


def test_buttons():
    assert parse_button("apply:0123456789ab") == Command(verb=Verb.APPLY, argument="0123456789ab")
    assert parse_button("merge") is None
