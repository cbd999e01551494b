"""The `autofix` command. Each subcommand imports what it needs only when it runs."""

import gc
from typing import Annotated

import typer

from app.entrypoints.cli import admin, fix, investigate, remote, triage

OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""Imports make many objects and little garbage, which the default of 700 would scan repeatedly."""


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
    cli.command(cls=fix.TrailingCommand)(fix.fix)
    cli.command(cls=fix.TrailingCommand)(fix.prove)
    cli.command()(investigate.diagnose)
    cli.command()(remote.report)
    cli.command()(investigate.ask)
    cli.command()(triage.backtest)
    cli.command()(admin.serve)
    cli.command()(admin.doctor)
    cli.command()(admin.schema)
    cli.command(context_settings={"ignore_unknown_options": True})(investigate.tool)
    cli.command()(remote.stats)
    cli.command()(admin.mcp)
    incidents = _group(cli, "incidents", "List, show and act on incidents.")
    incidents.command("list")(remote.list_incidents)
    incidents.command("show")(remote.show_incident)
    incidents.command("fix")(remote.fix_incident)
    incidents.command("issue")(remote.open_issue)
    incidents.command("cancel")(remote.cancel_fix)
    credit = _group(cli, "credit", "Add prepaid credit, and see how it was spent.")
    credit.command("add", context_settings={"ignore_unknown_options": True})(remote.add_credit)
    credit.command("show")(remote.show_credit)
    credit.command("off")(remote.turn_credit_off)
    tokens = _group(cli, "tokens", "Make, list and revoke tokens for the API.")
    tokens.command("create")(admin.create_token)
    tokens.command("list")(admin.list_tokens)
    tokens.command("revoke")(admin.revoke_token)
    try:
        cli(prog_name="autofix")
    finally:
        gc.freeze()  # Spares the collection at exit.


def _group(cli: typer.Typer, name: str, summary: str) -> typer.Typer:
    group = typer.Typer(help=summary, no_args_is_help=True)
    cli.add_typer(group, name=name)
    return group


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
    """The options that come before the command."""
