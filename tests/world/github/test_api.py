"""The REST API and git, through the clients that the product uses."""

import base64
import functools
import subprocess
import time

import httpx
import jwt
import pytest
from githubkit.exception import PrimaryRateLimitExceeded, RequestFailed, SecondaryRateLimitExceeded

from tests.world.github import WORKFLOW, Executable, Step, Symlink, schemas

SHOP = "acme", "shop"
BUTTON = {"label": "Fix", "description": "Fix it", "identifier": "fix"}
NOTE = {"path": "a", "start_line": 1, "end_line": 1, "annotation_level": "notice", "message": "m"}


def refusal(operation, *arguments, **fields):
    with pytest.raises(RequestFailed) as caught:
        operation(*SHOP, *arguments, **fields)
    return caught.value.response


def send(method, url, token, body=None, **headers):
    headers["Authorization"] = f"Bearer {token}"
    return httpx.request(method, url, json=body, headers=headers, trust_env=False, verify=False)


get = functools.partial(send, "GET")


def test_a_jwt_must_be_the_apps_and_short_lived(github, connect):
    def status(issuer, seconds):
        claims = {"iss": str(issuer), "iat": int(time.time()), "exp": int(time.time()) + seconds}
        return get(f"{github.api_url}/app", jwt.encode(claims, github.app.key, "RS256")).status_code

    assert connect().apps.get_authenticated().parsed_data.slug == "autofix"
    assert status(github.app.id, 60) == 200
    assert {status(github.app.id, 700), status(github.app.id, -1), status(1, 60)} == {401}


def test_a_token_has_only_what_it_asked_for(github, repo, pull, connect, mint):
    other = github.create_repository("acme/other", {"a": ""})
    token = mint(issues="write")
    rest = connect(token)
    denied = refusal(rest.issues.create_comment, pull.number, body="Hi")
    assert denied.status_code == 403
    assert denied.headers["X-Accepted-GitHub-Permissions"] == "pull_requests=write"
    assert get(other.url, token).status_code == 404
    assert get(repo.url, token, **{"X-GitHub-Api-Version": "2020-01-01"}).status_code == 400
    assert [
        r.name for r in rest.apps.list_repos_accessible_to_installation().parsed_data.repositories
    ] == ["shop"]
    with pytest.raises(RequestFailed, match="422"):
        mint(workflows="write")
    rest.apps.revoke_installation_access_token()
    assert refusal(rest.repos.get).status_code == 401
    used = [call.operation for call in github.calls if call.token is github.tokens[0]]
    assert (used[0], used[-2]) == ("mint_token", "revoke_token")


def test_suspension_and_removal_end_access(repo, rest, connect):
    assert connect().apps.get_repo_installation(*SHOP).parsed_data.id == repo.installation.id
    assert len(connect().apps.list_installations().parsed_data) == 1
    repo.installation.suspend()
    assert refusal(rest.repos.get).status_code == 403
    repo.installation.unsuspend()
    repo.installation.remove(repo)
    assert refusal(rest.repos.get).status_code == 404
    repo.installation.add(repo)
    repo.installation.uninstall()
    assert refusal(rest.repos.get).status_code == 401


def test_git_fetches_by_sha_with_a_read_token(repo, mint, tmp_path):
    repo.fork("mallory").commit("patch", {"new.txt": "hello"})
    pull = repo.open_pull("mallory:patch", by="mallory")

    def git(*arguments):
        command = ["git", "-C", tmp_path, "-c", "credential.helper=", *arguments]
        env = {"PATH": "/usr/bin:/bin", "GIT_TERMINAL_PROMPT": "0"}
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False)

    def fetch(token, ref):
        url = repo.clone_url.replace("//", f"//x-access-token:{token}@")
        return git("fetch", "--depth=1", url, ref)

    git("init")
    assert "403" in fetch(mint(issues="read"), pull.head_sha).stderr
    assert git("fetch", repo.clone_url).returncode != 0
    for ref in pull.head_sha, pull.merge_sha, "refs/pull/1/head", "refs/pull/1/merge":
        assert fetch(mint(contents="read"), ref).returncode == 0
        assert git("show", "FETCH_HEAD:new.txt").stdout == "hello"


