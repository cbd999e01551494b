"""What Autofix has posted to Slack, and what its messages stand for."""

from contextlib import AbstractAsyncContextManager
from datetime import timedelta

from pydantic import BaseModel
from redis.asyncio import Redis

from app.domain.chat import IncidentRef
from app.domain.ids import digest
from app.domain.posts import Post
from app.domain.proposals import Proposal, ProposedAction
from app.store.keys import PREFIX
from app.store.leases import lease
from app.store.tables import Table

_PREFIX = f"{PREFIX}slack:"
KEPT_FOR = timedelta(days=7)
"""As long as a queued job, which may be the one that looks for the record."""


class Attempt(BaseModel):
    """A try at posting. It is stored first: Slack may take a message and its answer be lost."""

    at: float
    not_before: float = 0
    """Until then Slack has asked to be left alone, or the message may still be on its way."""
    post: Post | None = None


class SlackStore:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self.attempts = Table(redis, f"{_PREFIX}attempt:", Attempt, KEPT_FOR)
        self._incidents = Table(redis, f"{_PREFIX}incident-at:", IncidentRef)
        self.proposals = Table(redis, f"{_PREFIX}action:", Proposal)

    async def link_incident(self, post: Post, incident: IncidentRef) -> None:
        await self._incidents.put(f"{post.channel}:{post.ref}", incident)

    async def incident_at(self, channel: str, message: str) -> IncidentRef | None:
        return await self._incidents.get(f"{channel}:{message}")

    async def link_proposal(self, post: Post, proposal: str) -> None:
        await self._redis.set(
            f"{_PREFIX}action-at:{post.channel}:{post.ref}", proposal, ex=KEPT_FOR
        )

    async def proposal_at(self, channel: str, message: str) -> Proposal | None:
        proposal = await self._redis.get(f"{_PREFIX}action-at:{channel}:{message}")
        return await self.proposals.get(proposal.decode()) if proposal else None

    async def is_cooling_down(self, action: ProposedAction) -> bool:
        return bool(await self._redis.exists(_cooldown_key(action)))

    async def start_cooldown(self, action: ProposedAction, length: timedelta) -> bool:
        """Returns False, and changes nothing, if a cooldown is under way already."""
        return bool(await self._redis.set(_cooldown_key(action), "begun", px=length, nx=True))

    def proposal_lease(self, proposal: str) -> AbstractAsyncContextManager[None]:
        return lease(self._redis, f"{_PREFIX}action-lease:{proposal}")


def _cooldown_key(action: ProposedAction) -> str:
    return f"{_PREFIX}cooldown:{digest(*action.target)}"
