"""`autofix triage`: explains saved logs, and those of a run or a job on GitHub."""

import gzip
import json
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import partial
from typing import Annotated, Any, BinaryIO, NamedTuple, cast

import typer

from app.report.causes import CAUSES
from rules.evidence import Cause, Failure, Finding, Triage, excerpt_parts

_ADDRESSES = ("https://", "http://")
_FINDINGS_SHOWN = 5
_LOGS_PER_WORKER = 25  # A process takes as long to warm up as about so many logs take.

_Render = Callable[[str, Triage | str], str]
"""From a log's name and its triage, or the reason why it has none, to what is printed."""


class _Report(NamedTuple):
    output: str
    complaint: str | None


def triage(
    logs: Annotated[
        list[str],
        typer.Argument(
            metavar="LOG...",
            help="A file, plain or .gz; - for standard input; or a run's or a job's address.",
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a log.")] = False,
) -> None:
    """Explain why each log's job failed. It uses no model."""
    render = _json_line if as_json else partial(_as_text, arguments=logs)
    all_read = True
    for report in _reports(logs, render):
        if report.complaint:
            all_read = False
            typer.echo(f"autofix: {report.complaint}", err=True)
        typer.echo(report.output, nl=False)
    if not all_read:
        raise typer.Exit(2)


def _reports(names: list[str], render: _Render) -> Iterator[_Report]:
    files = _file_reports([name for name in names if not name.startswith(_ADDRESSES)], render)
    for name in names:
        if name.startswith(_ADDRESSES):
            from app.entrypoints.cli.fetching import explain_address

            yield from (_report(job, result, render) for job, result in explain_address(name))
        else:
            yield next(files)


def _file_reports(names: list[str], render: _Render) -> Iterator[_Report]:
    """Workers hand back text, which is far cheaper to pass on than findings are."""
    report = partial(_file_report, render=render)
    workers = min(len(names) // _LOGS_PER_WORKER, os.cpu_count() or 1)
    if workers < 2 or "-" in names:
        yield from map(report, names)
        return
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(workers) as pool:
        yield from pool.map(report, names, chunksize=4)


def _file_report(name: str, render: _Render) -> _Report:
    return _report(name, _explain(name), render)


def _report(name: str, result: Triage | str, render: _Render) -> _Report:
    return _Report(render(name, result), f"{name}: {result}" if isinstance(result, str) else None)


def _explain(name: str) -> Triage | str:
    """The log's triage, or the reason why it cannot be read."""
    from rules import triage as rules

    try:
        if name == "-":
            return rules.triage(sys.stdin.buffer)
        with (gzip.open if name.endswith(".gz") else open)(name, "rb") as log:
            return rules.triage(cast(BinaryIO, log))
    except rules.UnreadableLog as error:
        return str(error)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return "this is not a whole gzip file"
    except OSError as error:
        return error.strerror or str(error)


def _json_line(name: str, result: Triage | str) -> str:
    return json.dumps({"log": name, **_as_json(result)}, default=_fields) + "\n"


def _fields(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}


def _as_json(result: Triage | str) -> dict[str, Any]:
    """An unreadable log keeps its line and every field, so that lines still match arguments."""
    if isinstance(result, str):
        unread = Triage((Failure(Cause.UNKNOWN, result),), excerpt=())
        return _as_json(unread) | {"failures": [], "error": result}
    main = result.failures[0]
    return {
        "cause": main.cause,
        "summary": main.summary,
        "fingerprint": main.fingerprint,
        "findings": [finding for failure in result.failures for finding in failure.findings],
        "excerpt": result.excerpt,
        "failures": result.failures,
        "command": result.command,
    }


def _as_text(name: str, result: Triage | str, arguments: list[str]) -> str:
    if isinstance(result, str):
        return ""
    heading = [] if arguments == [name] else [typer.style(f"==> {name} <==", bold=True)]
    return "".join(f"{line}\n" for line in [*heading, *_triage_as_text(result)])


def _triage_as_text(result: Triage) -> Iterator[str]:
    for failure in result.failures:
        yield from failure_as_text(failure)
        yield ""
    if result.command:
        yield "Failed command: " + result.command.replace("\n", "\n  ") + "\n"
    if not result.excerpt:
        return
    width = len(str(result.excerpt[-1].line))
    for place, stretch in enumerate(excerpt_parts(result.excerpt)):
        if place:
            yield typer.style(f"{'':>{width}} ┆", dim=True)
        for line in stretch:
            yield f"{typer.style(f'{line.line:>{width}} │', dim=True)} {line.text}"
    yield ""


def failure_as_text(failure: Failure) -> Iterator[str]:
    from rules.logs.terminal import printable  # A check's annotation has not been cleaned.

    verdict = typer.style(f"{CAUSES[failure.cause]}:", fg="red", bold=True)
    yield f"{verdict} {printable(failure.summary)}"
    for finding in failure.findings[:_FINDINGS_SHOWN]:
        yield from _finding_as_text(finding, alone=len(failure.findings) == 1)
    if more := len(failure.findings[_FINDINGS_SHOWN:]):
        yield f"  and {more} more; --json lists them"


def _finding_as_text(finding: Finding, *, alone: bool) -> Iterator[str]:
    place = ":".join(str(part) for part in (finding.path, finding.line) if part)
    # A failure's summary is its only finding's message.
    if words := "  ".join(filter(None, (place, None if alone else finding.message))):
        yield f"  {words}"
    if finding.next:
        yield f"    next: {typer.style(finding.next, fg='cyan')}"
