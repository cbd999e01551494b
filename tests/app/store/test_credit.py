import asyncio

import pytest

from app.domain.fix import Hold
from app.domain.views import TopUp
from app.store.credit import CreditStore
from tests.app.store.test_budget import budget


@pytest.fixture
def credit(store):
    return CreditStore(store.redis)


async def statement(credit, before=None, size=100):
    return await credit.statement({1: "acme/shop"}, before, size)


async def test_every_call_has_one_entry_and_the_entries_add_up_to_the_balance(store, credit):
    for _ in range(2):
        await credit.add("same", TopUp(usd=10, note="January"), "olga")
    run = budget(store, "a")
    settled = await run.hold(0.1, 0.5)
    await run.hold(0.1, 0.25)  # Its worker is killed.
    for _ in range(2):
        await run.settle(settled, 0.125)
    after = await statement(credit)
    assert [(e.kind, e.usd, e.reserve_usd, e.repository) for e in after.items] == [
        ("held", -0.25, 0.25, "acme/shop"),
        ("settled", -0.125, 0.5, "acme/shop"),
        ("added", 10, None, None),
    ]
    assert after.balance_usd == 9.625


async def test_many_runs_at_once_never_overdraw_and_all_are_in_the_ledger(store, credit):
    await credit.add("first", TopUp(usd=5), "olga")
    runs = [budget(store, str(n), pull=n) for n in range(40)]
    held = await asyncio.gather(*(run.hold(0.05, 0.7) for run in runs), return_exceptions=True)
    assert sum(isinstance(hold, Hold) for hold in held) == 8
    first = await statement(credit, size=5)
    second = await statement(credit, first.older, size=5)
    assert (first.balance_usd, len(first.items + second.items), second.older) == (0, 9, None)


async def test_a_call_from_before_credit_was_on_neither_takes_nor_gives_any(store, credit):
    run = budget(store, "a")
    hold = await run.hold(1, 1)
    await credit.add("first", TopUp(usd=1_000_000), "olga")
    await run.settle(hold, 0.5)
    assert ((await statement(credit)).balance_usd, await run.spent()) == (1_000_000, 0.5)


async def test_a_warning_is_due_once_for_each_top_up(store, credit):
    run = budget(store, "a", incident_usd=99)

    async def due_after_spending(usd):
        await run.settle(await run.hold(usd, 99), usd)
        due = await credit.warning_due()
        if due:
            await credit.mark_warned(due[0])
        return due and due[1]

    await credit.add("first", TopUp(usd=10), "olga")
    assert [await due_after_spending(usd) for usd in (7, 1, 1)] == [None, 2, None]
    await credit.add("second", TopUp(usd=4), "olga")
    assert [await due_after_spending(usd) for usd in (3, 1.5)] == [None, 0.5]
