"""GitHub's objects, cut down to the fields that Autofix reads."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from app.domain.recipe import CiStep

ACTIONS_APP = "github-actions"
FAILED = frozenset({"failure", "timed_out", "startup_failure", "error"})
PASSED = "success"
ENDED = FAILED | {PASSED}
"""A cancelled or skipped check neither opens nor closes anything."""

Text = Annotated[str, BeforeValidator(lambda value: value or "")]
"""GitHub sends null and the empty string for the same thing."""


class User(BaseModel):
    id: int
    login: str
    type: str = "User"


class App(BaseModel):
    id: int
    slug: str = ""


class PermissionGrant(BaseModel):
    permissions: dict[str, str] = {}


class Installation(PermissionGrant):
    id: int
    suspended_at: datetime | None = None


class Token(PermissionGrant):
    token: str
    expires_at: datetime
    repositories: list[dict[str, object]] = []


class Delivery(BaseModel):
    id: int
    guid: str
    delivered_at: datetime
    status_code: int
    event: str
    action: str | None


class RepositoryRef(BaseModel):
    id: int
    owner: User


class Job(BaseModel):
    id: int
    run_id: int
    run_attempt: int = 1
    name: str
    conclusion: Text = ""
    html_url: Text = ""
    check_run_url: str
    steps: list[CiStep] = []
    labels: list[str] = []
    started_at: datetime | None = None
    completed_at: datetime | None = None

    @property
    def check_id(self) -> int:
        return int(self.check_run_url.rpartition("/")[2])

    @property
    def failed_step(self) -> str:
        return next((step.name for step in self.steps if step.conclusion in FAILED), "")

    @property
    def seconds(self) -> float:
        if self.started_at and self.completed_at:
            return (self.completed_at - self.started_at).total_seconds()
        return 0

    def ended_within(self, period: timedelta) -> bool:
        """Also where it has not ended yet."""
        return self.completed_at is None or datetime.now(UTC) - self.completed_at < period

    def follows_cancelled(self, other: "Job") -> bool:
        ended = other.completed_at if other.conclusion == "cancelled" else None
        return bool(ended and self.started_at and ended <= self.started_at)


def may_stand_for(unstarted: str, name: str) -> bool:
    """A matrix or a called workflow that never began is listed once, its name not filled in."""
    return name.startswith(re.split(r"\$\{\{|matrix\.|\(", unstarted)[0].rstrip())


class CommitText(BaseModel):
    message: str


class ChangedFile(BaseModel):
    filename: str
    previous_filename: Text = ""
    patch: Text = ""


class Commit(BaseModel):
    sha: str
    commit: CommitText

    @property
    def subject(self) -> str:
        return self.commit.message.partition("\n")[0][:100]


class Changes(BaseModel):
    commits: list[Commit]
    files: list[ChangedFile] = []

    @property
    def diff(self) -> str:
        """The files as one diff. GitHub omits the patch of a binary, huge or renamed file."""
        return "".join(
            f"diff --git a/{file.previous_filename or file.filename} b/{file.filename}\n"
            f"+++ b/{file.filename}\n{file.patch or '@@ no patch @@'}\n"
            for file in self.files
        )


class WorkflowRun(BaseModel):
    id: int
    run_attempt: int = 1
    name: Text = ""
    display_title: Text = ""
    path: str
    event: str
    status: Text = ""
    conclusion: Text = ""
    head_sha: str
    head_branch: Text = ""
    head_repository: RepositoryRef | None = None
    actor: User | None = None
    check_suite_id: int | None = None
    created_at: datetime
    updated_at: datetime
    head_commit: CommitText | None = None
    html_url: str

    @property
    def file(self) -> str:
        return self.path.partition("@")[0]

    @property
    def workflow(self) -> str:
        return self.file.rpartition("/")[2]

    @property
    def has_ended(self) -> bool:
        return self.status == "completed"

    @property
    def is_of_default_workflow(self) -> bool:
        """It is about a pull request, but runs the default branch's workflow."""
        return self.event == "pull_request_target"


class WorkflowRuns(BaseModel):
    workflow_runs: list[WorkflowRun]


class CheckOutput(BaseModel):
    title: Text = ""
    summary: Text = ""
    text: Text = ""
    annotations_count: int = 0


class CheckSuite(BaseModel):
    id: int


class SuiteState(CheckSuite):
    head_sha: str
    status: Text = ""


class CheckRun(BaseModel):
    id: int
    name: str
    head_sha: str
    external_id: Text = ""
    conclusion: Text = ""
    completed_at: datetime | None = None
    html_url: Text = ""
    details_url: Text = ""
    output: CheckOutput = CheckOutput()
    app: App | None = None
    check_suite: CheckSuite | None = None

    @property
    def key(self) -> str:
        """The same for every run of this check."""
        return f"check:{self.app.slug if self.app else ''}:{self.name}"


class Annotation(BaseModel):
    path: str
    start_line: int
    annotation_level: Text = ""
    message: Text = ""


class CommitStatus(BaseModel):
    id: int
    context: str
    state: str
    description: Text = ""
    target_url: Text = ""


class Deployment(BaseModel):
    id: int
    sha: str
    ref: str
    environment: str
    created_at: datetime
    transient_environment: bool = False
    production_environment: bool = False
    task: Text = ""

    @property
    def is_preview(self) -> bool:
        """Not every host marks its previews as transient."""
        return self.transient_environment or "preview" in self.environment.lower()


class DeploymentStatus(BaseModel):
    id: int
    state: str
    description: Text = ""
    log_url: Text = ""
    target_url: Text = ""
    created_at: datetime


class Branch(BaseModel):
    ref: str
    sha: str
    repo: RepositoryRef | None = None


class PullRequest(BaseModel):
    number: int
    state: str
    html_url: str
    user: User | None = None
    head: Branch
    base: Branch
    body: Text = ""
    updated_at: datetime
    merged_at: datetime | None = None
    merged_by: User | None = None
    """Lists leave it out."""
    merge_commit_sha: str | None = None

    @property
    def is_open(self) -> bool:
        return self.state == "open"

    @property
    def from_fork(self) -> bool:
        return not (self.head.repo and self.base.repo and self.head.repo.id == self.base.repo.id)

    @property
    def dependency_bot(self) -> str | None:
        if self.user is None or self.user.type != "Bot":
            return None
        return next((bot for bot in ("dependabot", "renovate") if bot in self.user.login), None)


class Written(BaseModel):
    """A comment or an issue."""

    body: Text = ""
    html_url: str
    user: User | None = None


class Comment(Written):
    id: int
    created_at: datetime
    updated_at: datetime


class Issue(Written):
    number: int
    title: str
    state: str
    state_reason: Text = ""
    closed_at: datetime | None = None
    closed_by: User | None = None
    pull_request: object = None


class Permission(BaseModel):
    permission: str


class CommitComparison(BaseModel):
    status: str


class GitObject(BaseModel):
    sha: str


class FolderEntry(GitObject):
    path: str
    name: str
    type: str


class GitCommit(GitObject):
    tree: GitObject


class GitRef(BaseModel):
    object: GitObject
