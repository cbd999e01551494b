"""The services that Autofix looks after: whose code each is, and where it runs."""

import re
from difflib import get_close_matches
from pathlib import PurePosixPath
from typing import Annotated, Self

from pydantic import AfterValidator, Field, HttpUrl, model_validator

from app.errors import RefusedError
from app.settings.limits import RunLimits
from app.settings.loading import OneOrMany, Section
from app.settings.slack import SlackId
from app.settings.tools import matching

REPOSITORY_NAME = r"\w[\w-]*/(?!\.+$)[\w.-]+"


def _inside(path: str) -> str:
    if path.startswith("/") or ".." in path.split("/"):
        raise ValueError(f"{path} should be a path inside the repository")
    return str(PurePosixPath(path))


Name = Annotated[str, matching(r"\w[\w.-]{0,252}", "a name of letters, digits, dots and dashes")]
_Path = Annotated[str, AfterValidator(_inside)]
_Host = Annotated[str, matching(r"[\w.-]+(:\d{1,5})?", "a host, such as ci.example.com:8443")]
_Workload = Annotated[
    str,
    matching(
        r"(deployment|statefulset|daemonset|job|pod)/[a-z0-9][a-z0-9.-]*",
        "a deployment, statefulset, daemonset, job or pod, such as deployment/api",
    ),
]


class Kubernetes(Section):
    workload: _Workload
    namespace: Name = "default"
    cluster: str | None = None
    """Its name under `tools.clusters`. With none, kubectl's own default."""


class Launch(Section):
    """How the service is built and started in the sandbox. Paths start at its folder."""

    dockerfile: _Path = "Dockerfile"
    command: str | None = None
    """Starts it with no image."""
    port: int | None = Field(None, ge=1, le=65535)
    """Where it listens there. By default the port that its Dockerfile exposes, or its health's."""
    variables: dict[str, str] = {}
    """No secrets: the repository's code and the model can read them."""
    seconds: int = Field(30, ge=1, le=3600)
    """How long it may take to answer."""


class Service(Section):
    repository: Annotated[str, matching(REPOSITORY_NAME, "owner/name")]
    folder: _Path = "."
    environment: str = "production"
    owner: SlackId | None = None
    """The Slack user or group, by its ID, who is responsible for it."""

    kubernetes: Kubernetes | None = None
    podman: Name | None = None
    docker: Name | None = None
    """Each of these two is a container's name."""
    health: HttpUrl | None = None
    log_hosts: OneOrMany[_Host] = []
    """Where a deployment's `log_url` may be fetched from."""
    watch_seconds: float = Field(30, ge=1, le=24 * 3600)
    launch: Launch = Launch()

    model: str | None = None
    limits: RunLimits = RunLimits()
    automatic: bool = False
    """Whether its recurring errors are fixed without anybody asking."""
    open_pull_requests: bool = False
    """Whether a fix made from its logs opens a pull request without waiting for `apply`."""

    @model_validator(mode="after")
    def _has_one_runtime(self) -> Self:
        if sum(map(bool, (self.kubernetes, self.podman, self.docker))) > 1:
            raise ValueError("give only one of `kubernetes`, `podman` and `docker`")
        return self

    @property
    def has_workload(self) -> bool:
        return bool(self.kubernetes or self.podman or self.docker)


def services_of(services: dict[str, Service], repository: str) -> dict[str, Service]:
    """A repository's services. With none in the settings, it is one, under its own name."""
    repository = repository.lower()
    own = {name: each for name, each in services.items() if each.repository.lower() == repository}
    return own or {repository: Service(repository=repository)}


class UnknownServiceError(RefusedError):
    """The settings have no service of this name."""


def require_service(services: dict[str, Service], name: str) -> Service:
    is_repository = re.fullmatch(REPOSITORY_NAME, name, re.ASCII)
    known = services_of(services, name) if is_repository else services
    if name not in known:
        nearest = list(known) if is_repository else get_close_matches(name, known, n=1)
        guess = f" Did you mean {' or '.join(nearest)}?" if nearest else ""
        raise UnknownServiceError(f"There is no service named {name}.{guess}")
    return known[name]
