"""The Git database: blobs, trees, commits and refs."""

import base64
import subprocess

from tests.world.github.api.routing import ApiRequest, required, route
from tests.world.github.commits import git_commit_json
from tests.world.github.git import EXECUTABLE, FILE, SYMLINK, Entry
from tests.world.github.repository import Repository
from tests.world.github.site import WEB_FLOW, ApiError, Json, signature_of

WORKFLOWS = ".github/workflows/"
CHANGING_WORKFLOWS = "contents=write,workflows=write"


@route("POST ~/git/blobs", "contents=write", 201)
def create_blob(request: ApiRequest):
    [content] = request.fields("content")
    encoded = request.body.get("encoding") == "base64"
    sha = request.repo.git.write_blob(base64.b64decode(content) if encoded else content.encode())
    return {"sha": sha, "url": f"{request.repo.url}/git/blobs/{sha}"}


@route("POST ~/git/trees", "contents=write", 201)
def create_tree(request: ApiRequest):
    repo, [items] = request.repo, request.fields("tree")
    base = request.body.get("base_tree") and _find(repo, request.body["base_tree"], "tree")
    existing = repo.git.read_tree(base) if base else {}
    entries = dict(_read_entry(repo, item) for item in items)
    if not entries:
        raise ApiError(422, "Invalid tree info")
    if any(entry is None and path not in existing for path, entry in entries.items()):
        raise ApiError(422, "GitRPC::BadObjectState")
    if any(path.startswith(WORKFLOWS) and existing.get(path) != e for path, e in entries.items()):
        request.require(CHANGING_WORKFLOWS)
    return _tree_json(repo, repo.git.write_tree(base, entries))


@route("POST ~/git/commits", "contents=write", 201)
def create_commit(request: ApiRequest):
    repo, fields = request.repo, request.body
    message, tree = request.fields("message", "tree")
    if _find(repo, tree, "tree") != tree:
        raise ApiError(422, "Tree SHA is not a tree object")
    parents = [_find(repo, parent, "commit") for parent in fields.get("parents", [])]
    signed = not {"author", "committer", "signature"} & set(fields)
    author = fields.get("author", signature_of(request.bot))
    committer = WEB_FLOW if signed else fields.get("committer", author)
    sha = repo.git.write_commit(tree, parents, message, author, committer)
    if signed:
        request.site.signed_commits.add(sha)
    return git_commit_json(repo, sha)


@route("GET ~/git/commits/{commit_sha}", "contents=read")
def get_git_commit(request: ApiRequest, commit_sha: str):
    return git_commit_json(request.repo, _find(request.repo, commit_sha, "commit", 404))


@route("GET ~/git/ref/{ref}", "contents=read")
def get_ref(request: ApiRequest, ref: str):
    return _ref_json(request.repo, f"refs/{ref}")


@route("POST ~/git/refs", "contents=write", 201)
def create_ref(request: ApiRequest):
    repo, (ref, sha) = request.repo, request.fields("ref", "sha")
    branch = ref.removeprefix("refs/heads/")
    if branch in repo.branches:
        raise ApiError(422, "Reference already exists")
    if branch == ref:
        raise ApiError(422, f"{ref} is not a valid ref name.")
    return _move(request, branch, _find(repo, sha, "commit"))


@route("PATCH ~/git/refs/{ref}", "contents=write")
def update_ref(request: ApiRequest, ref: str):
    repo, branch = request.repo, _existing_branch(request.repo, ref)
    tip, sha = repo.branches[branch], _find(repo, *request.fields("sha"), "commit")
    if not request.body.get("force") and repo.git.merge_base(tip, sha) != tip:
        raise ApiError(422, "Update is not a fast forward")
    return _move(request, branch, sha)


@route("DELETE ~/git/refs/{ref}", "contents=write", 204)
def delete_ref(request: ApiRequest, ref: str):
    branch = _existing_branch(request.repo, ref)
    if branch == request.repo.default_branch:
        raise ApiError(422, "Cannot delete the default branch")
    request.repo.delete_branch(branch, by=request.bot)


def _existing_branch(repo: Repository, ref: str) -> str:
    branch = ref.removeprefix("heads/")
    if branch == ref or branch not in repo.branches:
        raise ApiError(422, "Reference does not exist")
    return branch


def _move(request: ApiRequest, branch: str, sha: str) -> Json:
    """A workflow file that no branch has at its tip counts as changed, even an old one."""
    repo = request.repo
    if unseen := _workflows(repo, sha):
        for tip in set(repo.branches.values()):
            unseen -= _workflows(repo, tip)
    if unseen:
        request.require(CHANGING_WORKFLOWS)
    try:
        repo.push(branch, sha, by=request.bot)
    except subprocess.CalledProcessError as error:
        raise ApiError(422, "Reference update failed") from error
    return _ref_json(repo, f"refs/heads/{branch}")


def _workflows(repo: Repository, sha: str) -> set[tuple[str, Entry]]:
    return {item for item in repo.git.read_tree(sha).items() if item[0].startswith(WORKFLOWS)}


def _find(repo: Repository, name: str, kind: str, status: int = 422) -> str:
    if sha := repo.git.find(name, kind):
        return sha
    raise ApiError(status, "Not Found" if status == 404 else f"{name} is not a valid {kind}")


def _read_entry(repo: Repository, item: Json) -> tuple[str, Entry | None]:
    path, mode = required(item, "path", "mode")
    if {"", ".", "..", ".git"} & set(path.split("/")):
        raise ApiError(422, "tree.path contains a malformed path component")
    if mode not in (FILE, EXECUTABLE, SYMLINK):
        raise ApiError(422, "Must supply a valid tree.mode")
    if ("sha" in item) == ("content" in item):
        raise ApiError(422, "Must supply either tree.sha or tree.content.")
    if "content" in item:
        return path, Entry(mode, "blob", repo.git.write_blob(item["content"].encode()))
    return path, item["sha"] and Entry(mode, "blob", _find(repo, item["sha"], "blob"))


def _tree_json(repo: Repository, sha: str) -> Json:
    entries = [
        {"path": path, **vars(entry), "url": f"{repo.url}/git/{entry.type}s/{entry.sha}"}
        for path, entry in repo.git.read_tree(sha, recursive=False).items()
    ]
    return {"sha": sha, "url": f"{repo.url}/git/trees/{sha}", "tree": entries, "truncated": False}


def _ref_json(repo: Repository, ref: str) -> Json:
    sha = _find(repo, ref, "commit", 404)
    target = {"type": "commit", "sha": sha, "url": f"{repo.url}/git/commits/{sha}"}
    return {"ref": ref, "node_id": f"REF_{ref}", "url": f"{repo.url}/git/{ref}", "object": target}
