"""What a call costs."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import partial

from app.domain.fix import Outcome, RunEnded
from app.domain.llm import Usage
from app.settings.models import Price

Pricing = Callable[[Usage], float]


def pricing_of(model: str, configured: Mapping[str, Price], published: Pricing) -> Pricing:
    """The operator's price, or else the published one. An unknown price is never taken as zero."""
    if model in configured:
        return partial(_configured_cost, configured[model])
    try:
        known = published(Usage(input_tokens=0, output_tokens=1000)) > 0
    except LookupError:
        known = False
    if not known:
        raise RunEnded(
            Outcome.FAILED,
            f"The price of {model} is not known, so its cost cannot be capped. "
            "Give it under model.prices in the settings.",
        )
    return published


def list_price(model: str, usage: Usage, price_list: str | None) -> float:
    """What genai-prices says that a call costs. Raises LookupError."""
    import genai_prices

    counts = genai_prices.Usage(**asdict(usage))
    return float(genai_prices.calc_price(counts, model, provider_id=price_list).total_price)


def _configured_cost(price: Price, usage: Usage) -> float:
    cached = (
        (usage.cache_read_tokens, price.cache_read),
        (usage.cache_write_tokens, price.cache_write),
    )
    difference = sum(tokens * (rate - price.input) for tokens, rate in cached if rate is not None)
    return (
        usage.input_tokens * price.input + difference + usage.output_tokens * price.output
    ) / 1_000_000
