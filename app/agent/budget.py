"""A budget for one run in one process."""

from uuid import uuid4

from app.domain.fixing import Hold, Outcome, RunEnded
from app.settings.limits import Limits


class MemoryBudget:
    def __init__(self, limits: Limits) -> None:
        self._cap_usd = min(limits.incident_usd, limits.daily_usd)
        self._charges: dict[str, float] = {}

    async def hold(self, least_usd: float, most_usd: float) -> Hold:
        left = self._cap_usd - await self.spent()
        if left < least_usd:
            raise RunEnded(
                Outcome.OVER_BUDGET,
                f"The next model call could cost more than is left of US${self._cap_usd:.2f}.",
            )
        hold = Hold(uuid4().hex, min(left, most_usd))
        self._charges[hold.id] = hold.usd
        return hold

    async def settle(self, hold: Hold, usd: float) -> None:
        self._charges[hold.id] = usd

    async def spent(self) -> float:
        return sum(self._charges.values())
