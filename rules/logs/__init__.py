"""Reads logs: a CI job's (from `reader` to `excerpt`), and a service's (`entries`, `grouping`)."""

from rules.logs.actions import LoggedStep, actions_steps
from rules.logs.terminal import clean_terminal

__all__ = ["LoggedStep", "actions_steps", "clean_terminal"]
