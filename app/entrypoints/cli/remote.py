"""`autofix incidents`, `credit`, `stats` and `report`: commands that call a running Autofix."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from app.entrypoints.cli.common import AsJson, decoded, refuse, refusing

if TYPE_CHECKING:
    from pydantic import BaseModel

    from app.domain.scorecard import Scorecard
    from app.domain.views import CommandResponse, Credit, IncidentRow, IncidentView, RunView
    from app.entrypoints.client import Client

BAR_WIDTH = 30
LOG_BYTES = 2 * 1024 * 1024

_IncidentId = Annotated[str, typer.Argument(metavar="ID", help="From `autofix incidents list`.")]
Value = TypeVar("Value")
_InRepository = Annotated[
    str | None, typer.Option(metavar="OWNER/NAME", help="Only this repository.")
]
_USAGE_ERRORS = (400, 404, 413)


def list_incidents(
    repository: _InRepository = None,
    state: Annotated[str, typer.Option(help="open, closed or all.")] = "open",
    cause: Annotated[str | None, typer.Option(help="Such as test or lint.")] = None,
    kind: Annotated[str | None, typer.Option(help="pull, branch, environment or report.")] = None,
    limit: Annotated[int, typer.Option(help="How many, up to 200.")] = 50,
    before: Annotated[str | None, typer.Option(help="Where the last page ended.")] = None,
    as_json: AsJson = False,
) -> None:
    """List incidents, the latest seen first."""
    from app.domain.views import IncidentRow, Page

    query = {"repository": repository, "state": state, "cause": cause, "kind": kind}
    page = _get(Page[IncidentRow], "incidents", **query, limit=limit, before=before)
    _show(page, map(_incident_row, page.items), as_json=as_json)
    if page.older or not page.items:
        note = f"For more: --before {page.older}" if page.older else "No incident matches."
        _print([note], err=True)


def show_incident(
    incident: _IncidentId, repository: _InRepository = None, as_json: AsJson = False
) -> None:
    """Show an incident's findings, log excerpt and runs."""
    from app.domain.views import IncidentView

    view = _get(IncidentView, "incidents", incident, repository=repository)
    _show(view, _incident_lines(view), as_json=as_json)


def fix_incident(
    incident: _IncidentId,
    hint: Annotated[str, typer.Option(help="What you know of the cause.")] = "",
    wait: Annotated[bool, typer.Option(help="Follow the run to its end.")] = True,
    repository: _InRepository = None,
    as_json: AsJson = False,
) -> None:
    """Start a fix and follow it. Ctrl-C stops following; the fix goes on."""
    from app.domain.fix import FixResult
    from app.domain.views import CommandResponse
    from app.entrypoints.cli.fix_output import TerminalJournal, exit_status, print_result

    async def start(api: "Client") -> "CommandResponse | RunView":
        response, journal = await api.command(incident, repository, "fix", hint), TerminalJournal()
        if not (wait and response.run):
            return response
        _print([response.message or f"Started run {response.run}."], err=True)
        return await api.follow(
            response.run, response.repository, lambda turn: journal.progress(turn.step, turn.text)
        )

    answer = _call_api(start)
    if isinstance(answer, CommandResponse):
        return _acknowledge(answer, f"Started run {answer.run}.", as_json=as_json)
    result = FixResult.model_validate(dict(answer))
    if not as_json:
        print_result(result, as_json=False)
    _show(answer, [answer.pull.url if answer.pull else answer.status], as_json=as_json)
    raise typer.Exit(exit_status(result))


def open_issue(
    incident: _IncidentId, repository: _InRepository = None, as_json: AsJson = False
) -> None:
    """Open an issue for an incident, or give the one that it has."""
    response = _call_api(lambda api: api.command(incident, repository, "issue"))
    _acknowledge(response, "\n".join(response.issues), as_json=as_json)


def cancel_fix(
    incident: _IncidentId, repository: _InRepository = None, as_json: AsJson = False
) -> None:
    """Stop an incident's running fix."""
    response = _call_api(lambda api: api.command(incident, repository, "cancel"))
    _acknowledge(response, f"Cancelled run {response.run}.", as_json=as_json)


def add_credit(
    usd: Annotated[float, typer.Argument(help="US dollars. A negative sum corrects a mistake.")],
    note: Annotated[str, typer.Option(help="For the ledger.")] = "",
    as_json: AsJson = False,
) -> None:
    """Add to the balance. From the first time on, model calls stop when it is spent."""
    top_up = {"usd": str(usd), "note": note}  # JSON has no word for nan, which the API refuses.
    credit = _call_credit("POST", body=top_up)
    _show(credit, [_balance(credit)], as_json=as_json)


