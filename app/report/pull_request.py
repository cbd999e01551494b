"""The title, description and commit message of a fix."""

from app.domain.fix import FixResult
from app.domain.incidents import Incident, ScopeKind
from app.domain.repository import Repository
from app.domain.runs import Run
from app.report import failures, issues, runs
from app.report import markdown as md

TITLE_CHARS = 72


def title(result: FixResult) -> str:
    return md.inert(md.clip(result.change.title, TITLE_CHARS)) if result.change else "Fix a failure"


def commit_message(result: FixResult, dependency_bot: str | None) -> str:
    return md.paragraphs(
        title(result),
        md.inert(md.clip(result.change.summary, 2000)) if result.change else None,
        # Without these words Dependabot stops rebasing a branch that another has pushed to.
        "[dependabot skip]" if dependency_bot == "dependabot" else None,
    )


def description(
    run: Run, result: FixResult, incidents: list[Incident], repository: Repository
) -> str:
    change = result.change
    asked = f"{md.code(run.requester)} asked for it" if run.requester else "It started by itself"
    origin = "".join(f" in #{number}" for number in run.conversations[:1])
    return md.paragraphs(
        "**Nobody has reviewed this yet.** Autofix made the change and ran the proof below. "
        f"{asked}{origin}.",
        runs.cautions(result),
        "### What failed",
        md.bullets([_failure(incident, repository) for incident in incidents]),
        md.paragraphs("### Why", md.prose(result.diagnosis.cause)) if result.diagnosis else None,
        "### Proof",
        runs.proof(result) or md.prose(result.reason),
        md.paragraphs("### What changed", md.prose(change.summary)) if change else None,
        "### What could still go wrong",
        md.prose(change.risks) if change and change.risks else "Only the commands above were run.",
        f"<sub>{runs.cost(result)} `/autofix <feedback>` revises this pull request.</sub>",
    )


def _failure(incident: Incident, repository: Repository) -> str:
    summary = md.prose(incident.failure.summary, 500)
    if incident.scope.kind is ScopeKind.REPORT:
        return f"{summary} (fixes #{incident.scope.name})"
    commit = failures.commit_link(repository, incident.evidence.commit)
    return f"{summary} ({issues.where(incident.scope)}, at {commit})"
