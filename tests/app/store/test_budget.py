import asyncio
from datetime import UTC, datetime
from unittest.mock import AsyncMock

import pytest
from redis.exceptions import NoScriptError

from app.domain.fix import Hold, Outcome, RunEnded
from app.domain.incidents import Scope
from app.domain.runs import Run
from app.domain.views import TopUp
from app.errors import UnavailableError
from app.settings.limits import Limits
from app.store.budget import StoredBudget
from app.store.credit import CreditStore


def budget(store, run, *, pull=1, allowance=None, **limits):
    run = Run(
        id=run,
        scope=Scope.pull_request(pull),
        incidents=[],
        conversations=[],
        requester=None,
        allowance=allowance or run,
        created_at=datetime.now(UTC),
    )
    return StoredBudget.of_run(store, run, Limits(**limits))


async def refusal(budget, usd):
    with pytest.raises(RunEnded) as ended:
        await budget.hold(usd, usd)
    return ended.value.outcome


async def test_a_redis_that_cannot_run_the_budget_is_an_outage(store, monkeypatch):
    run = budget(store, "a")
    monkeypatch.setattr(store.redis, "execute_command", AsyncMock(side_effect=NoScriptError()))
    with pytest.raises(UnavailableError):
        await run.hold(0.1, 1)


async def test_a_hold_shrinks_to_what_is_left_and_settling_frees_the_rest(store):
    run = budget(store, "a")
    first = await run.hold(0.1, 1.5)
    assert (await run.hold(0.1, 1.5)).usd == 0.5
    assert await refusal(run, 0.1) is Outcome.OVER_BUDGET
    await run.settle(first, 0.25)
    await run.settle(first, 0.25)
    assert await run.spent() == 0.75


async def test_many_runs_at_once_never_pass_the_daily_cap(store):
    runs = [budget(store, str(n), pull=n, daily_usd=5) for n in range(40)]
    held = await asyncio.gather(*(run.hold(0.3, 0.7) for run in runs), return_exceptions=True)
    assert sum(hold.usd for hold in held if isinstance(hold, Hold)) == pytest.approx(4.9)


async def test_automatic_runs_share_their_incidents_budget(store):
    await budget(store, "a", allowance="incident").hold(2, 2)
    assert await refusal(budget(store, "b", allowance="incident"), 0.1) is Outcome.OVER_BUDGET


async def test_spent_credit_stops_every_call(store):
    await CreditStore(store.redis).add("first", TopUp(usd=1), "alice")
    await budget(store, "a").hold(1, 1)
    assert await refusal(budget(store, "b", pull=2), 0.1) is Outcome.NO_CREDIT


async def test_questions_share_the_day_and_the_credit_but_are_no_fixes(store):
    def question(name, **limits):
        return StoredBudget.of_question(store.redis, name, 0.5, Limits(fixes_per_day=0, **limits))

    await CreditStore(store.redis).add("first", TopUp(usd=0.9), "alice")
    assert (await question("a").hold(0.1, 9)).usd == 0.5
    assert await refusal(question("a"), 0.1) is Outcome.OVER_BUDGET
    assert (await budget(store, "run", daily_usd=0.75).hold(0.1, 9)).usd == 0.25
    assert await refusal(question("b", daily_usd=0.75), 0.1) is Outcome.OVER_BUDGET
    assert await refusal(question("b"), 0.2) is Outcome.NO_CREDIT


async def test_the_fourth_fix_of_a_day_is_refused_but_the_third_goes_on(store):
    for run in "abc":
        await budget(store, run).hold(0.1, 0.1)
    assert await refusal(budget(store, "d"), 0.1) is Outcome.RATE_LIMITED
    assert (await budget(store, "c").hold(0.1, 0.1)).usd == 0.1
    assert (await budget(store, "d", pull=2).hold(0.1, 0.1)).usd == 0.1
