"""Where untrusted code runs, and what it may use."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, HttpUrl, model_validator

from app.settings.loading import OneOrMany, Section

_NAME = r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*"


def _host(text: str) -> str:
    found = re.fullmatch(rf"\*\.[a-z0-9-]+\.{_NAME}|{_NAME}(:(?P<port>\d+))?", text.strip().lower())
    if not found or not 0 < int(found["port"] or 1) < 65536:
        raise ValueError("write a host as example.com, example.com:8443 or *.example.com")
    return found[0]


class PrivateRegistry(Section):
    """One that the worker's own package managers are not configured for."""

    kind: Literal["npm", "python"]
    url: HttpUrl
    scope: str = Field("", pattern=r"^(@[\w.-]+)?$")
    """For npm: the packages that come from here, such as `@acme`. With none, all of them."""
    token_variable: str | None = None
    """The environment variable that holds the token or password."""
    username: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.url.username or self.url.password:
            raise ValueError("keep the password out of the url: use token_variable")
        if self.scope and self.kind != "npm":
            raise ValueError("only an npm registry has a scope")
        return self


class SandboxSettings(Section):
    backend: Literal["bubblewrap", "podman", "docker"] = "bubblewrap"
    image: str | None = None
    """For podman and Docker: the image of every workspace, whatever a job's toolchain is."""
    engine_options: list[str] = []
    """For podman and Docker: options before the subcommand, such as `--runtime=runc`."""
    allowed_hosts: OneOrMany[Annotated[str, AfterValidator(_host)]] = []
    """Hosts that set-up may reach besides the worker's own registries."""
    registries: list[PrivateRegistry] = []
    memory_mb: int = Field(4096, ge=32)
    processes: int = Field(2048, ge=16)
    disk_mb: int = Field(10_240, ge=1)
    output_mb: int = Field(64, ge=1)


class EnvironmentSettings(Section):
    cache_gb: float = Field(20, ge=0)
    """For environments and downloaded toolchains together. 0 keeps nothing."""
    cache_hours: float = Field(24, gt=0)
    """When an environment is built anew, since dependencies that are not pinned move on."""
    toolchains: Path | None = None
    """A folder with installations such as `node/22.11.0/bin/node`, which are tried first."""
    conda_forge: bool = True
    """Whether micromamba, where it is installed, may fetch a version that the worker lacks."""
