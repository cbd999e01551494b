from hypothesis import example, given, settings

from app.report import markdown as md
from rules.secrets import Redactor
from tests.app.report.rendering import Page, hostile

QUICK = settings(max_examples=150)


@QUICK
@given(hostile)
def test_prose_is_only_text_and_code_and_sets_nothing_off(untrusted):
    page = Page(md.prose(untrusted))
    assert set(page.tags) <= {"p", "code"}
    assert page.triggers == page.comments == []


@QUICK
@given(hostile)
def test_text_loses_nothing(untrusted):
    shown = Page(md.text(untrusted)).text.replace(md.JOINER, "")
    assert shown.split() == untrusted.replace("\0", " ").split()


@QUICK
@given(hostile)
@example("`" * 90 + " <img src=x>")
def test_nothing_breaks_out_of_a_span(untrusted):
    page = Page(md.link(md.code(untrusted), "https://ci.test"))
    assert (page.tags, page.outside_code.strip()) == (["p", "a", "code"], "")


@QUICK
@given(hostile)
@example("`" * 300 + "\n<img src=x>")
def test_nothing_breaks_out_of_a_fence_or_forges_a_marker(untrusted):
    body = md.marked(md.block(untrusted), "issue:1")
    page = Page(body)
    assert (page.tags, page.outside_code.strip()) == (["pre", "code"], "")
    assert md.marker_of(body) == "issue:1"


def test_a_marker_is_found_above_a_persons_notes():
    assert md.marker_of("Failed.\r\n\r\n<!-- autofix:issue:1 -->\r\n\r\nBob has it.") == "issue:1"


def test_a_body_that_is_too_long_is_cut_and_its_fence_closed():
    body = md.marked(md.paragraphs(md.block("a"), md.block("```\n@team\n" * 10_000)), "status")
    page = Page(body)
    assert len(body) < 65_536
    assert page.outside_code.strip() == "The rest is too long for GitHub."
    assert page.comments == ["autofix:status"]


def test_the_redactors_mark_does_not_become_an_image():
    body = Redactor().redact(md.prose(f"!ghp_{'a' * 36}(//evil.test/a.png)"))
    assert Page(md.marked(body, "status")).tags == ["p"]


def test_a_commit_message_cannot_close_an_issue_or_skip_ci():
    message = md.inert("Fixes #12 for @ana [skip ci]\n\nskip-checks: true")
    assert message.replace(md.JOINER, "^") == "Fixes #^12 for @^ana [^skip ci] skip-^checks: true"


def test_only_web_addresses_become_links():
    assert md.link("log", "javascript:alert(1)") == "log"
    assert md.link("log", "https://ci.test/a) ![](b") == "[log](https://ci.test/a%29%20!%5B%5D%28b)"
