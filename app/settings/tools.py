"""What the investigator's tools may read."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Self, TypeVar

from pydantic import AfterValidator, BaseModel, Field, HttpUrl, SecretStr

from app.settings.loading import OneOrMany, Section

Value = TypeVar("Value")


def matching(pattern: str, expected: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value, re.ASCII):
            raise ValueError(f"{value} should be {expected}")
        return value

    return AfterValidator(check)


def expand_home(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise ValueError(f"{path} starts in the home of a user who does not exist") from None


Patterns = OneOrMany[str]
"""Names in which `*` stands for anything, for `covers`."""
_File = Annotated[Path, AfterValidator(expand_home), AfterValidator(Path.absolute)]
_Host = Annotated[
    str,
    AfterValidator(str.lower),
    matching(
        r"((\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:]+\])(:\d{1,5})?",
        "a host, such as api.example.com, *.example.com or 10.0.0.5:8080",
    ),
]
_Kind = Annotated[
    str, matching(r"[a-z0-9]+(\.[a-z0-9-]+){2,}", "a plural and its group: widgets.example.com")
]
_Repository = Annotated[
    str, matching(r"[\w.-]+/[\w.*-]+", "workspace/repository, or workspace/* for all")
]
_Uuid = Annotated[
    str,
    AfterValidator(str.lower),
    matching(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "a subscription's id"),
]


class Cluster(Section):
    """With neither key, kubectl's own default: the current context, or the pod's account."""

    context: str | None = None
    kubeconfig: _File | None = None


class Subscription(Section):
    id: _Uuid
    config_dir: _File | None = None
    """Where `az login` stored the identity to use."""


class AtlassianSite(Section):
    url: HttpUrl
    email: str | None = None
    """Whose API token it is. With none, the token is sent as a bearer token."""


class JiraSite(AtlassianSite):
    data_center: bool = False


class BitbucketSite(AtlassianSite):
    url: HttpUrl = HttpUrl("https://api.bitbucket.org/2.0")
    repositories: OneOrMany[_Repository] = Field(min_length=1)


class ToolSettings(Section):
    clusters: dict[str, Cluster] = {}
    kinds: OneOrMany[_Kind] = []
    """Custom resources that may be read besides the well-known ones."""
    subscriptions: dict[str, Subscription] = {}
    bitbucket: BitbucketSite | None = None
    jira: JiraSite | None = None
    confluence: AtlassianSite | None = None
    hosts: OneOrMany[_Host] = []
    """For health checks. These must have public addresses."""
    internal_hosts: OneOrMany[_Host] = []
    """For health checks. These may have private addresses."""


class ToolTokens(BaseModel):
    """The tools' part of `Variables`. The redactor hides the value of every `SecretStr`."""

    bitbucket_token: SecretStr | None = None
    jira_token: SecretStr | None = None
    confluence_token: SecretStr | None = None


class ToolGrant(Section):
    """The share of the configured tools that one channel has. Names may hold `*`."""

    clusters: Patterns = []
    subscriptions: Patterns = []
    bitbucket: Patterns = []
    hosts: Patterns = []
    services: Patterns = []
    repositories: Patterns = []
    """On GitHub."""
    jira: bool = False
    confluence: bool = False

    @classmethod
    def everything(cls) -> Self:
        fields = ToolGrant.model_fields.items()
        every = {name: True if field.annotation is bool else "*" for name, field in fields}
        return cls.model_validate(every | {"repositories": "*/*"})


def covers(patterns: Iterable[str], name: str) -> bool:
    """Whether any pattern matches. Only `*` is special, since an IPv6 host has brackets."""
    return any(
        fnmatchcase(name.lower(), re.sub(r"[\[?]", r"[\g<0>]", pattern.lower()))
        for pattern in patterns
    )


def granted(configured: Mapping[str, Value], patterns: list[str]) -> dict[str, Value]:
    """The entries whose names the patterns cover."""
    return {name: value for name, value in configured.items() if covers(patterns, name)}


def overlap(configured: list[str], patterns: list[str]) -> list[str]:
    """What both lists allow: of each two patterns where one covers the other, the narrower."""
    whole = [pattern for pattern in configured if covers(patterns, pattern)]
    parts = [pattern.lower() for pattern in patterns if covers(configured, pattern)]
    return list(dict.fromkeys(whole + parts))
