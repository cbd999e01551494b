"""The `autofix` command. Each subcommand imports what it needs only when it runs."""

import gc
from typing import Annotated

import typer

from app.entrypoints.cli import (
    ask,
    backtest,
    credit,
    diagnose,
    doctor,
    fix,
    incidents,
    mcp,
    prove,
    report,
    schema,
    serve,
    stats,
    tokens,
    tool,
    triage,
)
from app.entrypoints.cli.trailing import TrailingCommand

OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""Imports make many objects and little garbage. Python's 700 has them gone over again and again."""


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    cli = typer.Typer(
        help="Explain failed checks, fix them in a sandbox, and prove the fix.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    cli.callback()(_options)
    cli.command()(triage.triage)
    cli.command(cls=TrailingCommand)(fix.fix)
    cli.command(cls=TrailingCommand)(prove.prove)
    cli.command()(diagnose.diagnose)
    cli.command()(report.report)
    cli.command()(ask.ask)
    cli.command()(backtest.backtest)
    cli.command()(serve.serve)
    cli.command()(doctor.doctor)
    cli.command()(schema.schema)
    cli.command(context_settings={"ignore_unknown_options": True})(tool.tool)
    cli.command()(stats.stats)
    cli.command()(mcp.mcp)
    cli.add_typer(incidents.commands(), name="incidents")
    cli.add_typer(credit.commands(), name="credit")
    cli.add_typer(tokens.commands(), name="tokens")
    try:
        cli(prog_name="autofix")
    finally:
        gc.freeze()  # Or leaving would go over them all once more.


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"autofix {version('autofix')}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Those that come before the command."""
