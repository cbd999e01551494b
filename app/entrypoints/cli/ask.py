"""`autofix ask`: the Slack investigator, in the terminal."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from app.domain.chat import Investigation


def ask(
    question: Annotated[
        list[str] | None, typer.Argument(metavar="QUESTION", help="What you want to know.")
    ] = None,
    channel: Annotated[
        str | None, typer.Option(metavar="ID", help="Use only this Slack channel's tools.")
    ] = None,
    draft_notes: Annotated[
        bool,
        typer.Option("--draft-notes", help="Explore, and draft the team's notes. QUESTION steers."),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Find out why something is failing, with tools that only read.

    \b
      autofix ask "why is checkout failing in UAT?"
      autofix ask --draft-notes
    """
    import asyncio
    import json

    from app.domain.fixing import RunEnded
    from app.entrypoints.cli import asking
    from app.entrypoints.cli.common import refuse
    from app.settings.loading import SettingsError

    text = " ".join(question or []).strip()
    if not (text or draft_notes):
        refuse('Give a question, as in `autofix ask "why is checkout failing?"`.')
    try:
        if draft_notes:
            paths = list(map(str, asyncio.run(asking.draft(text, channel))))
            typer.echo(json.dumps({"notes": paths}) if as_json else "\n".join(paths))
            typer.echo("Correct these, and move them up into the knowledge folder.", err=True)
        else:
            _print(asyncio.run(asking.answer(text, channel)), as_json=as_json)
    except (SettingsError, OSError) as error:
        refuse(str(error))
    except RunEnded as ending:
        typer.echo(ending.reason, err=True)
        raise typer.Exit(1) from None


def _print(investigation: "Investigation", *, as_json: bool) -> None:
    from app.report.answers import for_terminal

    typer.echo(investigation.model_dump_json() if as_json else for_terminal(investigation))
    raise typer.Exit(int(investigation.needs_person))