def test_reading_code(repo, pull, rest):
    repo.collaborators["tess"] = "triage"
    repo.commit("main", {"docs/a b.md": "text", "link": Symlink("docs/a b.md")})
    repos = rest.repos
    assert repos.get(*SHOP).parsed_data.clone_url == repo.clone_url
    assert repos.get_collaborator_permission_level(*SHOP, "tess").parsed_data.permission == "read"
    file = repos.get_content(*SHOP, "numbers.txt", ref="feature/x").parsed_data
    assert base64.b64decode(file.content) == b"1\n"
    raw = {"Accept": "application/vnd.github.raw+json"}
    assert repos.get_content(*SHOP, "link", headers=raw).text == "text"
    assert [entry.name for entry in repos.get_content(*SHOP, "docs").parsed_data] == ["a b.md"]
    assert refusal(repos.get_content, "missing").status_code == 404
    assert repos.get_commit(*SHOP, "feature/x").parsed_data.files[0].deletions == 1
    assert repos.compare_commits(*SHOP, "main...feature/x").parsed_data.status == "diverged"
    found = repos.list_pull_requests_associated_with_commit(*SHOP, pull.head_sha).parsed_data
    assert [each.number for each in found] == [pull.number]


def test_a_commit_made_through_the_api_becomes_a_pull_request(github, repo, rest):
    git, base = rest.git, repo.commit("main", {"keep.sh": Executable("true")})
    blob = git.create_blob(*SHOP, content="/wA=", encoding="base64").parsed_data.sha
    entries = [
        {"path": "bin/run", "mode": "100755", "type": "blob", "sha": blob},
        {"path": "numbers.txt", "mode": "100644", "type": "blob", "sha": None},
    ]
    base_tree = git.get_commit(*SHOP, base).parsed_data.tree.sha
    tree = git.create_tree(*SHOP, base_tree=base_tree, tree=entries).parsed_data.sha
    commit = {"message": "Fix", "tree": tree, "parents": [base]}
    signed = git.create_commit(*SHOP, **commit).parsed_data
    own = git.create_commit(*SHOP, **commit, author={"name": "x", "email": "x@y.z"}).parsed_data
    assert (signed.verification.verified, own.verification.verified) == (True, False)
    git.create_ref(*SHOP, ref="refs/heads/fix/1", sha=signed.sha)
    assert refusal(git.create_ref, ref="refs/heads/fix/1", sha=base).status_code == 422
    assert "fast forward" in refusal(git.update_ref, "heads/fix/1", sha=own.sha).text
    git.update_ref(*SHOP, "heads/fix/1", sha=own.sha, force=True)
    assert git.get_ref(*SHOP, "heads/fix/1").parsed_data.object_.sha == own.sha
    assert repo.modes("fix/1") == {WORKFLOW: "100644", "bin/run": "100755", "keep.sh": "100755"}
    assert repo.read_bytes("bin/run", "fix/1") == b"\xff\x00"

    opening = {"head": "fix/1", "base": "main", "title": "Fix"}
    number = rest.pulls.create(*SHOP, **opening).parsed_data.number
    assert "already exists" in refusal(rest.pulls.create, **opening).text
    assert rest.pulls.update(*SHOP, number, body="Why").parsed_data.body == "Why"
    assert len(rest.pulls.list(*SHOP, head="acme:fix/1").parsed_data) == 1
    assert rest.pulls.list(*SHOP, head="acme:other").parsed_data == []
    repo.pulls[0].merge()
    assert rest.pulls.get(*SHOP, number).parsed_data.merged
    assert "bin/run" in repo.modes()


