"""What Autofix has posted to Slack, and what its messages stand for."""

from contextlib import AbstractAsyncContextManager
from datetime import timedelta

from pydantic import BaseModel
from redis.asyncio import Redis

from app.domain.chat import IncidentRef
from app.domain.ids import digest
from app.domain.posts import Post
from app.domain.proposals import Proposal, ProposedAction
from app.store.connection import PREFIX
from app.store.leases import lease
from app.store.tables import Table

_OWN = f"{PREFIX}slack:"
KEPT_FOR = timedelta(days=7)
"""As long as a queued job, which may be the one that looks for the record."""


class Attempt(BaseModel):
    """Stored before a message is sent: Slack may take it and the answer still be lost."""

    at: float
    not_before: float = 0
    """Until then Slack has asked to be left alone, or the message may still be on its way."""
    post: Post | None = None


class SlackStore:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self.attempts = Table(redis, f"{_OWN}attempt:", Attempt, KEPT_FOR)
        self._incidents = Table(redis, f"{_OWN}incident-at:", IncidentRef)
        self.actions = Table(redis, f"{_OWN}action:", Proposal)

    async def link_incident(self, post: Post, incident: IncidentRef) -> None:
        await self._incidents.put(f"{post.channel}:{post.ref}", incident)

    async def incident_at(self, channel: str, message: str) -> IncidentRef | None:
        return await self._incidents.get(f"{channel}:{message}")

    async def link_action(self, post: Post, action: str) -> None:
        await self._redis.set(f"{_OWN}action-at:{post.channel}:{post.ref}", action, ex=KEPT_FOR)

    async def action_at(self, channel: str, message: str) -> Proposal | None:
        action = await self._redis.get(f"{_OWN}action-at:{channel}:{message}")
        return await self.actions.get(action.decode()) if action else None

    async def is_cooling_down(self, deed: ProposedAction) -> bool:
        return bool(await self._redis.exists(_cooldown_key(deed)))

    async def start_cooldown(self, deed: ProposedAction, length: timedelta) -> bool:
        """False where one is under way already. It goes on unchanged."""
        return bool(await self._redis.set(_cooldown_key(deed), "begun", px=length, nx=True))

    def action_lease(self, action: str) -> AbstractAsyncContextManager[None]:
        return lease(self._redis, f"{_OWN}action-lease:{action}")


def _cooldown_key(deed: ProposedAction) -> str:
    return f"{_OWN}cooldown:{digest(*deed.target)}"
