"""Reads logs: a CI job's for triage (from `reading` to `excerpt`), a service's for `grouping`."""

from rules.logs.actions import LoggedStep, actions_steps
from rules.logs.terminal import clean_terminal

__all__ = ["LoggedStep", "actions_steps", "clean_terminal"]
