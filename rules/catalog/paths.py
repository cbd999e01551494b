"""Turns a path as a tool printed it into one inside the repository, where that can be told."""

import re

_CHECKOUT = (
    r"^(?:(?:(?:/|[A-Za-z]:)(?:.*?/)?(?:work|_work|__w)|[A-Za-z]:/a)/([^/]+)/\1"  # GitHub Actions
    r"|/github/workspace|/workspace"
    r"|/(?:home|Users)/travis/(?:build|gopath/src/[^/]+)/[^/]+/[^/]+"
    r"|/builds/[^/]+/[^/]+"  # GitLab
    r"|/(?:home/circleci|root)/project"
    r"|/opt/atlassian/pipelines/agent/build"
    r"|/(?:.*?/)?\.?jenkins[^/]*/(?:agent/|jobs/[^/]+/(?=workspace/))?workspace/[^/]+"
    r")/"
)


def repository_path(printed: str) -> str:
    path = re.sub(r"\\+", "/", re.sub(r"^file://(?:/(?=[A-Za-z]:))?", "", printed))
    return re.sub(_CHECKOUT, "", path).removeprefix("./")
