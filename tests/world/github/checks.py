"""Check runs, their suites, and commit statuses."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tests.world.github.commits import commit_json, head_commit_json
from tests.world.github.git import NO_COMMIT
from tests.world.github.site import ACTIONS, MAINTAINER, Json, check_length, identity, locked, now

if TYPE_CHECKING:
    from tests.world.github.repository import Repository

WORST_FIRST = (
    "action_required",
    "failure",
    "timed_out",
    "cancelled",
    "success",
    "neutral",
    "skipped",
)
PLAIN_FIELDS = ("name", "details_url", "external_id", "status", "started_at", "actions")
MAX_DESCRIPTION = 140


class CheckRun:
    def __init__(self, repo: Repository, app: str, name: str, sha: str) -> None:
        self.repo, self.site, self.app = repo, repo.site, app
        self.id, self.name, self.sha = self.site.next_id(), name, sha
        self.suite_id = repo.check_suites.setdefault((app, sha), self.site.next_id())
        self.branch = repo.branch_at(sha)
        self.status, self.conclusion = "queued", None
        self.started_at, self.completed_at = now(), None
        self.output: Json = dict.fromkeys(("title", "summary", "text"))
        self.annotations: list[Json] = []
        self.actions: list[Json] = []
        self.url = f"{repo.url}/check-runs/{self.id}"
        self.html_url = f"{repo.html_url}/runs/{self.id}"
        self.details_url, self.external_id = self.site.url, ""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}: {self.conclusion or self.status}>"

    @property
    def buttons(self) -> list[str]:
        return [action["label"] for action in self.actions] if self.conclusion else []

    @locked
    def update(self, fields: Json) -> None:
        """Takes the API's fields. The first update publishes the check."""
        vars(self).update({name: fields[name] for name in PLAIN_FIELDS if name in fields})
        output = dict(fields.get("output", {}))
        self.annotations += output.pop("annotations", [])
        self.output |= output
        if "conclusion" in fields:
            self.status, self.conclusion = "completed", fields["conclusion"]
            self.completed_at = fields.get("completed_at", now())
        elif self.status != "completed":
            self.conclusion = self.completed_at = None
        self.repo.queued_suites.discard(self.suite_id)
        if self not in self.repo.check_runs:
            self.repo.check_runs.append(self)
            self._emit("created")
        if "conclusion" in fields:
            self._emit("completed")
            self._after_completion()

    @locked
    def press(self, label: str, *, by: str = MAINTAINER) -> None:
        if label not in self.buttons:
            raise LookupError(f"No button {label!r} among {self.buttons}.")
        identifier = self.actions[self.buttons.index(label)]["identifier"]
        self._emit("requested_action", by, requested_action={"identifier": identifier})

    @locked
    def rerequest(self, *, by: str = MAINTAINER) -> None:
        """Presses GitHub's own "Re-run", which puts the check's suite back in the queue."""
        self.repo.queued_suites.add(self.suite_id)
        self._emit("rerequested", by)

    def json(self) -> Json:
        annotations = {
            "annotations_count": len(self.annotations),
            "annotations_url": f"{self.url}/annotations",
        }
        return {
            **self._progress_json(),
            "details_url": self.details_url,
            "external_id": self.external_id,
            "output": self.output | annotations,
            "check_suite": {"id": self.suite_id},
            "app": self.site.app_json(self.app),
            "pull_requests": self._pulls_json(),
        }

    def annotations_json(self) -> list[Json]:
        absent = dict.fromkeys(("start_column", "end_column", "title", "raw_details"))
        return [
            absent | note | {"blob_href": self.repo.blob_url(self.sha, note["path"])}
            for note in self.annotations
        ]

    def _progress_json(self) -> Json:
        return {
            **identity("CR", self.id),
            "name": self.name,
            "head_sha": self.sha,
            "url": self.url,
            "html_url": self.html_url,
            "status": self.status,
            "conclusion": self.conclusion,
            "started_at": self.started_at,
            "completed_at": self.completed_at,
        }

    def _pulls_json(self) -> list[Json]:
        return self.repo.pulls_matching(self.sha, self.branch)

    def _after_completion(self) -> None:
        if conclusion := self._suite_conclusion():
            emit_suite_completed(self.repo, self._suite_json(conclusion))

    def _suite_conclusion(self) -> str | None:
        checks = self.repo.check_runs
        latest = {
            check.name: check.conclusion for check in checks if check.suite_id == self.suite_id
        }
        return min(latest.values(), key=WORST_FIRST.index) if all(latest.values()) else None

    def _suite_json(self, conclusion: str | None) -> Json:
        return suite_json(self.repo, self.suite_id, self.app, self.sha, self.branch, conclusion)

    def _emit(self, action: str, by: str | None = None, **more: object) -> None:
        suite = self._suite_json(None if self.app == ACTIONS else self._suite_conclusion())
        check = self.json() | {"check_suite": suite}
        self.repo.emit("check_run", action, by or f"{self.app}[bot]", check_run=check, **more)


