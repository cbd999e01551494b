"""What a job's log and its list of steps say that the workflow file cannot."""

import re
from collections.abc import Mapping
from contextlib import suppress

from app.domain.recipe import CiJob, deferred
from app.fix.replay.expressions import split
from app.fix.replay.workflow import StepDefinition
from rules.logs.actions import LoggedStep, actions_steps

_RUNNER_TEMP = re.compile(r"(?:/home/runner/work|/__w)/_temp\b")
_WORKSPACE = re.compile(r"(?:/home/runner/work|/__w)/([\w.-]+)/\1")
_FAILED = ("failure", "timed_out", "cancelled")


class StepHistory:
    """The steps as they ran. Each is taken once and in order, so that similar ones stay apart."""

    def __init__(self, job: CiJob) -> None:
        self._logged: list[LoggedStep] = []
        with suppress(ValueError):  # the log is empty or not text
            self._logged = actions_steps(job.log.encode(errors="replace"))
        self._listed = list(job.steps)
        self.has_log = bool(self._logged)
        self.failed_step = next((s.name for s in job.steps if s.conclusion in _FAILED), None)

    def steps(self) -> list[StepDefinition]:
        """The job as its log alone shows it."""
        return [
            StepDefinition(
                uses="" if logged.script else logged.title,
                run=replace_runner_paths(logged.script or ""),
                shell=logged.shell or "",
                inputs=_usable(logged.inputs),
                env=_usable(logged.env),
            )
            for logged in self._logged
            if not logged.title.startswith("./")  # a local action's own steps follow
        ]

    def take_logged(self, uses: str, run: str) -> LoggedStep | None:
        for index, logged in enumerate(self._logged):
            if logged.title == uses if uses else logged.script and _fits(run, logged.script):
                del self._logged[: index + 1]
                return logged
        return None

    def take_conclusion(self, name: str) -> str | None:
        """The conclusion of the next step of this name, with `failure` for every way of failing."""
        for index, listed in enumerate(self._listed):
            if _fits(name, listed.name):
                del self._listed[: index + 1]
                return "failure" if listed.conclusion in _FAILED else listed.conclusion
        return None


def replace_runner_paths(text: str) -> str:
    text = _RUNNER_TEMP.sub(deferred("RUNNER_TEMP"), text)
    return _WORKSPACE.sub(deferred("GITHUB_WORKSPACE"), text)


def _usable(values: Mapping[str, str]) -> dict[str, str]:
    return {
        key: replace_runner_paths(value)
        for key, value in values.items()
        if "***" not in value and not re.search("/hostedtoolcache/|/home/runner/(?!work/)", value)
    }


def _fits(template: str, text: str) -> bool:
    """Whether the text could be the template with its expressions filled in."""
    first, *others = ("".join(piece.split()) for piece in split(template)[::2])
    text = "".join(text.split())
    if not text.startswith(first):
        return False
    position = len(first)
    for piece in others:
        if (position := text.find(piece, position)) < 0:
            return False
        position += len(piece)
    return text.endswith(others[-1]) if others else text == first
