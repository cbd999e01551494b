import pytest

from app.domain.fixing import RunEnded
from app.domain.llm import Usage
from app.llm.prices import pricing_of
from app.settings.models import Price
from app.wiring.models import DEFAULT_CLAUDE, DEFAULT_GPT

HALF_CACHED = Usage(100_000, 10_000, cache_read_tokens=50_000)


@pytest.mark.parametrize("model", [DEFAULT_CLAUDE, DEFAULT_GPT])
def test_the_default_models_have_published_prices(model):
    cost = pricing_of(model, {})
    assert 0 < cost(HALF_CACHED) < cost(Usage(100_000, 10_000))


def test_an_unknown_model_is_refused():
    with pytest.raises(RunEnded, match=r"price of our-deployment is not known.*model\.prices"):
        pricing_of("our-deployment", {})


@pytest.mark.parametrize(
    ("price", "usd"),
    [
        (Price(input=1, output=10), 0.2),
        (Price(input=1, output=10, cache_read=0), 0.15),
        (Price(input=0, output=0), 0),
    ],
)
def test_the_operators_price_comes_first(price, usd):
    assert pricing_of(DEFAULT_CLAUDE, {DEFAULT_CLAUDE: price})(HALF_CACHED) == pytest.approx(usd)
