"""Pull requests, with their merge commits and reviews."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tests.world.github.actions import WORKFLOW, WorkflowRun
from tests.world.github.commits import files_json
from tests.world.github.issues import Comment, Issue
from tests.world.github.site import MAINTAINER, WEB_FLOW, Json, identity, locked, now, signature_of

if TYPE_CHECKING:
    from tests.world.github.repository import Repository


class ReviewComment(Comment):
    event = "pull_request_review_comment"

    def __init__(self, pull: PullRequest, body: str, author: str, path: str, line: int) -> None:
        super().__init__(pull, body, author)
        self.path, self.line = path, line
        self.commit, self.review_id = pull.head_sha, self.site.next_id()
        self.url = f"{self.repo.url}/pulls/comments/{self.id}"
        self.html_url = f"{pull.html_url}#discussion_r{self.id}"

    def subject(self) -> Json:
        return {"pull_request": self.issue.simple_json()}

    def json(self) -> Json:
        shared = super().json()
        del shared["issue_url"], shared["performed_via_github_app"]
        return {
            **shared,
            **dict.fromkeys(("line", "original_line", "position", "original_position"), self.line),
            **dict.fromkeys(("start_line", "original_start_line", "start_side")),
            **dict.fromkeys(("commit_id", "original_commit_id"), self.commit),
            "pull_request_review_id": self.review_id,
            "pull_request_url": self.issue.url,
            "path": self.path,
            "side": "RIGHT",
            "diff_hunk": f"@@ -{self.line} +{self.line} @@",
            "_links": _links(self=self.url, html=self.html_url, pull_request=self.issue.url),
        }


class PullRequest(Issue):
    def __init__(
        self,
        repo: Repository,
        title: str,
        body: str | None,
        author: str,
        head_repo: Repository,
        head: str,
        base: str,
        draft: bool,
    ) -> None:
        super().__init__(repo, title, body, author)
        self.head_repo, self.head, self.base, self.draft = head_repo, head, base, draft
        self.url = f"{repo.url}/pulls/{self.number}"
        self.html_url = f"{repo.html_url}/pull/{self.number}"
        self.merged, self.queued_sha = False, None
        self.review_comments: list[ReviewComment] = []
        self._update_refs()

    @locked
    def review(self, body: str | None, state: str = "commented", *, by: str = MAINTAINER) -> None:
        number = self.site.next_id()
        html_url = f"{self.html_url}#pullrequestreview-{number}"
        review = {
            **identity("PRR", number),
            "user": self.site.user(by),
            "author_association": self.repo.association_of(by),
            "body": body,
            "state": state,
            "commit_id": self.head_sha,
            "submitted_at": now(),
            "html_url": html_url,
            "pull_request_url": self.url,
            "_links": _links(html=html_url, pull_request=self.url),
        }
        payload = {"review": review, "pull_request": self.simple_json()}
        self.repo.emit("pull_request_review", "submitted", by, **payload)

    @locked
    def review_comment(
        self,
        body: str,
        path: str,
        line: int = 1,
        *,
        by: str = MAINTAINER,
    ) -> ReviewComment:
        comment = ReviewComment(self, body, by, path, line)
        self.review_comments.append(comment)
        comment.emit("created", by)
        return comment

    @locked
    def merge(self, *, by: str = MAINTAINER) -> str:
        self.merge_sha, self.merged = self.queued_sha or self._merge_for_good(self.base_sha), True
        self.close(by=by)
        self.repo.push(self.base, self.merge_sha, by=by)
        return self.merge_sha

    @locked
    def retarget(self, base: str, *, by: str = MAINTAINER) -> None:
        changes = {"base": {"ref": {"from": self.base}, "sha": {"from": self.base_sha}}}
        self.base = base
        self._update_refs()
        self.emit("edited", by, changes=changes)

    @locked
    def start_run(self, *, workflow: str = WORKFLOW, event: str = "pull_request") -> WorkflowRun:
        """A `pull_request` run, which reports on the head but checks out the merge commit."""
        if not self.merge_sha:
            raise ValueError("GitHub runs no workflow on a pull request that has conflicts.")
        return WorkflowRun(self.repo, workflow, event, self.head, self.head_sha, self.author, self)

    @locked
    def start_merge_queue_run(
        self, *, behind: PullRequest | None = None, workflow: str = WORKFLOW
    ) -> WorkflowRun:
        """Each entry is built on the one ahead of it, and its branch names that commit."""
        ahead = behind.queued_sha if behind else self.base_sha
        branch = f"gh-readonly-queue/{self.base}/pr-{self.number}-{ahead}"
        self.queued_sha = self._merge_for_good(ahead)
        self.repo.push(branch, self.queued_sha)
        return self.repo.start_run(branch, workflow=workflow, event="merge_group")

    def follow_branches(self, by: str) -> None:
        before = self.head_sha
        self._update_refs()
        if self.head_sha != before:
            self.updated_at = now()
            self.emit("synchronize", by, before=before, after=self.head_sha)

    def emit(self, action: str, by: str, **more: object) -> None:
        payload = {"number": self.number, "pull_request": self.json(), **more}
        self.repo.emit("pull_request", action, by, **payload)

    def issue_json(self) -> Json:
        pull = {"url": self.url, "html_url": self.html_url, **self._diff_json()}
        return super().issue_json() | {"draft": self.draft, "pull_request": pull}

    def minimal_json(self) -> Json:
        repo = {"id": self.repo.id, "url": self.repo.url, "name": self.repo.name}
        return {
            "id": self.id,
            "number": self.number,
            "url": self.url,
            "head": {"ref": self.head, "sha": self.head_sha, "repo": repo},
            "base": {"ref": self.base, "sha": self.base_sha, "repo": repo},
        }

    def simple_json(self) -> Json:
        shared = self._shared_json()
        del shared["comments"]
        urls = {
            "issue": self.issue_url,
            "comments": shared["comments_url"],
            "commits": f"{self.url}/commits",
            "review_comments": f"{self.url}/comments",
            "review_comment": f"{self.repo.url}/pulls/comments{{/number}}",
            "statuses": f"{self.repo.url}/statuses/{self.head_sha}",
        }
        return {
            **identity("PR", self.id),
            **shared,
            **self._diff_json(),
            **{f"{name}_url": url for name, url in urls.items()},
            "_links": _links(self=self.url, html=self.html_url, **urls),
            "head": _side(self.head_repo, self.head, self.head_sha),
            "base": _side(self.repo, self.base, self.base_sha),
            "merge_commit_sha": self.merge_sha,
            "draft": self.draft,
            "auto_merge": None,
            "requested_reviewers": [],
            "requested_teams": [],
        }

    def json(self) -> Json:
        return self.simple_json() | {
            "merged": self.merged,
            "merged_by": self.site.user(self.closed_by) if self.merged else None,
            "mergeable": self.merge_sha is not None,
            "mergeable_state": "clean" if self.merge_sha else "dirty",
            "maintainer_can_modify": False,
            "comments": len(self.comments),
            "review_comments": len(self.review_comments),
            "commits": len(self.commits),
            "changed_files": len(self.files),
            "additions": sum(file["additions"] for file in self.files),
            "deletions": sum(file["deletions"] for file in self.files),
        }

    def _diff_json(self) -> Json:
        return {
            "diff_url": f"{self.html_url}.diff",
            "patch_url": f"{self.html_url}.patch",
            "merged_at": self.closed_at if self.merged else None,
        }

    def _update_refs(self) -> None:
        git, refs = self.repo.git, f"refs/pull/{self.number}"
        self.head_sha = self.head_repo.branches[self.head]
        self.base_sha = self.repo.branches[self.base]
        self.commits = git.commits_between(self.base_sha, self.head_sha)
        fork_point = git.merge_base(self.base_sha, self.head_sha)
        self.files = files_json(self.repo, fork_point, self.head_sha)
        self.merge_sha = self._merge_commit(
            self.base_sha, f"Merge {self.head_sha} into {self.base_sha}"
        )
        git.run("update-ref", f"{refs}/head", self.head_sha)
        if self.merge_sha:
            git.run("update-ref", f"{refs}/merge", self.merge_sha)

    def _merge_for_good(self, base: str) -> str:
        source = f"{self.head_repo.owner}/{self.head}"
        if sha := self._merge_commit(base, f"Merge pull request #{self.number} from {source}"):
            return sha
        raise ValueError("The pull request has conflicts.")

    def _merge_commit(self, base: str, message: str) -> str | None:
        git, parents = self.repo.git, [base, self.head_sha]
        tree = git.merged_tree(*parents)
        return tree and git.write_commit(
            tree, parents, message, signature_of(self.author), WEB_FLOW
        )


def _links(**urls: str) -> Json:
    return {name: {"href": url} for name, url in urls.items()}


def _side(repo: Repository, branch: str, sha: str) -> Json:
    whole = repo.json()
    label = f"{repo.owner}:{branch}"
    return {"label": label, "ref": branch, "sha": sha, "repo": whole, "user": whole["owner"]}
