"""Where things are in Redis. All that is a repository's lies under one prefix."""

from datetime import timedelta

PREFIX = "autofix:"
REPOSITORIES = f"{PREFIX}repositories"
BEING_FORGOTTEN = f"{PREFIX}being-forgotten"
UNFINISHED_RUNS = f"{PREFIX}unfinished-runs"
CHANGED_INCIDENTS = f"{PREFIX}changed-incidents"
CATCH_UP = f"{PREFIX}catch-up:"
KEPT_FOR = timedelta(days=180)
"""From a record's last change."""


def repository_prefix(repository: int) -> str:
    return f"{PREFIX}{repository}:"
