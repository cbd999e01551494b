"""What happens in Slack that Autofix must act on, and its response."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from app.domain.actions import Action
from app.domain.identity import digest
from app.domain.posts import SlackMessage

APPROVE, DECLINE = "approve", "decline"


class Gesture(BaseModel):
    user: str
    channel: str
    message: str
    thread: str
    """The first message of the thread in which to respond."""


class Mention(Gesture):
    kind: Literal["mention"] = "mention"
    text: str
    is_shared: bool
    """Whether another organisation reads the channel."""

    @property
    def key(self) -> str:
        """Not the event's id: Slack sends a new event whenever the message is edited."""
        return digest(self.channel, self.message)


class Press(Gesture):
    """Of a button, or of a reaction that stands for one."""

    kind: Literal["press"] = "press"
    button: str
    at: str

    @property
    def key(self) -> str:
        return digest(self.channel, self.message, self.user, self.button, self.at)


class Expiry(BaseModel):
    """The time to approve an action is up."""

    kind: Literal["expiry"] = "expiry"
    action: str

    @property
    def key(self) -> str:
        return digest("expiry", self.action)


ChatEvent = Annotated[Mention | Press | Expiry, Field(discriminator="kind")]


class Response(BaseModel):
    reply: SlackMessage | None = None
    thread: str | None = None
    """Where the reply goes, if the event could not say: a reaction names no thread."""
    hand_over: SlackMessage | None = None
    """A message of its own, because an edit notifies nobody."""
    action: Action | None = None


class Received(BaseModel):
    event: ChatEvent
    starts: int = 0
    response: Response | None = None
    """Stored before it is posted, so that an outage does not cost a second investigation."""
    done: bool = False


class IncidentRef(BaseModel):
    repository: int
    incident: str
    group_thread: str | None = None
    """Its name, where the thread is a group's. `incident` is then the most urgent."""


class Person(BaseModel):
    id: str
    name: str
    is_member: bool
    """False for guests, bots and people of other organisations."""


class Said(BaseModel):
    """A message of a thread, in plain text."""

    author: str
    text: str
