"""Short answers to commands."""

from app.domain.cases import Case
from app.domain.posts import Post
from app.report import failures, runs
from app.report import markdown as md
from app.report.causes import HEADINGS

HELP = """\
| Command | What it does |
|---|---|
| `/autofix [hint]` | Fixes the failure in a sandbox, proves the fix and opens a pull request |
| `/autofix <feedback>` | On Autofix's own pull request: revises it |
| `/autofix explain` | Reads the checks again and says what failed |
| `/autofix issue` | Opens an issue for each failure, or links the one that it has |
| `/autofix retry` | Runs the failed jobs again, once their run has ended |
| `/autofix apply` | Publishes the last patch that was shown |
| `/autofix cancel` | Stops the fix in progress |"""

NO_WRITE_ACCESS = "Sorry, only people with write access to this repository can use `/autofix`."
ALREADY_WORKING = "Autofix is already working on this. `/autofix cancel` stops it."
NOTHING_FAILING = "Nothing is failing here."
NOTHING_RUNNING = "No fix is in progress here."
HAS_ENDED = "That fix has already ended. Nothing was cancelled."
ASKED_SINCE = "The fix in progress was asked for after this, so it goes on."
CANCELLING_LATE = (
    "The fix is being published, and stops before its next write. "
    "If its pull request is open by then, close it."
)
NOTHING_TO_RERUN = "No GitHub Actions job is failing here. Other systems rerun their own checks."
WILL_RERUN = "The failed jobs will run again when the rest of their run has ended."
NOTHING_TO_APPLY = "No patch is waiting to be applied here. `/autofix` makes one."
ONLY_SHOWN = "Autofix never pushes a fork's code or a change to a workflow. Copy the patch by hand."
TOO_LONG_TO_SHOW = (
    "This patch was made from strangers' text, and is too long to be shown whole here. "
    "Read it on Autofix's dashboard, and apply it there."
)
IS_AN_ISSUE = "This is already an issue."


def help_text(meant: str) -> str:
    return f"Did you mean `/autofix {meant}`? Nothing was started." if meant else HELP


def refusal(cause: str) -> str:
    return f"That did not work. {md.prose(cause)}"


def other_patch(asked: str, latest: str) -> str:
    return f"The last patch shown is `{latest}`, not {md.code(asked)}. Nothing was applied."


def tracked_in(issues: list[Post]) -> str:
    return f"Tracked in {', '.join(md.link(f'#{issue.ref}', issue.url) for issue in issues)}."


def explanation(cases: list[Case], comment: Post | None) -> str:
    if not cases:
        return NOTHING_FAILING
    details = f"{md.link('The details', comment.url)} are up to date." if comment else None
    return md.paragraphs(runs.listed(list(map(_in_a_line, cases))), details)


def _in_a_line(case: Case) -> str:
    failure = case.incident.failure
    if case.incident.source:
        words = f"{md.prose(failure.summary, 300)} {failures.advice(case) or ''}".rstrip()
    elif failure.findings:
        words = runs.describe_finding(failure.findings[0])
    else:
        return "The rules recognise nothing in this report. `/autofix` looks into it with a model."
    return f"**{HEADINGS[failure.cause]}:** {words}"
