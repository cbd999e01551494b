"""Whole posts, with hostile text in every field that a stranger or a model can fill."""

from dataclasses import replace
from datetime import UTC, datetime

from hypothesis import example, given, settings
from hypothesis import strategies as st

from app.domain.cases import Case
from app.domain.fix import ChangeSummary, Diagnosis, FixResult, Outcome, ProofEntry
from app.domain.incidents import Board, CheckResult, Flake, Incident, PullState, Scope
from app.domain.posts import Post
from app.domain.repository import Repository
from app.domain.runs import Run, Withheld
from app.report import conversation, groups, issues, pull_request, replies
from app.report import markdown as md
from app.slack.blocks import SECTION_CHARS
from rules.evidence import Cause, Evidence, ExcerptLine, Failure, Finding, Severity
from tests.app.report.rendering import Page, hostile

SITE = "https://github.test/"
NOW, HEAD, SCOPE = datetime(2030, 1, 1, tzinfo=UTC), "a" * 40, Scope.pull_request(1)
REPOSITORY = Repository(
    id=1,
    installation=1,
    full_name="acme/shop",
    default_branch="main",
    private=True,
    html_url=f"{SITE}acme/shop",
    clone_url="",
)
OWN_TAGS = {"p", "strong", "code", "pre", "a", "ul", "li", "h3", "details", "summary", "sub"}


def case_of(one, other, count):
    finding = Finding(one, Severity.ERROR, other, path=one, line=1, next=other)
    evidence = Evidence(
        HEAD,
        message=other[:2000],
        failures=(Failure(Cause.TEST, one, "identity", (finding,) * count),),
        excerpt=(ExcerptLine(1, one[:8000]),),
    )
    result = CheckResult(
        check=one, name=other, commit=HEAD, passed=False, order=(1, 0), url=SITE + one
    )
    incident = Incident(
        scope=SCOPE,
        identity="identity",
        evidence=evidence,
        source=result,
        gap=one,
        first_seen=NOW,
        last_seen=NOW,
    )
    return Case(incident, [result] * count, [], None)


def run_of(one, other, count, outcome):
    findings = [Finding(one, each, other, path=one) for each in Severity]
    result = FixResult(
        outcome=outcome,
        reason=one,
        findings=findings * count,
        patch=other,
        proof=[ProofEntry(command=one, when="after", exit=0, output=other)] * count,
        diagnosis=Diagnosis(cause=one, files=[], confidence="high", testable=True),
        change=ChangeSummary(title=one, summary=other, risks=one),
        not_replayed=[other] * count,
    )
    return Run(
        id="run",
        scope=SCOPE,
        incidents=[],
        conversations=[],
        requester=one,
        allowance="run",
        created_at=NOW,
        result=result,
        finished=True,
        withheld=Withheld.FORK,
    )


def posts(one, other, count):
    cases = [case_of(one, other, count), case_of(other, one, 1)] * count
    fixed, failed = (run_of(one, other, count, each) for each in (Outcome.FIXED, Outcome.FAILED))
    board = Board(scope=SCOPE, ever_failed=True, pull=PullState(head=HEAD, base=one))
    incidents = [case.incident for case in cases]
    flake = Flake(summary=one, attempts=["1"], last_seen=NOW, last_url=SITE + other)
    return [
        conversation.comment(conversation.Conversation(REPOSITORY, board, cases, [fixed, failed])),
        issues.failure_issue(cases, REPOSITORY, is_open=True).body,
        groups.issue(cases, REPOSITORY, is_open=True).body,
        groups.replaced_issue(incidents[0], Post(ref="1")).body,
        issues.flaky_issue([flake] * count).body,
        issues.config_issue(one).body,
        pull_request.description(fixed, fixed.result, incidents, REPOSITORY),
        replies.explanation(cases, None),
        replies.refusal(one),
    ]


def check(body):
    page = Page(body)
    assert len(body) <= 65_536
    assert set(page.tags) <= OWN_TAGS
    assert [link for link in page.links if not link.startswith(SITE)] == []
    assert set(page.triggers) <= {"#1"}  # The pull request itself.
    assert (page.comments, md.marker_of(body)) == (["autofix:ours"], "ours")


@settings(max_examples=60)
@given(hostile, hostile, st.integers(1, 2))
@example("<@a\n" * 10_000, "[#2" * 10_000, 10)
def test_hostile_text_stays_text_and_within_githubs_limit(one, other, count):
    for post in posts(one, other, count):
        check(md.marked(post, "ours"))


@given(hostile, hostile)
@settings(max_examples=10, deadline=None)
@example("`" * 9000, "<" * 9000)
def test_a_shared_issue_and_message_fit_however_many_failures_they_have(one, other):
    cases = [case_of(one, other, 1)] * 300
    body = groups.issue(cases, REPOSITORY, is_open=True).body
    assert len(body) <= md.MAX_BODY_CHARS
    assert body.endswith("when all have recovered.</sub>")
    message = groups.first_message(cases, REPOSITORY)
    assert max(len(message.markup), len(message.plain)) <= SECTION_CHARS
    assert message.plain.endswith("- and 295 more")


def test_a_shared_message_links_an_issue_that_was_edited_while_its_cases_were_read():
    versions = [Post(ref="7", url=f"{SITE}7", content=content) for content in ("before", "after")]
    cases = [replace(case_of("a", "b", 1), issue=issue) for issue in versions]
    assert "issue #7" in groups.first_message(cases, REPOSITORY).markup
