"""Looks up Slack users and their groups."""

from collections.abc import Sequence

import structlog

from app.domain.chat import Person
from app.errors import RefusedError
from app.slack.blocks import Json
from app.slack.client import Slack, call

_OUTSIDER_FLAGS = ("is_restricted", "is_ultra_restricted", "is_stranger", "is_bot", "deleted")

log = structlog.get_logger()


class People:
    """Caches look-ups for one event only, so that a change of membership counts at once."""

    def __init__(self, slack: Slack) -> None:
        self._client = slack.client
        self._known: dict[str, Person] = {}
        self._self: Json = {}

    async def own_id(self) -> str:
        return str((await self._identity())["user_id"])

    async def person(self, user: str) -> Person:
        if user not in self._known:
            self._known[user] = await self._look_up(user)
        return self._known[user]

    async def is_among(self, user: str, listed: Sequence[str]) -> bool:
        """Whether the user is listed, or in a listed group. Guests and outsiders never count."""
        if not (await self.person(user)).is_member:
            return False
        for who in listed:
            if who == user or (who.startswith("S") and user in await self._members(who)):
                return True
        return False

    async def _identity(self) -> Json:
        if not self._self:
            answer = await call(self._client.auth_test)
            self._self = {key: answer[key] for key in ("user_id", "team_id", "enterprise_id")}
        return self._self

    async def _look_up(self, user: str) -> Person:
        try:
            found = (await call(self._client.users_info, user=user))["user"]
        except RefusedError as refusal:
            if "user_not_" not in str(refusal):  # A stranger is not found, or not visible.
                raise
            return Person(id=user, name=user, is_member=False)
        own = await self._identity()
        enterprise = found.get("enterprise_user", {}).get("enterprise_id")
        is_ours = found.get("team_id") == own["team_id"] or (
            enterprise is not None and enterprise == own["enterprise_id"]
        )
        is_member = is_ours and not any(map(found.get, _OUTSIDER_FLAGS))
        return Person(id=user, name=found.get("name", user), is_member=is_member)

    async def _members(self, group: str) -> list[str]:
        try:
            return list((await call(self._client.usergroups_users_list, usergroup=group))["users"])
        except RefusedError as refusal:
            log.warning("unknown Slack group", group=group, cause=str(refusal))
            return []
