"""`autofix credit`: the prepaid balance and its ledger."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from app.entrypoints.cli.calling import calling, show
from app.entrypoints.cli.common import AsJson

if TYPE_CHECKING:
    from app.domain.credit import Credit


def commands() -> typer.Typer:
    group = typer.Typer(help="Add prepaid credit, and see how it was spent.", no_args_is_help=True)
    group.command(context_settings={"ignore_unknown_options": True})(add)
    group.command("show")(show_credit)
    group.command()(off)
    return group


def add(
    usd: Annotated[float, typer.Argument(help="US dollars. A negative sum corrects a mistake.")],
    note: Annotated[str, typer.Option(help="For the ledger.")] = "",
    as_json: AsJson = False,
) -> None:
    """Add to the balance. From the first time on, model calls stop when it is spent."""
    from app.domain.credit import Credit

    top_up = {"usd": str(usd), "note": note}  # JSON has no word for nan, which the API refuses.
    credit = calling(lambda api: api.call(Credit, "POST", "credit", body=top_up))
    show(credit, [_balance(credit)], as_json=as_json)


def show_credit(
    limit: Annotated[int, typer.Option(help="How many entries, up to 200.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Show the balance and the latest entries of the ledger."""
    from app.domain.credit import Credit

    credit = calling(lambda api: api.call(Credit, "GET", "credit", limit=limit))
    show(credit, [_balance(credit), *_ledger(credit)], as_json=as_json)


def off(as_json: AsJson = False) -> None:
    """Drop the balance, so that only the caps limit spending. The ledger goes on."""
    from app.domain.credit import Credit

    credit = calling(lambda api: api.call(Credit, "DELETE", "credit"))
    show(credit, [_balance(credit)], as_json=as_json)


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
