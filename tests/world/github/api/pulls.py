"""Pull requests and review comments."""

from tests.world.github.api.issues import apply_edits, in_order, react
from tests.world.github.api.routing import ApiRequest, Reply, one, route
from tests.world.github.commits import commit_json
from tests.world.github.pulls import PullRequest, ReviewComment
from tests.world.github.site import invalid


@route("GET ~/pulls", "pull_requests=read")
def list_pulls(request: ApiRequest):
    by_head = ":" in request.query("head", "")  # GitHub ignores a head that names no owner
    found = [
        pull
        for pull in request.repo.pulls
        if request.query("state", "open") in (pull.state, "all")
        and request.allows("base", pull.base)
        and (not by_head or request.allows("head", f"{pull.head_repo.owner}:{pull.head}"))
    ]
    return request.page(in_order(request, found), PullRequest.simple_json)


@route("GET ~/commits/{commit_sha}/pulls", "pull_requests=read")
def list_pulls_of_commit(request: ApiRequest, commit_sha: str):
    """Like GitHub, it does not find an open pull request by a commit that only a fork has."""
    repo, sha = request.repo, request.repo.resolve(commit_sha)
    merged = [p for p in repo.pulls if p.merged and sha in (p.merge_sha, *p.commits)]
    pending = [
        p for p in repo.pulls if p.state == "open" and p.head_repo is repo and sha in p.commits
    ]
    return request.page(merged + pending, PullRequest.simple_json)


@route("POST ~/pulls", "pull_requests=write", 201)
def create_pull(request: ApiRequest):
    head, base, title = request.fields("head", "base", "title")
    if request.repo.private and "contents" not in request.token.permissions:
        raise invalid("PullRequest", "not all refs are readable")
    body, draft = request.body.get("body"), request.body.get("draft", False)
    return request.repo.open_pull(head, title, body, base=base, by=request.bot, draft=draft).json()


@route("GET ~/pulls/{pull_number}", "pull_requests=read; contents=read")
def get_pull(request: ApiRequest, pull_number: int):
    pull = one(request.repo.pulls, number=pull_number)
    if request.accepts("diff"):
        return Reply(request.repo.diff(pull.base_sha, pull.head_sha).encode())
    return pull.json()


@route("PATCH ~/pulls/{pull_number}", "pull_requests=write")
def update_pull(request: ApiRequest, pull_number: int):
    pull = one(request.repo.pulls, number=pull_number)
    if base := request.body.get("base"):
        if base not in request.repo.branches:
            raise invalid("PullRequest", f"Proposed base branch '{base}' was not found", "invalid")
        pull.base = base
        pull.follow_branches(request.bot)
    apply_edits(request, pull)
    return pull.json()


@route("GET ~/pulls/{pull_number}/commits", "pull_requests=read")
def list_pull_commits(request: ApiRequest, pull_number: int):
    commits = one(request.repo.pulls, number=pull_number).commits
    return request.page(commits, lambda sha: commit_json(request.repo, sha))


@route("GET ~/pulls/{pull_number}/files", "pull_requests=read")
def list_pull_files(request: ApiRequest, pull_number: int):
    return request.page(one(request.repo.pulls, number=pull_number).files, dict)


@route("POST ~/pulls/comments/{comment_id}/reactions", "pull_requests=write")
def react_to_review_comment(request: ApiRequest, comment_id: int):
    return react(request, _review_comment(request, comment_id))


def _review_comment(request: ApiRequest, comment_id: int) -> ReviewComment:
    return one((c for pull in request.repo.pulls for c in pull.review_comments), id=comment_id)
