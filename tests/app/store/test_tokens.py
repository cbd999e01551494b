import pytest

from app.domain.access import ApiToken
from app.errors import RefusedError
from app.store.access import TokenStore


async def test_a_token_is_found_by_its_secret_until_it_is_revoked(store):
    tokens = TokenStore(store.redis)
    token = ApiToken(name="ci", scopes=["read", "fix"], repositories=["acme/*"])
    secret = await tokens.create(token)
    with pytest.raises(RefusedError, match="already a token named ci"):
        await tokens.create(token)
    assert (await tokens.find(secret), await tokens.all()) == (token, [token])
    assert (token.covers("Acme/shop"), token.covers("other/shop")) == (True, False)
    assert [await tokens.revoke("ci"), await tokens.revoke("ci")] == [True, False]
    assert await tokens.find(secret) is None


@pytest.mark.parametrize(
    "fields",
    [
        {"scopes": ["report"]},
        {"scopes": ["read"]},
        {"scopes": ["read"], "repositories": ["acme"]},
        {"scopes": ["read"], "repositories": ["*"], "service": "api"},
    ],
)
def test_a_token_must_say_where_it_holds(fields):
    with pytest.raises(ValueError, match=r"go together|name the repositories|like acme/shop"):
        ApiToken(name="ci", **fields)
