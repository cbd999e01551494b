from types import SimpleNamespace

import pytest

from app.domain.events import Command, Verb
from app.operations.commands import NoWriteAccessError, perform
from app.operations.request import Request, Sender

SHOP = SimpleNamespace(repository=SimpleNamespace(full_name="acme/Shop"))


async def ask_for_help(grant):
    return await perform(SHOP, Request(Command(verb=Verb.HELP), 1, Sender("bob", (grant,)), "key"))


@pytest.mark.parametrize("grant", ["*", "acme/*", "ACME/shop"])
async def test_a_grant_covers_what_it_names(grant):
    assert "/autofix" in (await ask_for_help(grant)).text


@pytest.mark.parametrize("grant", ["other/*", "acme/sho?", "acme/[s]hop"])
async def test_only_a_star_is_special_as_in_every_other_grant(grant):
    with pytest.raises(NoWriteAccessError):
        await ask_for_help(grant)
