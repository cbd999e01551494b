"""A command from a person, and the answer to it."""

from dataclasses import dataclass, field

from app.domain.events import Command, Moment
from app.domain.posts import Post


@dataclass(frozen=True)
class Sender:
    name: str
    granted: tuple[str, ...] | None = None
    """Patterns of the repositories that the operator has granted. None for a GitHub login."""


@dataclass(frozen=True)
class Request:
    command: Command
    about: int | str
    """The number of a pull request or an issue, an incident's id, or a group's thread's name."""
    sender: Sender
    key: str
    """The same whenever this one request is delivered again."""
    moment: Moment = field(default_factory=Moment)


@dataclass(frozen=True)
class Answer:
    text: str | None = None
    """In Markdown. None where the effect speaks for itself."""
    is_refusal: bool = False
    run: str | None = None
    issues: list[Post] = field(default_factory=list)
