"""A repository: its branches, and the way to everything else in it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import quote

from tests.world.github.actions import WORKFLOW, WorkflowRun
from tests.world.github.checks import CheckRun, Status, queue_suite
from tests.world.github.deployments import Deployment
from tests.world.github.git import Files, Git
from tests.world.github.installations import Installation
from tests.world.github.issues import Comment, Issue, Label
from tests.world.github.pulls import PullRequest
from tests.world.github.site import (
    MAINTAINER,
    ApiError,
    Json,
    Site,
    identity,
    invalid,
    locked,
    now,
    signature_of,
)

LINKS = """archive assignees blobs branches collaborators comments commits compare contents
    contributors deployments downloads events forks git_commits git_refs git_tags hooks
    issue_comment issue_events issues keys labels languages merges milestones notifications pulls
    releases stargazers statuses subscribers subscription tags teams trees"""
COUNTS = """forks forks_count network_count open_issues open_issues_count size stargazers_count
    subscribers_count watchers watchers_count"""
SWITCHED_OFF = """archived disabled has_discussions has_downloads has_pages has_projects has_wiki
    is_template"""


@dataclass(eq=False, repr=False)
class Repository:
    site: Site
    full_name: str
    git: Git
    private: bool
    collaborators: dict[str, str]  # login: admin, maintain, write, triage or read
    default_branch: str
    installation: Installation | None = None
    parent: Repository | None = None
    has_issues: bool = True
    blocked_events: set[str] = field(default_factory=set)  # by an Actions policy
    automatic_suites: bool = False  # whether each push queues a check suite for the App
    branches: dict[str, str] = field(default_factory=dict)
    labels: dict[str, Label] = field(default_factory=dict)  # by name in lower case
    numbered: list[Issue] = field(default_factory=list)  # issues and pull requests
    runs: list[WorkflowRun] = field(default_factory=list)
    check_runs: list[CheckRun] = field(default_factory=list)  # Actions jobs among them
    check_suites: dict[tuple[str, str], int] = field(default_factory=dict)  # by app and commit
    queued_suites: set[int] = field(default_factory=set)  # until a check run is written to them
    statuses: list[Status] = field(default_factory=list)
    deployments: list[Deployment] = field(default_factory=list)
    gates: list = field(default_factory=list)

    def __post_init__(self) -> None:
        self.id, self.created_at = self.site.next_id(), now()
        self.owner, self.name = self.full_name.split("/")
        if not self.private:
            self.blocked_events.add("pull_request_target")
        self.url = f"{self.site.api_url}/repos/{self.full_name}"
        self.html_url = f"{self.site.url}/{self.full_name}"
        self.clone_url = f"{self.html_url}.git"
        self.git.run("symbolic-ref", "HEAD", f"refs/heads/{self.default_branch}")
        self.site.repositories[self.full_name.lower()] = self

    def __repr__(self) -> str:
        return f"<Repository {self.full_name}>"

    # Code

    @locked
    def commit(
        self,
        branch: str,
        files: Files,
        message: str = "Change some files",
        *,
        by: str = MAINTAINER,
        parent: str | None = None,
    ) -> str:
        """Pushes a commit. A new branch starts from the default one; `parent` forces the push."""
        tip = self.branches.get(branch) or self.branches.get(self.default_branch)
        base = self.resolve(parent) if parent else tip
        tree, person = self.git.write_files(base, files), signature_of(by)
        sha = self.git.write_commit(tree, [base] if base else [], message, person, person)
        self.push(branch, sha, by=by)
        return sha

    @locked
    def push(self, branch: str, sha: str, *, by: str = MAINTAINER) -> None:
        """Points the branch at the commit, by force if need be."""
        self.git.run("update-ref", f"refs/heads/{branch}", sha)
        self.branches[branch] = sha
        if self.automatic_suites and (self.site.app.slug, sha) not in self.check_suites:
            queue_suite(self, sha, "requested", by)
        for pull in self._open_pulls_using(branch):
            pull.follow_branches(by)

    @locked
    def delete_branch(self, branch: str, *, by: str = MAINTAINER) -> None:
        self.git.run("update-ref", "-d", f"refs/heads/{branch}")
        del self.branches[branch]
        for pull in self._open_pulls_using(branch):
            pull.close(by=by)
        self.emit("delete", None, by, ref=branch, ref_type="branch", pusher_type="user")

    @locked
    def fork(self, owner: str) -> Repository:
        """A fork on which the App is not installed."""
        git = Git(self.git.folder.with_name(f"{owner}+{self.name}"), objects_of=self.git)
        name = f"{owner}/{self.name}"
        fork = Repository(self.site, name, git, self.private, {}, self.default_branch, parent=self)
        for branch, sha in self.branches.items():
            fork.push(branch, sha)
        return fork

    def resolve(self, ref: str | None = None) -> str:
        ref = ref or self.default_branch
        if sha := self.branches.get(ref) or self.git.find(ref):
            return sha
        raise ApiError(422, f"No commit found for SHA: {ref}")

    def read(self, path: str, ref: str | None = None) -> str:
        return self.read_bytes(path, ref).decode()

    def read_bytes(self, path: str, ref: str | None = None) -> bytes:
        return self.git.read_blob(self.git.read_tree(self.resolve(ref))[path].sha)

    def modes(self, ref: str | None = None) -> dict[str, str]:
        """Every file's path, with its mode, such as 100755."""
        entries = self.git.read_tree(self.resolve(ref))
        return {path: entry.mode for path, entry in entries.items() if entry.type != "tree"}

    def diff(self, base: str, head: str) -> str:
        return self.git.run("diff", f"{base}...{head}", "--").decode(errors="replace")

    # Conversations

    @property
    def issues(self) -> list[Issue]:
        return [issue for issue in self.numbered if not isinstance(issue, PullRequest)]

    @property
    def pulls(self) -> list[PullRequest]:
        return [issue for issue in self.numbered if isinstance(issue, PullRequest)]

    @property
    def comments(self) -> list[Comment]:
        return [comment for issue in self.numbered for comment in issue.comments]

    @locked
    def open_issue(
        self,
        title: str,
        body: str | None = None,
        *,
        by: str = MAINTAINER,
        labels: Iterable[str] = (),
    ) -> Issue:
        if not self.has_issues:
            raise ApiError(410, "Issues has been disabled in this repository.")
        issue = Issue(self, title, body, by)
        issue.add_labels(labels)
        issue.publish()
        return issue

    @locked
    def open_pull(
        self,
        head: str,
        title: str = "Change some files",
        body: str | None = None,
        *,
        base: str | None = None,
        by: str = MAINTAINER,
        draft: bool = False,
    ) -> PullRequest:
        """`head` is a branch, or `owner:branch` for one in a fork."""
        owner, _, branch = head.rpartition(":")
        source = self.site.repositories.get(f"{owner or self.owner}/{self.name}".lower())
        base = base or self.default_branch
        for name, known in (
            ("base", base in self.branches),
            ("head", source and branch in source.branches),
        ):
            if not known:
                raise invalid("PullRequest", f"{name} is invalid", "invalid", field=name)
        for pull in source._open_pulls_using(branch):
            if (pull.repo, pull.head_repo, pull.head, pull.base) == (self, source, branch, base):
                message = f"A pull request already exists for {source.owner}:{branch}."
                raise invalid("PullRequest", message)
        if not self.git.commits_between(self.branches[base], source.branches[branch]):
            raise invalid("PullRequest", f"No commits between {base} and {branch}")
        pull = PullRequest(self, title, body, by, source, branch, base, draft)
        pull.publish()
        return pull

    @locked
    def label(self, name: str) -> Label:
        """The label of this name, created if it is new."""
        if name.lower() not in self.labels:
            self.labels[name.lower()] = Label(self, name, self.site.next_id())
        return self.labels[name.lower()]

    def role_of(self, login: str) -> str:
        stranger = "none" if self.private else "read"
        return "admin" if login == self.owner else self.collaborators.get(login, stranger)

    def association_of(self, login: str) -> str:
        if login == self.owner:
            return "OWNER"
        return "COLLABORATOR" if login in self.collaborators else "NONE"

    # CI

    @locked
    def start_run(
        self,
        branch: str | None = None,
        *,
        workflow: str = WORKFLOW,
        event: str = "push",
        by: str = MAINTAINER,
    ) -> WorkflowRun:
        branch = branch or self.default_branch
        return WorkflowRun(self, workflow, event, branch, self.branches[branch], by)

    @locked
    def report_check(
        self, ref: str, name: str, conclusion: str, *, app: str = "other-ci", **fields: object
    ) -> CheckRun:
        """Another CI's check run. `fields` are the API's, such as `output` and `details_url`."""
        check = CheckRun(self, app, name, self.resolve(ref))
        check.update({"conclusion": conclusion, **fields})
        return check

    @locked
    def report_status(
        self,
        ref: str,
        context: str,
        state: str,
        description: str | None = None,
        target_url: str | None = None,
    ) -> Status:
        status = Status(self, self.resolve(ref), context, state, description, target_url)
        status.publish()
        return status

    @locked
    def deploy(
        self, environment: str = "production", ref: str | None = None, *, by: str = MAINTAINER
    ) -> Deployment:
        self.deployments.append(Deployment(self, environment, ref or self.default_branch, by))
        return self.deployments[-1]

    @property
    def app_checks(self) -> list[CheckRun]:
        return [check for check in self.check_runs if check.app == self.site.app.slug]

    def branch_at(self, sha: str) -> str | None:
        return next((branch for branch, tip in self.branches.items() if tip == sha), None)

    def pulls_matching(self, sha: str, branch: str | None) -> list[Json]:
        """The `pull_requests` of checks and runs, which never lists one from a fork."""
        return [
            pull.minimal_json()
            for pull in self.pulls
            if pull.state == "open"
            and pull.head_repo is self
            and (pull.head_sha == sha or pull.head == branch)
        ]

    # Payloads

    def emit(self, event: str, action: str | None, by: str, /, **payload: object) -> None:
        installation = self.installation
        if not installation or installation.suspended_at or self not in installation.repositories:
            return
        common = {
            "repository": self.json(),
            "sender": self.site.user(by),
            "installation": identity("I", installation.id),
        }
        self.site.webhooks.send(event, ({"action": action} if action else {}) | payload | common)

    def json(self) -> Json:
        return {
            **identity("R", self.id),
            **{f"{link}_url": f"{self.url}/{link}" for link in LINKS.split()},
            **dict.fromkeys(COUNTS.split(), 0),
            **dict.fromkeys(SWITCHED_OFF.split(), False),
            **dict.fromkeys(("description", "homepage", "language", "license", "mirror_url")),
            **dict.fromkeys(("created_at", "updated_at", "pushed_at"), self.created_at),
            **dict.fromkeys(("clone_url", "git_url", "ssh_url", "svn_url"), self.clone_url),
            "name": self.name,
            "full_name": self.full_name,
            "owner": self.site.user(self.owner) | ({} if self.parent else {"type": "Organization"}),
            "private": self.private,
            "visibility": "private" if self.private else "public",
            "fork": self.parent is not None,
            "url": self.url,
            "html_url": self.html_url,
            "default_branch": self.default_branch,
            "has_issues": self.has_issues,
            "topics": [],
        }

    def blob_url(self, sha: str, path: str) -> str:
        return f"{self.html_url}/blob/{sha}/{quote(path)}"

    def _open_pulls_using(self, branch: str) -> list[PullRequest]:
        return [
            pull
            for repo in self.site.repositories.values()
            for pull in repo.pulls
            if pull.state == "open"
            and (self, branch) in ((pull.head_repo, pull.head), (pull.repo, pull.base))
        ]
