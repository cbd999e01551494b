"""`autofix doctor`."""

import json
from collections.abc import AsyncIterator
from dataclasses import asdict
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from app.doctor.checks import Check, Component

_MARKS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "failed": ("✗", "red")}
_NAME_WIDTH = 10


def doctor(
    parts: Annotated[
        list[str] | None,
        typer.Argument(metavar="PART", help="Check only these, such as sandbox or slack."),
    ] = None,
    live: Annotated[
        bool,
        typer.Option("--live", help="Also mint a token, post in Slack and call the model, once."),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Check this installation, and say how to mend what is wrong."""
    import asyncio

    chosen = _choose(parts or [])

    async def run() -> list[tuple[str, "Check"]]:
        found = []
        async for part, check in _examine(chosen, live):
            found.append((part, check))
            if not as_json:
                typer.echo(_as_text(part, check))
        return found

    found = asyncio.run(run())
    healthy = all(check.state != "failed" for _, check in found)
    if as_json:
        checks = [{"part": part, **asdict(check)} for part, check in found]
        typer.echo(json.dumps({"ok": healthy, "checks": checks}))
    raise typer.Exit(0 if healthy else 1)


def _choose(names: list[str]) -> list["Component"]:
    from app.doctor.parts import PARTS

    known = {part.name.lower(): part for part in PARTS}
    for name in names:
        if name.lower() not in known:
            raise typer.BadParameter(f"{name} is not one of {', '.join(known)}.")
    return [known[name.lower()] for name in names] or list(PARTS)


async def _examine(parts: list["Component"], live: bool) -> AsyncIterator[tuple[str, "Check"]]:
    import logging

    from app.doctor.checks import Check, CheckState
    from app.doctor.parts import SETTINGS
    from app.settings.loading import SettingsError
    from app.wiring.server import Wiring

    logging.disable(logging.INFO)
    try:
        wiring = Wiring.from_environment()
    except SettingsError as error:
        yield (
            SETTINGS.name,
            Check(CheckState.FAILED, str(error), "The other checks need the settings."),
        )
        return
    for part in parts:
        for check in await part.examine(wiring, live=live):
            yield part.name, check


def _as_text(part: str, check: "Check") -> str:
    mark, colour = _MARKS[check.state]
    text = "\n".join(filter(None, (check.message, check.cure, check.link)))
    body = indent(text, " " * (_NAME_WIDTH + 2)).lstrip()
    return f"{typer.style(f'{mark} {part:<{_NAME_WIDTH}}', fg=colour, bold=True)}{body}"
