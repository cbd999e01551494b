"""Issues, comments, reactions and labels. On a pull request they need its permission."""

from datetime import datetime

from tests.world.github.api.routing import ApiRequest, Reply, one, route
from tests.world.github.issues import REACTIONS, Comment, Issue
from tests.world.github.pulls import PullRequest
from tests.world.github.site import ApiError, identity, invalid, now

EITHER_READ = "issues=read; pull_requests=read"
EITHER_WRITE = "issues=write; pull_requests=write"


@route("POST ~/issues", "issues=write", 201)
def create_issue(request: ApiRequest):
    [title] = request.fields("title")
    body, labels = request.body.get("body"), _label_names(request.body)
    return request.repo.open_issue(title, body, by=request.bot, labels=labels).issue_json()


@route("GET ~/issues", "issues=read")
def list_issues(request: ApiRequest):
    labels = {name.strip().lower() for name in request.query("labels", "").split(",") if name}
    found = [
        issue
        for issue in request.repo.numbered
        if request.query("state", "open") in (issue.state, "all")
        and request.allows("creator", issue.author)
        and labels <= {name.lower() for name in issue.labels}
        and _is_recent(request, issue)
    ]
    return request.page(in_order(request, found), lambda issue: issue.issue_json())


@route("GET ~/issues/{issue_number}", EITHER_READ)
def get_issue(request: ApiRequest, issue_number: int):
    return _issue(request, issue_number, "read").issue_json()


@route("PATCH ~/issues/{issue_number}", EITHER_WRITE)
def update_issue(request: ApiRequest, issue_number: int):
    issue = _issue(request, issue_number, "write")
    if "labels" in request.body:
        issue.labels = []
        issue.add_labels(_label_names(request.body))
    apply_edits(request, issue)
    return issue.issue_json()


@route("GET ~/issues/{issue_number}/comments", EITHER_READ)
def list_comments(request: ApiRequest, issue_number: int):
    comments = _issue(request, issue_number, "read").comments
    return request.page([c for c in comments if _is_recent(request, c)], Comment.json)


@route("POST ~/issues/{issue_number}/comments", EITHER_WRITE, 201)
def create_comment(request: ApiRequest, issue_number: int):
    issue = _issue(request, issue_number, "write")
    return issue.comment(*request.fields("body"), by=request.bot).json()


@route("PATCH ~/issues/comments/{comment_id}", EITHER_WRITE)
def update_comment(request: ApiRequest, comment_id: int):
    comment = _comment(request, comment_id, "write")
    comment.edit(*request.fields("body"), by=request.bot)
    return comment.json()


@route("POST ~/issues/comments/{comment_id}/reactions", "issues=write")
def react_to_comment(request: ApiRequest, comment_id: int):
    return react(request, _comment(request, comment_id, "write"))


@route("POST ~/issues/{issue_number}/labels", EITHER_WRITE)
def add_labels(request: ApiRequest, issue_number: int):
    issue = _issue(request, issue_number, "write")
    issue.add_labels(_label_names(request.body))
    return issue.issue_json()["labels"]


def react(request: ApiRequest, comment: Comment) -> Reply:
    [content] = request.fields("content")
    if content not in REACTIONS:
        raise invalid("Reaction", "content is invalid", "invalid", field="content")
    key = request.bot, content
    status = 200 if key in comment.reaction_ids else 201
    number = comment.reaction_ids.setdefault(key, request.site.next_id())
    reaction = {"user": request.site.user(request.bot), "content": content, "created_at": now()}
    return Reply(identity("REA", number) | reaction, status)


def apply_edits(request: ApiRequest, issue: Issue) -> None:
    fields = request.body
    issue.edit(by=request.bot, **{key: fields[key] for key in ("title", "body") if key in fields})
    if fields.get("state") == "closed":
        issue.close(fields.get("state_reason") or "completed", by=request.bot)
    elif fields.get("state") == "open":
        issue.reopen(by=request.bot)


def in_order(request: ApiRequest, issues: list[Issue]) -> list[Issue]:
    keys = {
        "updated": lambda issue: (issue.updated_at, issue.number),
        "comments": lambda issue: (len(issue.comments), issue.number),
    }
    key = keys.get(request.query("sort"), lambda issue: issue.number)
    return sorted(issues, key=key, reverse=request.query("direction", "desc") == "desc")


def _issue(request: ApiRequest, number: int, level: str) -> Issue:
    issue = one(request.repo.numbered, number=number)
    is_pull = isinstance(issue, PullRequest)
    request.require(f"{'pull_requests' if is_pull else 'issues'}={level}")
    if not (is_pull or request.repo.has_issues):
        raise ApiError(410, "Issues are disabled for this repo")
    return issue


def _comment(request: ApiRequest, comment_id: int, level: str) -> Comment:
    comment = one(request.repo.comments, id=comment_id)
    _issue(request, comment.issue.number, level)
    return comment


def _is_recent(request: ApiRequest, post: Issue | Comment) -> bool:
    since = request.query("since")
    return not since or datetime.fromisoformat(post.updated_at) >= datetime.fromisoformat(since)


def _label_names(body: dict | list) -> list[str]:
    labels = body if isinstance(body, list) else body.get("labels", [])
    return [label if isinstance(label, str) else label["name"] for label in labels]
