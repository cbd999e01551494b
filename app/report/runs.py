"""Describes a run: how it stands, what it learned, and what to do next."""

from app.domain.fix import FixResult, Outcome, ProofEntry, Step
from app.domain.incidents import CiStatus
from app.domain.runs import FixPull, Run, Withheld
from app.report import markdown as md
from app.report.services import UNRELEASED
from rules.evidence import Finding, Severity

PATCH_CHARS = 24_000
OUTPUT_CHARS = 1500
PROOF_ENTRIES = 6
NOTES_LISTED = 8

REWRITTEN = (
    "The details may quote what a force push has removed, so only Autofix's dashboard shows them."
)

STEPS = {
    None: "waiting for a worker",
    Step.GATHER: "fetching the commit and replaying the failure",
    Step.REMEDY: "trying the tool's own repair",
    Step.DIAGNOSE: "looking for the cause",
    Step.REPRODUCE: "writing a test that shows it",
    Step.FIX: "writing the fix",
    Step.VALIDATE: "checking the patch",
    Step.PROVE: "proving the patch",
    Step.PUBLISH: "publishing the patch",
}

OUTCOMES = {
    Outcome.FIXED: ("Fixed", ""),
    Outcome.NOT_NEEDED: ("No fix needed", "If a check still fails later, ask again."),
    Outcome.NOT_CODE: (
        "Not a fault in the code",
        "If you think that it is, say why: `/autofix <hint>`.",
    ),
    Outcome.NO_EVIDENCE: ("Nothing to go on", "Run the check again, so that it leaves a log."),
    Outcome.REJECTED: ("No fix found", "A pointer may help: `/autofix <hint>`."),
    Outcome.NOT_REPRODUCIBLE: (
        "Could not reproduce it",
        "Give the steps as a hint, or set `setup` and `test` in `.github/autofix.yml`.",
    ),
    Outcome.UNPROVEN: (
        "The patch did not pass the proof",
        "Start from what is below, or ask again with `/autofix <hint>`.",
    ),
    Outcome.BLOCKED: ("The patch was blocked", "Fix it by hand, or steer: `/autofix <hint>`."),
    Outcome.OVER_BUDGET: (
        "Over budget",
        "Asking again renews the incident's budget; the daily one renews at midnight UTC.",
    ),
    Outcome.NO_CREDIT: ("Out of credit", "Ask Autofix's operator to add some."),
    Outcome.RATE_LIMITED: (
        "Rate limited",
        "Ask again later. A daily limit renews at midnight UTC.",
    ),
    Outcome.TIMED_OUT: ("Out of time", "Ask again, with a hint that shortens the search."),
    Outcome.CANCELLED: ("Cancelled", "`/autofix` starts again."),
    Outcome.FAILED: ("Autofix could not finish", "Fix that, then ask again."),
}

WITHHELD = {
    Withheld.FORK: "Code from a fork never goes onto a branch here, so copy it from below.",
    Withheld.WORKFLOW: "It changes a workflow, which Autofix never pushes, so copy it from below.",
    Withheld.REMEDY: "To commit it to this branch, comment {apply}.",
    Withheld.DEPENDENCY_BOT: "To commit it to this branch, comment {apply}.",
    Withheld.SERVICE_LOG: (
        "It was made from a running service's log, which strangers can write to, so read it "
        "first. To open a pull request, comment {apply}."
    ),
    Withheld.UNRELEASED: UNRELEASED,
    Withheld.OUTSIDER: (
        "It was made from an outsider's report, so read it first. "
        "To open a pull request, comment {apply}."
    ),
}


def pull_status(pull: FixPull) -> str:
    if pull.state != "open":
        return "was merged" if pull.state == "merged" else "was closed without merging"
    return {
        CiStatus.PENDING: "is ready for review",
        CiStatus.GREEN: "is ready for review, and its checks have passed",
        CiStatus.GREEN_BUT_ALLOWED: "is ready for review, and green but for jobs that may fail",
        CiStatus.RED: "is open, but its checks have failed",
    }[pull.standing]


