"""What is known of a service, whatever it runs on."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto

from rules.evidence import Cause, Failure, Finding

RESTARTS_WORTH_A_LOOK = 3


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
    """Of several workloads, the greatest speaks for all."""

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
    """How the workloads stand."""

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
_WORDS = (
    (Stage.HEALTH, r"health|readiness|liveness|smoke|not (?:become )?ready"),
    (Stage.FETCH, r"\bclon(?:e|ing)\b|check ?out|\bfetch|imagepull|\bpull(?:ing)? (?:the )?image"),
    (Stage.QUEUE, r"\bqueue|\bno (?:\w+ )?(?:runner|builder|agent)s?\b|unschedulable|capacity"),
    (Stage.BUILD, r"\bbuild|dockerfile|containerfile|\bcompil|failed to solve"),
    (Stage.START, r"\bstart|crash|\bboot|container (?:has )?exited|oomkilled"),
    (Stage.RELEASE, r"releas|roll ?out|upgrade|promot|migrat|traffic|\bsync|\bapply"),
)
_OF_A_BUILD = (Cause.COMPILE, Cause.TYPES, Cause.DEPENDENCY)


def stage_of(descriptions: Iterable[str], failure: Failure) -> Stage | None:
    """`descriptions` come in the order of their worth: a status's own words, a step's name."""
    for text in (*descriptions, failure.summary):
        for stage, words in _WORDS:
            if re.search(words, text, re.IGNORECASE):
                return stage
    return Stage.BUILD if failure.cause in _OF_A_BUILD else None