def test_workflow_files_need_their_own_permission(repo, rest):
    old = repo.branches["main"]
    entry = {"path": WORKFLOW, "mode": "100644", "type": "blob", "content": "on: push"}
    assert refusal(rest.git.create_tree, base_tree=old, tree=[entry]).status_code == 403
    repo.commit("main", {WORKFLOW: "on: push"})
    assert refusal(rest.git.create_ref, ref="refs/heads/old", sha=old).status_code == 403


def test_issues_comments_and_labels(github, repo, pull, rest):
    issues = rest.issues
    number = issues.create(*SHOP, title="Broken", labels=["autofix"]).parsed_data.number
    assert len(issues.add_labels(*SHOP, number, labels=["ci"]).parsed_data) == 2
    assert [issue.number for issue in issues.list_for_repo(*SHOP).parsed_data] == [2, 1]
    assert len(issues.list_for_repo(*SHOP, creator="autofix[bot]", labels="ci").parsed_data) == 1
    issues.update(*SHOP, number, state="closed", body="Recovered")
    assert issues.get(*SHOP, number).parsed_data.state_reason == "completed"
    issues.update(*SHOP, number, state="open")
    comment = issues.create_comment(*SHOP, pull.number, body="First").parsed_data
    assert comment.user.id == rest.users.get_by_username("autofix[bot]").parsed_data.id
    issues.update_comment(*SHOP, comment.id, body="Second")
    assert refusal(issues.update_comment, comment.id, body="x" * 65_537).status_code == 422
    react = rest.reactions.create_for_issue_comment
    assert [react(*SHOP, comment.id, content="eyes").status_code for _ in range(2)] == [201, 200]
    assert pull.app_comments[0].reactions == ["eyes"]
    pull.comments[0].delete()
    assert refusal(issues.update_comment, comment.id, body="Third").status_code == 404
    repo.has_issues = False
    assert refusal(issues.create, title="Broken").status_code == 410


def test_review_comments(pull, rest):
    pull.review("/autofix", "changes_requested")
    comment = pull.review_comment("/autofix", "numbers.txt", by="dependabot[bot]")
    rest.reactions.create_for_pull_request_review_comment(*SHOP, comment.id, content="+1")
    assert comment.reactions == ["+1"]


def test_lists_come_in_pages(github, repo, rest):
    issue, github.site.max_page_size = repo.open_issue("Bug"), 2
    bodies = [issue.comment(str(number)).body for number in range(5)]
    everything = rest.paginate(rest.issues.list_comments, owner="acme", repo="shop", issue_number=1)
    assert [comment.body for comment in everything] == bodies
    assert [call.operation for call in github.calls].count("list_comments") == 3


def test_check_runs(github, repo, pull, rest):
    output = {"title": "T", "summary": "S", "annotations": [NOTE]}
    fields = {"name": "Autofix", "head_sha": pull.head_sha, "conclusion": "neutral"}
    check = rest.checks.create(*SHOP, **fields, status="completed", output=output, actions=[BUTTON])
    number = check.parsed_data.id
    rest.checks.update(*SHOP, number, output=output)
    assert len(rest.checks.list_annotations(*SHOP, number).parsed_data) == 2
    assert rest.checks.get(*SHOP, number).parsed_data.pull_requests[0].number == pull.number
    too_long = output | {"summary": "é" * 40_000}
    assert refusal(rest.checks.update, number, output=too_long).status_code == 422
    repo.report_check("feature/x", "build", "failure")
    ours = rest.checks.list_for_ref(*SHOP, "feature/x", app_id=github.app.id).parsed_data
    assert [check.name for check in ours.check_runs] == ["Autofix"]
    repo.app_checks[0].press("Fix")
    assert github.webhooks.deliveries[-1].payload["requested_action"] == {"identifier": "fix"}


@pytest.mark.parametrize(
    "excess",
    [
        {"actions": [BUTTON] * 4},
        {"actions": [BUTTON | {"label": "x" * 21}]},
        {"output": {"title": "T", "summary": "S", "annotations": [NOTE] * 51}},
        {"status": "completed"},
    ],
)
def test_check_limits_hold_without_the_schemas(github, repo, mint, monkeypatch, tmp_path, excess):
    monkeypatch.setattr(schemas, "FOLDER", tmp_path / "absent")
    fields = {"name": "Autofix", "head_sha": repo.branches["main"], **excess}
    assert send("POST", f"{repo.url}/check-runs", mint(), fields).status_code == 422


