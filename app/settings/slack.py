"""Where incidents go in Slack, what each channel may read, and who may start a fix."""

from fnmatch import fnmatchcase
from typing import Annotated

from pydantic import Field

from app.settings.loading import OneOrMany, Section
from app.settings.tools import Patterns, ToolGrant, covers, matching

# IDs and not names, since anybody can take a name that has come free.
ChannelId = Annotated[
    str,
    matching(
        r"[CG][A-Z0-9]{4,}",
        "the ID of a channel, such as C0123ABCD. It is at the foot of the channel's details",
    ),
]
SlackId = Annotated[
    str,
    matching(
        r"[UWS][A-Z0-9]{4,}",
        "the ID of a Slack user or group, such as U0123ABCD. Copy it from their profile's menu",
    ),
]
SlackIds = OneOrMany[SlackId]


class SlackRoute(Section):
    """Matches an incident when every pattern that is given does."""

    channel: str
    repository: str = "*"
    environment: str | None = None
    path: str | None = None
    pull_requests: bool | None = None

    def matches(self, repository: str, environment: str | None, paths: list[str]) -> bool:
        """Whether it applies. Not even `*` matches the environment of an incident without one."""
        if self.environment and not (environment and covers([self.environment], environment)):
            return False
        if self.path and not any(fnmatchcase(path, self.path) for path in paths):
            return False
        return covers([self.repository], repository)


class Channel(ToolGrant):
    """A channel in which people may ask, and what the investigator may read for them."""

    actions: Patterns = []
    """The environments in which actions may be proposed."""
    owner: SlackId | None = None
    shared: bool = False
    """Whether to answer even though another organisation reads the channel."""


class FixGrant(Section):
    who: SlackIds = Field(min_length=1)
    repositories: Patterns = Field(min_length=1)


class SlackSettings(Section):
    channel: str | None = None
    """Where incidents go that match no route."""
    routes: list[SlackRoute] = []
    pull_requests: bool = False
    """Whether a pull request's failures are mirrored before anyone asks for a fix."""
    channels: dict[ChannelId, Channel] = {}
    grants: list[FixGrant] = []
