"""Reads logs: a CI job's for triage (from `reading` to `excerpt`), a service's for `grouping`."""

from rules.logs.actions import Step, actions_steps
from rules.logs.terminal import clean_terminal

__all__ = ["Step", "actions_steps", "clean_terminal"]
