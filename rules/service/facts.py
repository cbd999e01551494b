"""What is known of a service, whatever it runs on."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto

from rules.evidence import Cause, Failure, Finding


class UnreadableState(ValueError):  # noqa: N818 (as UnreadableLog)
    """This is not what kubectl, podman or Docker prints."""


class Stage(StrEnum):
    QUEUE = "queue"
    FETCH = "fetch"
    BUILD = "build"
    START = "start"
    HEALTH = "health"
    RELEASE = "release"

    @property
    def words(self) -> str:
        return "health check" if self is Stage.HEALTH else self.value

    @property
    def has_run(self) -> bool:
        """Whether the new version can have been started by then."""
        return self in (Stage.START, Stage.HEALTH, Stage.RELEASE)


class Availability(IntEnum):
    """Whether a workload is serving. That of several workloads is the greatest of theirs."""

    UNKNOWN = auto()
    STOPPED = auto()
    ASLEEP = auto()
    SERVING = auto()
    STARTING = auto()
    DOWN = auto()


@dataclass(frozen=True, slots=True)
class Instance:
    """A container that has a log."""

    name: str
    container: str = ""
    """Within a pod."""
    restarts: int = 0
    is_unhealthy: bool = False


@dataclass(frozen=True, slots=True)
class WorkloadStatus:
    availability: Availability = Availability.UNKNOWN
    findings: tuple[Finding, ...] = ()
    instances: tuple[Instance, ...] = ()
    logs_command: str | None = None
    revision: str | None = None
    """The commit that is running, where the workload's labels say so."""


@dataclass(frozen=True, slots=True)
class Probe:
    """One request to the health address."""

    url: str
    problem: str | None


@dataclass(frozen=True, slots=True)
class Rollout:
    """How a deployment ended."""

    commit: str
    passed: bool
    stage: Stage | None = None
    reason: str = ""
    still_serving: bool | None = None
    """Whether an earlier deployment was serving when this one failed."""


# The first that matches decides: "the health check failed after the build" is no build failure.
_STAGE_WORDS = (
    (Stage.HEALTH, r"health|readiness|liveness|smoke|not (?:become )?ready"),
    (Stage.FETCH, r"\bclon(?:e|ing)\b|check ?out|\bfetch|imagepull|\bpull(?:ing)? (?:the )?image"),
    (Stage.QUEUE, r"\bqueue|\bno (?:\w+ )?(?:runner|builder|agent)s?\b|unschedulable|capacity"),
    (Stage.BUILD, r"\bbuild|dockerfile|containerfile|\bcompil|failed to solve"),
    (Stage.START, r"\bstart|crash|\bboot|container (?:has )?exited|oomkilled"),
    (Stage.RELEASE, r"releas|roll ?out|upgrade|promot|migrat|traffic|\bsync|\bapply"),
)
_BUILD_CAUSES = (Cause.COMPILE, Cause.TYPES, Cause.DEPENDENCY)


def stage_of(descriptions: Iterable[str], failure: Failure) -> Stage | None:
    """Guesses the stage that failed, from a status's or a step's words. The best come first."""
    for text in (*descriptions, failure.summary):
        for stage, words in _STAGE_WORDS:
            if re.search(words, text, re.IGNORECASE):
                return stage
    return Stage.BUILD if failure.cause in _BUILD_CAUSES else None
