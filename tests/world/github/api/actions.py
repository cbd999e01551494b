"""Workflow runs, jobs and logs."""

import secrets
import time

from starlette.responses import Response

from tests.world.github.actions import Job, WorkflowRun
from tests.world.github.api.routing import ApiRequest, Reply, one, route
from tests.world.github.site import ACTIONS, ApiError, Site
from tests.world.server import Incoming

LINK_SECONDS = 60


@route("GET ~/actions/jobs/{job_id}", "actions=read")
def get_job(request: ApiRequest, job_id: int):
    return one(request.repo.check_runs, id=job_id, app=ACTIONS).job_json()


@route("GET ~/actions/jobs/{job_id}/logs", "actions=read")
def get_job_log(request: ApiRequest, job_id: int):
    job = one(request.repo.check_runs, id=job_id, app=ACTIONS)
    if job.log_expired:
        raise ApiError(410, "Gone")
    if job.log is None:
        raise ApiError(404, "Not Found")
    path = f"/_blobs/{secrets.token_hex()}"
    request.site.log_links[path] = job.log, time.monotonic() + LINK_SECONDS
    return Reply(None, 302, {"Location": request.site.blob_url + path})


def download_log(site: Site, request: Incoming) -> Response:
    """The blob store, which is not GitHub and must never see a GitHub token."""
    log, expiry = site.log_links.get(request.path, (b"", 0))
    if "authorization" in request.headers:
        return _blob_error(401, "InvalidAuthenticationInfo")
    if time.monotonic() > expiry:
        return _blob_error(403, "AuthenticationFailed")
    return Response(log, headers={"Content-Type": "text/plain"})


@route("GET ~/actions/runs", "actions=read")
def list_runs(request: ApiRequest):
    found = [
        run
        for run in reversed(request.repo.runs)
        if request.allows("head_sha", run.sha)
        and request.allows("branch", run.branch)
        and request.allows("event", run.event)
        and request.allows("actor", run.actor)
        and run.created_at <= request.query("created", "<=9").removeprefix("<=")
        and request.allows("check_suite_id", run.suite_id)
        and request.allows("status", run.status, run.conclusion)
    ]
    return request.page(found, WorkflowRun.json, "workflow_runs")


@route("GET ~/actions/runs/{run_id}", "actions=read")
def get_run(request: ApiRequest, run_id: int):
    return one(request.repo.runs, id=run_id).json()


@route("GET ~/actions/runs/{run_id}/jobs", "actions=read")
def list_jobs(request: ApiRequest, run_id: int):
    run = one(request.repo.runs, id=run_id)
    jobs = run.all_jobs if request.query("filter") == "all" else run.jobs
    return request.page(jobs, Job.job_json, "jobs")


@route("POST ~/actions/runs/{run_id}/rerun-failed-jobs", "actions=write", 201)
def rerun_failed_jobs(request: ApiRequest, run_id: int):
    one(request.repo.runs, id=run_id).rerun(by=request.bot)
    return {}


def _blob_error(status: int, code: str) -> Response:
    return Response(f"<Error><Code>{code}</Code></Error>", status, media_type="application/xml")
