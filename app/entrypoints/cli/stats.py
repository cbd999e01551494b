"""`autofix stats`: the scorecard."""

from collections.abc import Iterator
from math import ceil
from typing import TYPE_CHECKING, Annotated

import typer

from app.entrypoints.cli.calling import InRepository, calling, show
from app.entrypoints.cli.common import AsJson

if TYPE_CHECKING:
    from app.domain.scorecard import Scorecard

BAR_WIDTH = 30


def stats(
    repository: InRepository = None,
    days: Annotated[int, typer.Option(help="How far back, up to 180.")] = 30,
    as_json: AsJson = False,
) -> None:
    """Show failures by cause, what became of the fixes, and what they cost."""
    from app.domain.scorecard import Scorecard

    card = calling(
        lambda api: api.call(Scorecard, "GET", "scorecard", repository=repository, days=days)
    )
    show(card, _lines(card), as_json=as_json)


def _lines(card: "Scorecard") -> Iterator[str]:
    from app.report.scorecard import charts, figures

    yield from (f"{label:<22}{value}" for label, value in figures(card).items())
    for title, counts in charts(card).items():
        if most := max(counts.values(), default=0):
            yield f"\n{title}"
            for label, count in counts.items():
                yield f"  {label:<34}{count:>7,} {'█' * ceil(BAR_WIDTH * count / most)}".rstrip()
