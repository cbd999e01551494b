"""What a check finds: a message, and what to do about it."""

from dataclasses import dataclass
from functools import partial
from typing import Literal


@dataclass(frozen=True)
class Diagnostic:
    state: Literal["ok", "warning", "failed"]
    """With a warning Autofix works, but not all of it."""
    message: str
    advice: str = ""
    link: str = ""
    """The page on which to fix it."""


ok = partial(Diagnostic, "ok")
warning = partial(Diagnostic, "warning")
failed = partial(Diagnostic, "failed")
