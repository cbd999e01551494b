"""Autofix's one comment on a pull request or an issue, and its check."""

from collections import Counter
from dataclasses import dataclass

from app.domain.cases import Case, Verdict
from app.domain.incidents import Board, CiStatus, PullState
from app.domain.repository import Repository
from app.domain.runs import Run, last_shown
from app.report import failures, runs
from app.report import markdown as md
from app.report.causes import HEADINGS

EARLIER_RUNS = 3
MOST_ANNOTATIONS = 50
MOST_ONE_LINERS = 30
OUTDATED = "**A patch was proven for an earlier commit,** and can no longer be applied."


@dataclass(frozen=True)
class Conversation:
    repository: Repository
    board: Board
    cases: list[Case]
    """The open ones, most urgent first. An issue's own text describes its case."""
    runs: list[Run]
    """Newest first."""
    is_own_fix: bool = False

    @property
    def failing(self) -> list[Case]:
        return [case for case in self.cases if case.showing]

    def is_outdated(self, run: Run) -> bool:
        """Whether the run shows a patch for a commit that is no longer this pull request's head."""
        pull, is_for_it = self.board.pull, run.scope == self.board.scope and not run.revises
        return bool(
            is_for_it and run.shown_patch and pull and run.target and run.target.head != pull.head
        )

    @property
    def offer(self) -> Run | None:
        """The run whose patch `apply` would publish."""
        offer = last_shown(self.runs)
        return offer if offer and not self.is_outdated(offer) else None


def comment(conversation: Conversation) -> str | None:
    """The comment's text, or None while there is nothing to say."""
    pull = conversation.board.pull
    reports_checks = conversation.board.ever_failed or (
        conversation.is_own_fix and pull is not None and pull.standing is not CiStatus.PENDING
    )
    if not (reports_checks or conversation.runs):
        return None
    top = f"**{verdict(conversation, pull)}**" if pull and reports_checks else None
    fixes = _runs(conversation)
    room = md.MAX_BODY_CHARS - len(fixes) - 1000
    return md.paragraphs(
        top,
        fixes,
        _cases(conversation, pull, room) if pull else None,
        _footer(conversation.failing),
    )


def verdict(conversation: Conversation, pull: PullState) -> str:
    head, failing = md.code(pull.head[:7]), conversation.failing
    if not pull.is_open:
        return "This pull request is closed."
    if not failing:
        return {
            CiStatus.GREEN: f"All green on {head}.",
            CiStatus.GREEN_BUT_ALLOWED: f"Green on {head}, but for jobs that are allowed to fail.",
            CiStatus.PENDING: f"No failure on {head} so far; not every check has passed yet.",
            CiStatus.RED: f"A check has failed on {head}.",
        }[pull.standing]
    tally = Counter(failures.verdict_of(case, md.code(pull.base)) for case in failing)
    whose = ", ".join(f"{n} {words}" if len(tally) > 1 else words for words, n in tally.items())
    queued = all(case.incident.in_merge_queue for case in failing)
    where = "in the merge queue" if queued else f"on {head}"
    return f"{md.counted(len(failing), 'failure')} {where}: {whose}."


def check_output(conversation: Conversation, pull: PullState) -> dict[str, str]:
    summaries = [md.prose(case.incident.failure.summary, 300) for case in conversation.failing]
    return {
        "title": md.clip(verdict(conversation, pull).replace("`", "").rstrip("."), 250),
        "summary": md.paragraphs(
            runs.listed(summaries), "Autofix's comment on the pull request has the details."
        ),
    }


def check_annotations(conversation: Conversation) -> list[dict[str, object]]:
    annotations: list[dict[str, object]] = [
        {
            "path": finding.path,
            "start_line": finding.line,
            "end_line": finding.line,
            "annotation_level": "failure",
            "title": md.clip(finding.rule, 250),
            "message": md.clip(finding.message, 1000)
            + (f"\n\nNext: {md.clip(finding.next, 1000)}" if finding.next else ""),
        }
        for case in conversation.failing
        for finding in case.incident.failure.findings
        if finding.line and finding.path and failures.is_in_repository(finding.path)
    ]
    return annotations[:MOST_ANNOTATIONS]


def check_buttons(conversation: Conversation) -> list[dict[str, str]]:
    """The check's buttons. GitHub allows three, so Apply takes the place of Fix."""
    if not conversation.failing:
        return []
    first = ("fix", "Fix", "Fix this in a sandbox, with proof")
    offer = conversation.offer
    if offer and offer.applicable_patch:
        first = (f"apply:{offer.shown_patch}", "Apply", "Commit the patch that was shown")
    buttons = (
        first,
        ("retry", "Rerun", "Run the failed jobs again"),
        ("issue", "Open issue", "Track this failure in an issue"),
    )
    return [dict(zip(("identifier", "label", "description"), b, strict=True)) for b in buttons]


def _footer(failing: list[Case]) -> str | None:
    if any(map(failures.can_be_fixed, failing)):
        return "<sub>`/autofix` fixes this · `/autofix help` lists the other commands</sub>"
    return "<sub>`/autofix help` lists the commands</sub>" if failing else None


def _runs(conversation: Conversation) -> str:
    if not conversation.runs:
        return ""
    latest, *earlier = conversation.runs
    offer = conversation.offer
    # A patch that can still be applied stays in view, unless a newer one would crowd it out.
    keeps_offer = offer and offer is not latest and not (latest.result and latest.result.patch)
    brief = [
        OUTDATED if conversation.is_outdated(run) else runs.headline(run)
        for run in earlier
        if not (keeps_offer and run is offer)
    ]
    return md.paragraphs(
        OUTDATED if conversation.is_outdated(latest) else runs.in_full(latest),
        runs.in_full(offer) if offer and keeps_offer else None,
        md.folded("Earlier attempts", md.bullets(brief[:EARLIER_RUNS])) if brief else None,
    )


def _cases(conversation: Conversation, pull: PullState, room: int) -> str:
    """The failures: each in full while there is room, then a line each, then a count."""
    sections, brief, excerpted = [], [], set()
    for case in conversation.failing:
        source = case.incident.source.check if case.incident.source else ""
        section = _case(case, conversation, pull, with_evidence=source not in excerpted)
        if len(section) < room - MOST_ONE_LINERS * 200:
            sections.append(section)
            excerpted.add(source)
            room -= len(section) + 2
        else:
            brief.append(md.code(md.clip(case.incident.failure.summary, 150)))
    return md.paragraphs(
        *sections, "### Also failing" if brief else None, md.bullets(brief, MOST_ONE_LINERS)
    )


def _case(case: Case, conversation: Conversation, pull: PullState, *, with_evidence: bool) -> str:
    incident = case.incident
    heading = HEADINGS[incident.failure.cause]
    verdicts_differ = any(other.verdict is not case.verdict for other in conversation.failing)
    if verdicts_differ and case.verdict is not Verdict.INFRASTRUCTURE:
        heading += f" · {failures.verdict_of(case, md.code(pull.base))}"
    where = "In the merge queue, in" if incident.in_merge_queue else "In"
    notes = [
        f"{where} {failures.jobs(case)}.",
        failures.advice(case, pull),
        f"Tracked in {md.link(f'#{case.issue.ref}', case.issue.url)}." if case.issue else None,
    ]
    return md.paragraphs(
        f"### {heading}",
        md.prose(incident.failure.summary, 500),
        " ".join(filter(None, notes)),
        failures.findings(incident, conversation.repository),
        failures.evidence(incident) if with_evidence else None,
    )