def test_jobs_logs_and_reruns(pull, rest, mint):
    actions, run = rest.actions, pull.start_run()
    silent = run.finish_job("lint", "success")
    job = run.finish_job("test", "failure", steps=[Step("pytest", "1 failed", exit_code=1)])
    assert refusal(actions.re_run_workflow_failed_jobs, run.id).status_code == 403
    run.finish()
    assert actions.get_job_for_workflow_run(*SHOP, job.id).parsed_data.steps[2].name == "Run pytest"
    assert "Z 1 failed\n" in actions.download_job_logs_for_workflow_run(*SHOP, job.id).text
    link = get(f"{pull.repo.url}/actions/jobs/{job.id}/logs", mint()).headers["Location"]
    assert get(link, mint()).status_code == 401
    assert refusal(actions.download_job_logs_for_workflow_run, silent.id).status_code == 404
    job.log_expired = True
    assert refusal(actions.download_job_logs_for_workflow_run, job.id).status_code == 410
    assert actions.list_workflow_runs_for_repo(*SHOP, status="failure").parsed_data.total_count == 1

    actions.re_run_workflow_failed_jobs(*SHOP, run.id)
    assert actions.get_workflow_run(*SHOP, run.id).parsed_data.run_attempt == 2
    latest = actions.list_jobs_for_workflow_run(*SHOP, run.id).parsed_data.jobs
    assert [job.status for job in latest] == ["completed", "queued"]
    checks = rest.checks.list_for_ref(*SHOP, pull.head_sha).parsed_data.check_runs
    assert {check.id for check in checks} == {job.id for job in latest}


def test_statuses_and_deployments(repo, rest):
    for state in "pending", "error":
        repo.report_status("main", "ci/other", state)
    assert rest.repos.get_combined_status_for_ref(*SHOP, "main").parsed_data.state == "failure"
    job, deployment = repo.start_run().finish_job("deploy", "failure"), repo.deploy()
    deployment.report("in_progress")
    deployment.report("failure", "It broke", job=job)
    assert rest.repos.list_deployments(*SHOP, environment="staging").parsed_data == []
    assert rest.repos.get_deployment(*SHOP, deployment.id).parsed_data.sha == repo.branches["main"]
    latest, _ = rest.repos.list_deployment_statuses(*SHOP, deployment.id).parsed_data
    assert latest.log_url == job.html_url


def test_faults_and_unread_writes(github, repo, rest):
    github.fail_next("create_issue", 503)
    github.fail_next("create_issue", 502, after_write=True)
    assert [refusal(rest.issues.create, title=title).status_code for title in "AB"] == [503, 502]
    assert [issue.title for issue in repo.issues] == ["B"]
    with pytest.raises(AssertionError, match="create_issue"):
        github.assert_finished()
    assert github.expect("create_issue").body == {"title": "B"}
    github.assert_finished()
    for secondary, error in (False, PrimaryRateLimitExceeded), (True, SecondaryRateLimitExceeded):
        github.rate_limit_next("get_repository", secondary=secondary)
        with pytest.raises(error):
            rest.repos.get(*SHOP)
    github.before_next("get_issue", repo.issues[0].close)
    assert rest.issues.get(*SHOP, 1).parsed_data.state == "closed"


@pytest.mark.skipif(not schemas.FOLDER.is_dir(), reason="needs GitHub's OpenAPI descriptions")
def test_the_schemas_catch_what_is_wrong():
    assert schemas.reply_violations("GET", "/repos/{owner}/{repo}", 200, {"id": 1})
    assert schemas.request_violations("POST", "/repos/{owner}/{repo}/issues", {"body": 1})
    assert schemas.webhook_violations("check_run.completed", {"action": "completed"})
