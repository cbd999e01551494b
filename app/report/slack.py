"""An incident's Slack thread, and what a group's has in common with it."""

from app.domain.cases import Case, runs_of
from app.domain.events import Verb
from app.domain.fix import Outcome
from app.domain.incidents import CiStatus, Incident, ScopeKind
from app.domain.posts import Button, SlackMessage
from app.domain.repository import Repository
from app.domain.runs import Run, Withheld, last_shown
from app.report import runs
from app.report.causes import HEADINGS
from app.report.markdown import counted
from app.report.mrkdwn import link, text


def first_message(case: Case, repository: Repository) -> SlackMessage:
    incident, source, fix = case.incident, case.incident.source, case.open_fix
    commit = incident.evidence.commit
    links = [
        link(commit[:7], repository.commit_url(commit)) if commit else None,
        link(source.name, source.url) if source else None,
        link(f"issue #{case.issue.ref}", case.issue.url) if case.issue else None,
        link(f"fix #{fix.number}", fix.url) if fix else None,
        f"seen {counted(incident.occurrences, 'time')}" if incident.occurrences > 1 else None,
    ]
    return SlackMessage(
        markup=f"{state(case)} {link(repository.full_name, repository.html_url)}, "
        f"{where(incident, repository)}\n{' · '.join(filter(None, links))}".rstrip(),
        plain=f"{HEADINGS[incident.failure.cause]}: {incident.failure.summary}",
    )


def buttons(*cases: Case) -> list[Button]:
    """What can be asked for as things stand."""
    failing = [case for case in cases if case.incident.is_open]
    if not failing:
        return []
    fixes = runs_of(cases)
    if running := next((run for run in fixes if not run.finished), None):
        return [cancel_button(running)]
    offered, shown = [], last_shown(fixes)
    if shown and (patch := shown.applicable_patch):
        offered.append(Button(id=f"{Verb.APPLY}:{patch}", label=f"Apply patch {patch}"))
    if not all(case.open_fix for case in failing):
        offered.append(Button(id=Verb.FIX, label="Fix this", is_primary=not offered))
    if any(result.actions for case in failing for result in case.showing):
        offered.append(Button(id=Verb.RETRY, label="Rerun"))
    if all(case.incident.source and not case.issue for case in failing):
        offered.append(Button(id=Verb.ISSUE, label="Open an issue"))
    return offered


def cancel_button(run: Run) -> Button:
    """It names its run, because a page or a message can be older than it looks."""
    return Button(id=f"{Verb.CANCEL}:{run.id}", label="Cancel the fix")


def replies(case: Case, repository: Repository) -> dict[str, SlackMessage]:
    """All that has happened so far, each under a name that lets it be posted once."""
    incident, thread = case.incident, {}
    if incident.openings > 1:
        thread[f"opened:{incident.openings}"] = SlackMessage(markup="It is failing again.")
    thread |= replies_of_runs(case)
    if commit := incident.recovered_in:
        recovered = f"Recovered at {link(commit[:7], repository.commit_url(commit))}."
        thread[f"recovered:{incident.openings}"] = SlackMessage(markup=recovered)
    return thread


def replies_of_runs(*cases: Case) -> dict[str, SlackMessage]:
    return {name: reply for run in reversed(runs_of(cases)) for name, reply in _of_run(run).items()}


def _of_run(run: Run) -> dict[str, SlackMessage]:
    asker = f"{text(run.requester)} asked for" if run.requester else "Autofix started"
    thread = {f"{run.id}:asked": SlackMessage(markup=f"{asker} a fix.")}
    result, pull = run.result, run.pull
    if not run.finished or result is None:
        return thread
    spent = f"US${result.cost_usd:.2f}"
    if result.outcome is not Outcome.FIXED:
        ending = f"*{runs.OUTCOMES[result.outcome][0]}* ({spent})."
        thread[f"{run.id}:ended"] = SlackMessage(markup=ending, plain=result.reason)
    elif pull:
        name = link(f"#{pull.number}", pull.url)
        thread[f"{run.id}:opened"] = SlackMessage(
            markup=f"*Fixed and proven* ({spent}): {name} waits for a review.",
            plain=result.change.title if result.change else "",
        )
        if pull.state != "open" or pull.standing is not CiStatus.PENDING:
            fate = runs.pull_status(pull)
            thread[f"{run.id}:{fate}"] = SlackMessage(markup=f"{name} {fate}.")
    elif run.applied:
        thread[f"{run.id}:applied"] = SlackMessage(markup="The patch was committed.")
    elif run.withheld:
        is_public = run.withheld is Withheld.UNRELEASED
        fate = "waits for an operator to release it" if is_public else "is shown on GitHub"
        shown = f"*A proven patch is ready* ({spent}), and {fate}."
        thread[f"{run.id}:shown"] = SlackMessage(markup=shown)
    return thread


def have_recovered(*cases: Case) -> bool:
    incidents = [case.incident for case in cases if not case.incident.is_dropped]
    return bool(incidents) and all(incident.recovered_in for incident in incidents)


def state(*cases: Case) -> str:
    failing = [case for case in cases if case.incident.is_open]
    if have_recovered(*cases):
        return ":large_green_circle: *Recovered:*"
    if not failing:
        return ":white_circle: *Closed:*"
    if any(not run.finished for run in runs_of(failing)):
        return ":hammer_and_wrench: *Fixing:*"
    if all(case.open_fix for case in failing):
        return ":large_blue_circle: *Fix to review:*"
    return ":red_circle: *Failing:*" if failing[0].incident.source else ":memo: *Reported:*"


def where(incident: Incident, repository: Repository) -> str:
    name = incident.scope.name
    match incident.scope.kind:
        case ScopeKind.BRANCH:
            return f"branch {text(name)}"
        case ScopeKind.ENVIRONMENT if incident.scope.service:
            return f"{text(incident.scope.service)} in {text(name)}"
        case ScopeKind.ENVIRONMENT:
            return f"deployment to {text(name)}"
        case ScopeKind.REPORT:
            return link(f"issue #{name}", f"{repository.html_url}/issues/{name}")
    pull = link(f"pull request #{name}", f"{repository.html_url}/pull/{name}")
    return f"{pull} in the merge queue" if incident.in_merge_queue else pull