def suite_json(
    repo: Repository, number: int, app: str, sha: str, branch: str | None, conclusion: str | None
) -> Json:
    return {
        **identity("CS", number),
        "url": f"{repo.url}/check-suites/{number}",
        "app": repo.site.app_json(app),
        "head_sha": sha,
        "head_branch": branch,
        "before": next(iter(repo.git.read_commit(sha).parents), NO_COMMIT),
        "after": sha,
        "status": "completed" if conclusion else "in_progress",
        "conclusion": conclusion,
        "pull_requests": repo.pulls_matching(sha, branch),
        "created_at": now(),
        "updated_at": now(),
    }


def app_suite_json(repo: Repository, sha: str) -> Json:
    """The App's own suite, whose check runs are all neutral."""
    app = repo.site.app.slug
    number = repo.check_suites[app, sha]
    ending = {"status": "queued", "conclusion": None} if number in repo.queued_suites else {}
    suite = suite_json(repo, number, app, sha, repo.branch_at(sha), "neutral") | ending
    return _with_details(repo, suite)


def queue_suite(repo: Repository, sha: str, action: str, by: str = MAINTAINER) -> None:
    """`requested` by a push, or `rerequested` by "Re-run all checks"."""
    number = repo.check_suites.setdefault((repo.site.app.slug, sha), repo.site.next_id())
    repo.queued_suites.add(number)
    repo.emit("check_suite", action, by, check_suite=app_suite_json(repo, sha))


def emit_suite_completed(repo: Repository, suite: Json) -> None:
    repo.emit("check_suite", "completed", MAINTAINER, check_suite=_with_details(repo, suite))


def _with_details(repo: Repository, suite: Json) -> Json:
    return suite | {
        "latest_check_runs_count": len(
            {c.name for c in repo.check_runs if c.suite_id == suite["id"]}
        ),
        "check_runs_url": f"{suite['url']}/check-runs",
        "head_commit": head_commit_json(repo, suite["head_sha"]),
    }


@dataclass(eq=False)
class Status:
    repo: Repository
    sha: str
    context: str
    state: str
    description: str | None
    target_url: str | None
    created_at: str = field(default_factory=now)
    creator: str = "other-ci[bot]"

    def __post_init__(self) -> None:
        check_length("Status", "description", self.description, MAX_DESCRIPTION)
        self.id = self.repo.site.next_id()

    def publish(self) -> None:
        repo, commit = self.repo, commit_json(self.repo, self.sha)
        repo.statuses.append(self)
        branches = [
            {
                "name": name,
                "commit": {"sha": tip, "url": f"{repo.url}/commits/{tip}"},
                "protected": False,
            }
            for name, tip in repo.branches.items()
            if repo.git.merge_base(self.sha, tip) == self.sha
        ]
        payload = {k: v for k, v in self.json().items() if k not in ("url", "node_id", "creator")}
        payload |= {"sha": self.sha, "name": repo.full_name, "commit": commit}
        repo.emit("status", None, self.creator, **payload, branches=branches[:10])

    def json(self) -> Json:
        return {
            **identity("SC", self.id),
            "url": f"{self.repo.url}/statuses/{self.sha}",
            "context": self.context,
            "state": self.state,
            "description": self.description,
            "target_url": self.target_url,
            "avatar_url": None,
            "creator": self.repo.site.user(self.creator),
            "created_at": self.created_at,
            "updated_at": self.created_at,
        }
