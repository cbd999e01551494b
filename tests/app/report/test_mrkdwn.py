"""Untrusted text stays text in Slack, read as Slack's guide to formatting says to read it."""

import re
from html import unescape

from hypothesis import given, settings
from hypothesis import strategies as st

from app.domain.posts import SlackMessage
from app.report import markdown, mrkdwn
from app.slack.blocks import render
from rules.secrets import Redactor
from tests.world.slack.blocks import check_blocks

QUICK = settings(max_examples=100)
PIECES = [
    *"<>&|`*_[]()\\ \n", "```", "<!channel>", "<@U0ALICE>", "<https://evil.test|x>",
    "&lt;", "&#60;", "https://", "[x](https://evil.test)", "![x](https://evil.test)", "x" * 700,
]  # fmt: skip
UNTRUSTED = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join)


def controls(markup):
    """Slack acts on whatever stands between angle brackets."""
    return re.findall(r"<(.*?)>", markup, re.DOTALL)


@QUICK
@given(UNTRUSTED)
def test_text_reads_as_it_was_written(untrusted):
    markup = mrkdwn.text(untrusted, chars=20_000)
    assert not set(markup) & set("<>`\n")
    assert unescape(markup) == " ".join(untrusted.replace("`", "'").split())


@QUICK
@given(UNTRUSTED, UNTRUSTED)
def test_a_link_leads_to_its_address_alone(label, path):
    links = controls(mrkdwn.link(label, f"https://ci.test/{path}"))
    assert len(links) <= 1
    assert all(re.fullmatch(r"https://ci\.test/[^\s|<]*\|[^<]*", link) for link in links)


@QUICK
@given(UNTRUSTED)
def test_text_made_safe_for_github_is_safe_in_slack(untrusted):
    for escape in (markdown.text, markdown.prose, markdown.code):
        assert controls(mrkdwn.from_markdown(f"It says {escape(untrusted)}")) == []


def test_a_reply_keeps_its_lines_and_its_own_markup():
    reply = "**Done:** see\n[#1](https://github.test/1) and `a<b`."
    assert mrkdwn.from_markdown(reply) == "*Done:* see\n<https://github.test/1|#1> and `a&lt;b`."


@QUICK
@given(UNTRUSTED, UNTRUSTED)
def test_any_words_make_blocks_that_slack_takes(plain, prose):
    message = SlackMessage(markup="Ours", plain=plain * 9, prose=prose * 9)
    _, *blocks = render(message, Redactor())["blocks"]
    check_blocks(blocks)
    assert not re.search(r"(?i)https?://|'type': 'mrkdwn'", str(blocks))