def show_credit(
    limit: Annotated[int, typer.Option(help="How many entries, up to 200.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Show the balance and the latest entries of the ledger."""
    credit = _call_credit("GET", limit=limit)
    _show(credit, [_balance(credit), *_ledger(credit)], as_json=as_json)


def turn_credit_off(as_json: AsJson = False) -> None:
    """Drop the balance, so that only the caps limit spending. The ledger goes on."""
    credit = _call_credit("DELETE")
    _show(credit, [_balance(credit)], as_json=as_json)


def stats(
    repository: _InRepository = None,
    days: Annotated[int, typer.Option(help="How far back, up to 180.")] = 30,
    as_json: AsJson = False,
) -> None:
    """Show failures by cause, what became of the fixes, and what they cost."""
    from app.domain.scorecard import Scorecard

    card = _get(Scorecard, "scorecard", repository=repository, days=days)
    _show(card, _scorecard_lines(card), as_json=as_json)


def report(
    service: Annotated[str, typer.Option(help="Its name in the settings, or owner/repository.")],
    url: Annotated[str, typer.Option(envvar="AUTOFIX_URL", help="Where Autofix listens.")],
    commit: Annotated[str | None, typer.Option(help="The commit that was deployed.")] = None,
    stage: Annotated[
        str | None, typer.Option(help="queue, fetch, build, start, health or release.")
    ] = None,
    message: Annotated[str | None, typer.Option(help="What went wrong.")] = None,
    log: Annotated[
        typer.FileBinaryRead | None, typer.Option(help="A log; - is standard input.")
    ] = None,
    log_url: Annotated[str | None, typer.Option(help="Where people can read the log.")] = None,
    success: Annotated[bool, typer.Option("--success", help="The deployment went well.")] = False,
    running: Annotated[
        bool, typer.Option("--running", help="--log is from the running service.")
    ] = False,
    key: Annotated[str | None, typer.Option("--id", help="Two with one id count once.")] = None,
) -> None:
    """Report a deployment, or a running service's log. The token is in AUTOFIX_TOKEN."""
    if not url.strip():
        refuse("Give --url, or set AUTOFIX_URL.")
    content = log.read() if log else None
    if content and len(content) > LOG_BYTES:
        if running:
            refuse(f"Send at most {LOG_BYTES >> 20} MB of a running service's log at a time.")
        typer.echo(f"Sending the last {LOG_BYTES >> 20} MB of the log.", err=True)
    fields = {
        "service": service,
        "commit": commit,
        "stage": stage,
        "message": message,
        "log": None if content is None else decoded(content)[-LOG_BYTES:],
        "log_url": log_url,
        "status": "success" if success else None,
        "id": key,
    }
    given = {name: value for name, value in fields.items() if value is not None}
    path = "logs" if running else "incidents"
    _call_api(lambda client: client.call(_Accepted, "POST", path, body=given), url)
    typer.echo("Reported.", err=True)


def _acknowledge(response: "CommandResponse", done: str, *, as_json: bool) -> None:
    _show(response, [done if response.issues else response.message or done], as_json=as_json)
    if response.is_refusal:
        raise typer.Exit(1)


def _incident_row(row: "IncidentRow") -> str:
    fields = (row.id, row.state, row.repository, row.where, row.cause, row.summary)
    return "\t".join(" ".join(field.split()) for field in fields)


def _incident_lines(view: "IncidentView") -> Iterator[str]:
    from app.report.markdown import counted

    yield view.summary
    yield f"{view.state.capitalize()}, in {view.repository}, {view.where}. Cause: {view.cause}."
    yield f"Seen {counted(view.occurrences, 'time')}, last at {view.last_seen:%Y-%m-%d %H:%M} UTC."
    yield from filter(None, (view.check_url, view.issue_url, view.gap))
    for finding in view.findings:
        yield "\n" + "  ".join(filter(None, (finding.location, finding.message)))
        yield from [f"  next: {finding.next}"] if finding.next else []
    yield from [f"\n{view.message}"] if view.message else []
    yield from [""] if view.excerpt else []
    yield from (f"{line.line:>6} │ {line.text}" for line in view.excerpt)
    for run in view.runs:
        yield f"\nRun {run.id}: {run.status}. {run.pull.url if run.pull else ''}".rstrip()


def _call_credit(method: str, **arguments: Any) -> "Credit":
    from app.domain.views import Credit

    return _call_api(lambda api: api.call(Credit, method, "credit", **arguments))


def _balance(credit: "Credit") -> str:
    from app.report.credit import dollars

    if credit.balance_usd is None:
        return "Credit is off: only the caps limit spending."
    return f"Balance: {dollars(credit.balance_usd)}{', and running out' if credit.is_low else ''}."


def _ledger(credit: "Credit") -> Iterator[str]:
    from app.report.credit import dollars, purpose

    for entry in credit.items:
        usd = dollars(entry.usd, 4)
        yield f"{entry.at:%Y-%m-%d %H:%M}  {usd:>14}  {entry.kind:<7}  {purpose(entry)}"


def _scorecard_lines(card: "Scorecard") -> Iterator[str]:
    from app.report.scorecard import charts, figures

    yield from (f"{label:<22}{value}" for label, value in figures(card).items())
    for title, counts in charts(card).items():
        if most := max(counts.values(), default=0):
            yield f"\n{title}"
            for label, count in counts.items():
                yield f"  {label:<34}{count:>7,} {'█' * ceil(BAR_WIDTH * count / most)}".rstrip()


@dataclass(frozen=True)
class _Accepted:
    id: str


def _get(answer: type[Value], *path: str, **query: Any) -> Value:
    return _call_api(lambda api: api.call(answer, "GET", *path, **query))


def _call_api(use: Callable[["Client"], Awaitable[Value]], url: str | None = None) -> Value:
    import asyncio

    from app.entrypoints.client import ApiError, connect

    async def connected() -> Value:
        async with connect(url) as client:
            return await use(client)

    try:
        with refusing():
            return asyncio.run(connected())
    except ApiError as error:
        _print([f"Error: {error}"], err=True)
        raise typer.Exit(2 if error.status in _USAGE_ERRORS else 1) from None


def _show(answer: "BaseModel", lines: Iterable[str], *, as_json: bool) -> None:
    _print([answer.model_dump_json()] if as_json else lines)


def _print(lines: Iterable[str], *, err: bool = False) -> None:
    from rules.logs.terminal import printable

    for line in lines:
        typer.echo(printable(line), err=err)
