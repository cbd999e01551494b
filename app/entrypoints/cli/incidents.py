"""`autofix incidents`: lists, shows and acts on a running Autofix's incidents."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from app.entrypoints.cli.calling import InRepository, calling, say, show
from app.entrypoints.cli.common import AsJson

if TYPE_CHECKING:
    from app.domain.views import CommandResponse, IncidentRow, IncidentView, RunView
    from app.entrypoints.client import Client

Id = Annotated[str, typer.Argument(metavar="ID", help="From `autofix incidents list`.")]


def commands() -> typer.Typer:
    group = typer.Typer(help="List, show and act on incidents.", no_args_is_help=True)
    group.command("list")(list_incidents)
    group.command("show")(show_incident)
    group.command()(fix)
    group.command()(issue)
    group.command()(cancel)
    return group


def list_incidents(
    repository: InRepository = None,
    state: Annotated[str, typer.Option(help="open, closed or all.")] = "open",
    cause: Annotated[str | None, typer.Option(help="Such as test or lint.")] = None,
    kind: Annotated[str | None, typer.Option(help="pull, branch, environment or report.")] = None,
    limit: Annotated[int, typer.Option(help="How many, up to 200.")] = 50,
    before: Annotated[str | None, typer.Option(help="Where the last page ended.")] = None,
    as_json: AsJson = False,
) -> None:
    """List incidents, the latest seen first."""
    from app.domain.pages import Page
    from app.domain.views import IncidentRow

    query = {"repository": repository, "state": state, "cause": cause, "kind": kind}
    page = calling(
        lambda api: api.call(
            Page[IncidentRow], "GET", "incidents", **query, limit=limit, before=before
        )
    )
    show(page, map(_row, page.items), as_json=as_json)
    if page.older or not page.items:
        say(
            [f"For more: --before {page.older}" if page.older else "No incident matches."], err=True
        )


def show_incident(incident: Id, repository: InRepository = None, as_json: AsJson = False) -> None:
    """Show an incident's findings, log excerpt and runs."""
    from app.domain.views import IncidentView

    view = calling(
        lambda api: api.call(IncidentView, "GET", "incidents", incident, repository=repository)
    )
    show(view, _in_full(view), as_json=as_json)


def fix(
    incident: Id,
    hint: Annotated[str, typer.Option(help="What you know of the cause.")] = "",
    wait: Annotated[bool, typer.Option(help="Follow the run to its end.")] = True,
    repository: InRepository = None,
    as_json: AsJson = False,
) -> None:
    """Start a fix and follow it. Ctrl-C stops following; the fix goes on."""
    from app.domain.fixing import FixResult
    from app.domain.views import CommandResponse
    from app.entrypoints.cli.fix_output import TerminalJournal, exit_status, print_result

    async def start(api: "Client") -> "CommandResponse | RunView":
        receipt, journal = await api.command(incident, repository, "fix", hint), TerminalJournal()
        if not (wait and receipt.run):
            return receipt
        say([receipt.message or f"Started run {receipt.run}."], err=True)
        return await api.follow(
            receipt.run, receipt.repository, lambda turn: journal.progress(turn.step, turn.text)
        )

    answer = calling(start)
    if isinstance(answer, CommandResponse):
        return _acknowledge(answer, f"Started run {answer.run}.", as_json=as_json)
    result = FixResult.model_validate(dict(answer))
    if not as_json:
        print_result(result, as_json=False)
    show(answer, [answer.pull.url if answer.pull else answer.status], as_json=as_json)
    raise typer.Exit(exit_status(result))


def issue(incident: Id, repository: InRepository = None, as_json: AsJson = False) -> None:
    """Open an issue for an incident, or give the one that it has."""
    receipt = calling(lambda api: api.command(incident, repository, "issue"))
    _acknowledge(receipt, "\n".join(receipt.issues), as_json=as_json)


def cancel(incident: Id, repository: InRepository = None, as_json: AsJson = False) -> None:
    """Stop the fix that is at work on an incident."""
    receipt = calling(lambda api: api.command(incident, repository, "cancel"))
    _acknowledge(receipt, f"Cancelled run {receipt.run}.", as_json=as_json)


def _acknowledge(receipt: "CommandResponse", done: str, *, as_json: bool) -> None:
    show(receipt, [done if receipt.issues else receipt.message or done], as_json=as_json)
    if receipt.is_refusal:
        raise typer.Exit(1)


def _row(row: "IncidentRow") -> str:
    fields = (row.id, row.state, row.repository, row.where, row.cause, row.summary)
    return "\t".join(" ".join(field.split()) for field in fields)


def _in_full(view: "IncidentView") -> Iterator[str]:
    from app.report.markdown import counted

    yield view.summary
    yield f"{view.state.capitalize()}, in {view.repository}, {view.where}. Cause: {view.cause}."
    yield f"Seen {counted(view.occurrences, 'time')}, last at {view.last_seen:%Y-%m-%d %H:%M} UTC."
    yield from filter(None, (view.check_url, view.issue_url, view.gap))
    for finding in view.findings:
        place = ":".join(str(part) for part in (finding.path, finding.line) if part)
        yield "\n" + "  ".join(filter(None, (place, finding.message)))
        yield from [f"  next: {finding.next}"] if finding.next else []
    yield from [f"\n{view.message}"] if view.message else []
    yield from [""] if view.excerpt else []
    yield from (f"{line.line:>6} │ {line.text}" for line in view.excerpt)
    for run in view.runs:
        yield f"\nRun {run.id}: {run.status}. {run.pull.url if run.pull else ''}".rstrip()
