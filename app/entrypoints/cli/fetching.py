"""The part of `autofix triage` that reads a run or a job from GitHub."""

import asyncio

import typer

from app.errors import RefusedError, UnavailableError
from app.settings.loading import SettingsError
from app.triage.backtest import observe_address
from app.wiring.terminal import visiting
from rules.evidence import Triage


def explain_address(address: str) -> list[tuple[str, Triage | str]]:
    """Each failed job's address with its triage, or else this address with what is wrong."""
    try:
        return asyncio.run(_explain(address))
    except (RefusedError, SettingsError, UnavailableError) as error:
        return [(address, str(error))]


async def _explain(typed: str) -> list[tuple[str, Triage | str]]:
    async with visiting(typed) as (visit, address):
        seen = await observe_address(visit, address)
    explained: list[tuple[str, Triage | str]] = []
    for result, observations in seen:
        name, first = result.url or typed, observations[0]
        if first.gap:
            typer.echo(f"autofix: {name}: {first.gap}", err=True)
        failures = tuple(each.evidence.failures[0] for each in observations)
        explained.append((name, Triage(failures, first.evidence.excerpt, first.evidence.command)))
    return explained
