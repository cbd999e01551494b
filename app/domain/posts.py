"""What Autofix has written to GitHub and Slack."""

from pydantic import BaseModel

FLAKY_ISSUE = "flaky"
CONFIG_ISSUE = "config"
"""An issue has one of these two subjects, the identity of a failure, or the id of a group."""


class Post(BaseModel):
    ref: str
    """A comment's or check's id, an issue's number, or a Slack message's timestamp."""
    url: str = ""
    content: str = ""
    """A digest of what it says, so that the same words are not written twice. Empty if unsure."""
    channel: str = ""
    parts: list[str] = []
    """What can only be added and never edited: a check's annotations, a thread's replies."""


class Button(BaseModel):
    id: str
    label: str
    is_primary: bool = False


class SlackMessage(BaseModel):
    markup: str = ""
    """Autofix's own words, with anything else in them escaped."""
    plain: str = ""
    """Text from logs or a model, which Slack shows without reading any markup in it."""
    prose: str = ""
    """Like `plain`, but longer, and what is in backticks is shown as code."""
    footer: str = ""
    """Markup, in small print."""
    buttons: list[Button] = []