def headline(run: Run) -> str:
    if not run.finished or run.result is None:
        # Each change of words is an edit, and these two steps are over in a moment.
        step = Step.PROVE if run.step in (Step.VALIDATE, Step.PUBLISH) else run.step
        return f"**Working on a fix:** {STEPS[step]}. `/autofix cancel` stops it."
    title, next_step = OUTCOMES[run.result.outcome]
    if run.result.outcome is not Outcome.FIXED:
        reason = md.prose(run.result.reason, 1000)
        full_stop = "" if reason.endswith((".", "!", "?", "…")) else "."
        return f"**{title}.** {reason}{full_stop} {next_step}"
    if run.pull:
        return f"**Fixed.** {md.link(f'#{run.pull.number}', run.pull.url)} {pull_status(run.pull)}."
    if run.applied and run.commit:
        return f"**Fixed.** The patch was committed as {run.commit}."
    if run.withheld:
        next_step = WITHHELD[run.withheld].format(apply=f"`/autofix apply {run.shown_patch}`")
        return f"**A proven patch is ready.** {next_step}"
    return "**Fixed,** and revised since."


def in_full(run: Run) -> str:
    result = run.result
    if not run.finished or result is None or run.pull or run.applied:
        return headline(run)
    if run.base_rewritten:
        return md.paragraphs(headline(run), REWRITTEN)
    # A blocked patch may hold the very credential that it was blocked for.
    shows_patch = result.patch and result.outcome is not Outcome.BLOCKED
    return md.paragraphs(
        headline(run),
        cautions(result),
        f"Cause: {md.prose(result.diagnosis.cause)}" if result.diagnosis else None,
        md.prose(result.change.summary) if result.change and run.withheld else None,
        _patch(result.patch, unfolded=bool(run.withheld)) if shows_patch else None,
        md.folded("Proof", proof(result)) if result.proof else None,
        cost(result) if result.cost_usd or run.withheld else None,
    )


def cautions(result: FixResult) -> str | None:
    marks = [finding for finding in result.findings if finding.severity is not Severity.NOTICE]
    if not marks:
        return "**Review this closely:** the proof is incomplete." if result.needs_review else None
    title = "**Review this closely:**" if result.outcome is Outcome.FIXED else "Findings:"
    return md.paragraphs(title, listed(list(map(describe_finding, marks))))


def proof(result: FixResult) -> str:
    notices = [describe_finding(f) for f in result.findings if f.severity is Severity.NOTICE]
    left_out = [md.prose(sentence, 300) for sentence in result.not_replayed]
    return md.paragraphs(
        *map(_proof_entry, result.proof[-PROOF_ENTRIES:]),
        listed(notices),
        md.paragraphs("Not run as in CI:", listed(left_out)) if left_out else None,
    )


def cost(result: FixResult) -> str:
    if result.remedy:
        return f"Made by {md.code(result.remedy)}, with no model and at no cost."
    model = f", with {md.code(result.model)}" if result.model else ""
    return f"Cost: US${result.cost_usd:.2f}{model}."


def describe_finding(finding: Finding) -> str:
    place = f"{finding.path}:{finding.line}" if finding.line else finding.path
    return (f"{md.code(md.clip(place, 200))} " if place else "") + md.prose(finding.message, 300)


def listed(items: list[str]) -> str:
    return md.bullets(items, NOTES_LISTED)


def _proof_entry(entry: ProofEntry) -> str:
    output = entry.output.strip()
    if len(output) > OUTPUT_CHARS:
        output = "…\n" + output[-OUTPUT_CHARS:].partition("\n")[2]
    ending = "passed" if entry.exit == 0 else f"failed with exit status {entry.exit}"
    return md.paragraphs(
        f"{entry.when.capitalize()} the patch, this {ending}:",
        md.block(f"$ {md.clip(entry.command.strip(), 500)}\n{output}", "console"),
    )


def _patch(patch: str, *, unfolded: bool) -> str:
    shown = md.block(patch[:PATCH_CHARS], "diff")
    if len(patch) > PATCH_CHARS:
        shown += f"\n\nThis is the first {PATCH_CHARS:,} of its {len(patch):,} characters."
    return shown if unfolded else md.folded("Patch", shown)
