import pytest

from app.domain.access import ApiToken, Audited
from app.errors import RefusedError
from app.store.access import STREAM, AuditTrail, TokenStore
from rules.secrets import Redactor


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


async def test_pages_run_from_the_newest_and_are_not_shifted_by_new_entries(store):
    trail = AuditTrail(store.redis, Redactor(["hunter2hunter2"]), days_kept=1)
    record = trail.of("request", "U0ALICE", "C0HELP")
    for number in range(4):
        await record(Audited.TOOL_CALL, str(number), "refused: hunter2hunter2")
    first = await trail.page(None, size=2)
    await record(Audited.ANSWER, "later", "")
    second = await trail.page(first.older, size=2)
    assert [entry.what for entry in first.items + second.items] == ["3", "2", "1", "0"]
    assert second.older is None
    assert "hunter2" not in first.items[0].outcome


async def test_an_entry_is_neither_shown_nor_kept_beyond_its_days(store):
    trail = AuditTrail(store.redis, Redactor([]), days_kept=1)
    await store.redis.xadd(STREAM, {"entry": "from 1970"}, id="1-0")
    assert (await trail.page(None, 9)).items == []
    await trail.of("request", "U0ALICE", "C0HELP")(Audited.QUESTION, "why?", "")
    assert (await store.redis.xlen(STREAM), await store.redis.ttl(STREAM) > 0) == (1, True)
