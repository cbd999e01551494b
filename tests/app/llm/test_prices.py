import pytest

from app.domain.fix import RunEnded
from app.domain.llm import Usage
from app.settings.models import Price
from app.wiring.providers import DEFAULTS
from tests.app.llm.providers import tariff_of

HALF_CACHED = Usage(100_000, 10_000, cache_read_tokens=50_000)


@pytest.mark.parametrize("model", [provider.default_model for provider in DEFAULTS])
def test_the_default_models_have_published_prices(model):
    cost = tariff_of(model).pricing
    assert 0 < cost(HALF_CACHED) < cost(Usage(100_000, 10_000))


def test_an_unknown_model_is_refused():
    with pytest.raises(RunEnded, match=r"price of our-deployment is not known.*model\.prices"):
        tariff_of("our-deployment")


@pytest.mark.parametrize(
    ("price", "usd"),
    [
        (Price(input=1, output=10), 0.2),
        (Price(input=1, output=10, cache_read=0), 0.15),
        (Price(input=0, output=0), 0),
    ],
)
def test_the_operators_price_comes_first(price, usd):
    model = DEFAULTS[0].default_model
    assert tariff_of(model, **{model: price}).pricing(HALF_CACHED) == pytest.approx(usd)
