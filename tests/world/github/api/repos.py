"""A repository's files, commits, people and deployments."""

import base64
import posixpath
from urllib.parse import quote

from tests.world.github.api.routing import ApiRequest, Reply, one, route
from tests.world.github.commits import commit_json, files_json
from tests.world.github.deployments import Deployment
from tests.world.github.git import SYMLINK, Entry
from tests.world.github.repository import Repository
from tests.world.github.site import ApiError, Json

MAX_INLINE_BYTES = 1024 * 1024


@route("GET ~", "metadata=read")
def get_repository(request: ApiRequest):
    parent = request.repo.parent
    return request.repo.json() | ({"parent": parent.json()} if parent else {})


@route("GET ~/collaborators/{username}/permission", "metadata=read")
def get_permission(request: ApiRequest, username: str):
    role = request.repo.role_of(username)
    return {
        "permission": {"maintain": "write", "triage": "read"}.get(role, role),
        "role_name": role,
        "user": request.site.user(username) | {"role_name": role},
    }


@route("GET ~/contents/{path}", "contents=read")
def get_content(request: ApiRequest, path: str):
    repo, ref = request.repo, request.query("ref", request.repo.default_branch)
    if not (sha := repo.git.find(ref)):
        raise ApiError(404, f"No commit found for the ref {ref}")
    entries = repo.git.read_tree(sha)
    if path and path not in entries:
        raise ApiError(404, "Not Found")
    if not path or entries[path].type == "tree":
        inside = (name for name in entries if posixpath.dirname(name) == path)
        return [_content_json(repo, sha, name, entries[name]) for name in inside]
    content = repo.git.read_blob(entries[path].sha)
    if entries[path].mode == SYMLINK:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), content.decode()))
        if target not in entries or entries[target].type != "blob":
            link = {"type": "symlink", "target": content.decode()}
            return _content_json(repo, sha, path, entries[path]) | link
        path, content = target, repo.git.read_blob(entries[target].sha)
    if request.accepts("raw"):
        return Reply(content, headers={"Content-Type": "application/vnd.github.raw"})
    inline = len(content) <= MAX_INLINE_BYTES
    return _content_json(repo, sha, path, entries[path]) | {
        "encoding": "base64" if inline else "none",
        "content": base64.encodebytes(content).decode() if inline else "",
    }


@route("GET ~/commits/{ref}", "contents=read")
def get_commit(request: ApiRequest, ref: str):
    repo, sha = request.repo, request.repo.resolve(ref)
    if request.accepts("sha"):
        return Reply(sha.encode())
    parent = next(iter(repo.git.read_commit(sha).parents), None)
    return commit_json(repo, sha) | {"files": files_json(repo, parent, sha)}


@route("GET ~/compare/{basehead}", "contents=read")
def compare(request: ApiRequest, basehead: str):
    repo, git = request.repo, request.repo.git
    base, head = (git.find(ref) for ref in basehead.partition("...")[::2])
    if not (base and head and (fork_point := git.merge_base(base, head))):
        raise ApiError(404, "Not Found")
    if request.accepts("diff"):
        return Reply(repo.diff(base, head).encode())
    ahead, behind = git.commits_between(base, head), git.commits_between(head, base)
    statuses = [["identical", "behind"], ["ahead", "diverged"]]
    page = f"{repo.html_url}/compare/{base}...{head}"
    return {
        "url": f"{repo.url}/compare/{base}...{head}",
        "html_url": page,
        "permalink_url": page,
        "diff_url": f"{page}.diff",
        "patch_url": f"{page}.patch",
        "status": statuses[bool(ahead)][bool(behind)],
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "total_commits": len(ahead),
        "base_commit": commit_json(repo, base),
        "merge_base_commit": commit_json(repo, fork_point),
        "commits": [commit_json(repo, sha) for sha in ahead],
        "files": files_json(repo, fork_point, head),
    }


@route("GET ~/deployments", "deployments=read")
def list_deployments(request: ApiRequest):
    found = [
        deployment
        for deployment in reversed(request.repo.deployments)
        if all(
            request.allows(key, getattr(deployment, key)) for key in ("sha", "ref", "environment")
        )
    ]
    return request.page(found, Deployment.json)


@route("GET ~/deployments/{deployment_id}", "deployments=read")
def get_deployment(request: ApiRequest, deployment_id: int):
    return one(request.repo.deployments, id=deployment_id).json()


@route("GET ~/deployments/{deployment_id}/statuses", "deployments=read")
def list_deployment_statuses(request: ApiRequest, deployment_id: int):
    return request.page(one(request.repo.deployments, id=deployment_id).statuses[::-1], dict)


def _content_json(repo: Repository, commit: str, path: str, entry: Entry) -> Json:
    is_file = entry.type == "blob"
    links = {
        "self": f"{repo.url}/contents/{quote(path)}?ref={commit}",
        "git": f"{repo.url}/git/{entry.type}s/{entry.sha}",
        "html": repo.blob_url(commit, path),
    }
    return {
        "type": "file" if is_file else "dir",
        "name": posixpath.basename(path),
        "path": path,
        "sha": entry.sha,
        "size": len(repo.git.read_blob(entry.sha)) if is_file else 0,
        "url": links["self"],
        "git_url": links["git"],
        "html_url": links["html"],
        "download_url": f"{repo.html_url}/raw/{commit}/{quote(path)}" if is_file else None,
        "_links": links,
    }
