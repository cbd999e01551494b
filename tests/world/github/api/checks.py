"""Check runs and commit statuses."""

from tests.world.github.api.routing import ApiRequest, one, required, route
from tests.world.github.checks import WORST_FIRST, CheckRun, Status, app_suite_json
from tests.world.github.site import ApiError, Json, check_length, invalid

MAX_OUTPUT = 65_535
MAX_ANNOTATIONS = 50
MAX_ACTIONS = 3
ACTION_LENGTHS = {"label": 20, "description": 40, "identifier": 20}
ANNOTATION_LENGTHS = {"title": 255, "message": 65_536, "raw_details": 65_536}


@route("POST ~/check-runs", "checks=write", 201)
def create_check_run(request: ApiRequest):
    name, sha = request.fields("name", "head_sha")
    _check_limits(request.body)
    check = CheckRun(request.repo, request.site.app.slug, name, request.repo.resolve(sha))
    check.update(request.body)
    return check.json()


@route("PATCH ~/check-runs/{check_run_id}", "checks=write")
def update_check_run(request: ApiRequest, check_run_id: int):
    check = one(request.repo.check_runs, id=check_run_id)
    if check.app != request.site.app.slug:
        raise ApiError(403, "Invalid app_id - check run can only be modified by its creator.")
    _check_limits(request.body)
    check.update(request.body)
    return check.json()


@route("GET ~/check-runs/{check_run_id}", "checks=read")
def get_check_run(request: ApiRequest, check_run_id: int):
    return one(request.repo.check_runs, id=check_run_id).json()


@route("GET ~/check-runs/{check_run_id}/annotations", "checks=read")
def list_annotations(request: ApiRequest, check_run_id: int):
    return request.page(one(request.repo.check_runs, id=check_run_id).annotations_json(), dict)


@route("GET ~/commits/{ref}/check-runs", "checks=read")
def list_check_runs(request: ApiRequest, ref: str):
    sha = request.repo.resolve(ref)
    checks = [check for check in request.repo.check_runs if check.sha == sha]
    if request.query("filter", "latest") == "latest":
        checks = list({(check.suite_id, check.name): check for check in checks}.values())
    found = [
        check
        for check in sorted(checks, key=lambda check: -check.id)
        if request.allows("check_name", check.name)
        and request.allows("status", check.status)
        and request.allows("app_id", request.site.app_id(check.app))
    ]
    return request.page(found, CheckRun.json, "check_runs")


@route("GET ~/check-suites/{check_suite_id}", "checks=read")
def get_check_suite(request: ApiRequest, check_suite_id: int):
    repo = request.repo
    for (app, sha), number in repo.check_suites.items():
        if (app, number) == (request.site.app.slug, check_suite_id):
            return app_suite_json(repo, sha) | {"repository": repo.json()}
    raise ApiError(404, "Not Found")


@route("PATCH ~/check-suites/preferences", "checks=write")
def set_suite_preferences(request: ApiRequest):
    for preference in request.body["auto_trigger_checks"]:
        if preference["app_id"] == request.site.app.id:
            request.repo.automatic_suites = preference["setting"]
    return {"preferences": request.body, "repository": request.repo.json()}


@route("GET ~/commits/{ref}/status", "statuses=read")
def get_combined_status(request: ApiRequest, ref: str):
    repo, sha = request.repo, request.repo.resolve(ref)
    latest = list({s.context.lower(): s for s in repo.statuses if s.sha == sha}.values())
    states = {status.state for status in latest}
    unfailed = "success" if states == {"success"} else "pending"
    return request.page(
        latest,
        Status.json,
        "statuses",
        state="failure" if states & {"failure", "error"} else unfailed,
        sha=sha,
        repository=repo.json(),
        commit_url=f"{repo.url}/commits/{sha}",
        url=f"{repo.url}/commits/{sha}/status",
    )


def _check_conclusion(fields: Json) -> None:
    if fields.get("status") == "completed" or {"completed_at", "conclusion"} & set(fields):
        [conclusion] = required(fields, "conclusion")
        if conclusion not in WORST_FIRST:
            raise invalid("CheckRun", f"{conclusion} is not a conclusion", field="conclusion")


def _check_limits(fields: Json) -> None:
    _check_conclusion(fields)
    output, actions = fields.get("output", {}), fields.get("actions", [])
    annotations = output.get("annotations", [])
    if "output" in fields:
        required(output, "title", "summary")
    for name in "summary", "text":
        if len(output.get(name, "").encode()) > MAX_OUTPUT:  # the docs say characters
            raise invalid("CheckRun", f"{name} exceeds a maximum bytesize of {MAX_OUTPUT}")
    for items, limit in (annotations, MAX_ANNOTATIONS), (actions, MAX_ACTIONS):
        if len(items) > limit:
            message = f"No more than {limit} items are allowed; {len(items)} were supplied."
            raise ApiError(422, f"Invalid request.\n\n{message}")
    for action in actions:
        for name, limit in ACTION_LENGTHS.items():
            check_length("CheckRun", name, *required(action, name), limit)
    for annotation in annotations:
        _check_annotation(annotation)


def _check_annotation(note: Json) -> None:
    start, end, *_ = required(note, "start_line", "end_line", "path", "annotation_level", "message")
    if end < start or (end != start and {"start_column", "end_column"} & set(note)):
        raise invalid(
            "CheckRun", "The annotation's range is invalid", "invalid", field="annotations"
        )
    for name, limit in ANNOTATION_LENGTHS.items():
        check_length("CheckRun", name, note.get(name), limit)
