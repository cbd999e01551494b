"""What happens in Slack that Autofix must act on, and its response."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from app.domain.ids import digest
from app.domain.incidents import Incident
from app.domain.posts import SlackMessage
from app.domain.proposals import Proposal

APPROVE, DECLINE = "approve", "decline"


class UserEvent(BaseModel):
    user: str
    channel: str
    message: str
    thread: str
    """The first message of the thread in which to respond."""


class Mention(UserEvent):
    kind: Literal["mention"] = "mention"
    text: str
    is_shared: bool
    """Whether another organisation reads the channel."""

    @property
    def key(self) -> str:
        """Identifies the message, since Slack sends a new event whenever it is edited."""
        return digest(self.channel, self.message)


class Press(UserEvent):
    """A click on a button, or a reaction that stands for one."""

    kind: Literal["press"] = "press"
    button: str
    at: str

    @property
    def key(self) -> str:
        return digest(self.channel, self.message, self.user, self.button, self.at)


class Expiry(BaseModel, validate_by_name=True, serialize_by_alias=True):
    """The time to approve a proposal is up."""

    kind: Literal["expiry"] = "expiry"
    proposal: str = Field(alias="action")

    @property
    def key(self) -> str:
        return digest("expiry", self.proposal)


ChatEvent = Annotated[Mention | Press | Expiry, Field(discriminator="kind")]


class Response(BaseModel, validate_by_name=True, serialize_by_alias=True):
    reply: SlackMessage | None = None
    thread: str | None = None
    """Where the reply goes, if the event could not say: a reaction names no thread."""
    hand_over: SlackMessage | None = None
    """Calls in the owner. It is a message of its own, because an edit notifies nobody."""
    proposal: Proposal | None = Field(default=None, alias="action")


class InboxEntry(BaseModel):
    """An event as it is stored, with the progress of its job."""

    event: ChatEvent
    starts: int = 0
    outages: int = 0
    response: Response | None = None
    """Stored before it is posted, so that an outage does not cost a second investigation."""
    done: bool = False


class IncidentRef(BaseModel):
    """The incident that a Slack thread is about."""

    repository: int
    incident: str
    group_thread: str | None = None
    """The thread's name, if it is a group's. `incident` is then the group's most urgent."""


class Person(BaseModel):
    id: str
    name: str
    is_member: bool
    """False for guests, bots and people of other organisations."""


class ThreadMessage(BaseModel):
    """A message of a thread, in plain text."""

    author: str
    text: str


@dataclass(frozen=True)
class Question:
    text: str
    """Empty for a bare mention."""
    asker: str
    thread: Sequence[ThreadMessage] = ()
    incident: tuple[str, Incident] | None = None
    """Where the thread is an incident's: its repository's name, and the incident."""


class Conclusion(BaseModel):
    """Your answer, in the asker's language. Plain text; `backticks` for names and commands."""

    cause: str = Field(min_length=1, description="The cause or direct answer, in 1-3 sentences.")
    evidence: list[str] = Field([], description="Up to 6 short facts from tool results.")
    next_step: str = Field("", description="What to do next, with the exact command or change.")
    hand_over: str = Field(
        "",
        description="If the cause is unknown, or only the owner can fix it: what to check.",
    )
    service: str = Field("", description="The service concerned, if any.")


class Investigation(BaseModel):
    conclusion: Conclusion | None
    stopped: str = ""
    """Why there is no conclusion."""
    looked_at: list[str]
    needs_person: bool
    owner: str | None
    """The owner of the service concerned."""
    cost_usd: float
