"""The recipe for one failed GitHub Actions job."""

import re
from itertools import takewhile
from shlex import quote

from app.domain.recipe import CiJob, Recipe, Script, ServiceContainer, deferred
from app.fix.replay import commands
from app.fix.replay.expressions import Contexts, fill
from app.fix.replay.files import ProjectFiles, UnreadableError
from app.fix.replay.history import StepHistory
from app.fix.replay.matrix import MatrixJob, find_job
from app.fix.replay.planner import PlannedStep, Planner
from app.fix.replay.service_containers import point_at_loopback, read_services
from app.fix.replay.values import PartialContext
from app.fix.replay.versions import image_toolchain, pinned_tools, python_chosen_by_uv
from app.fix.replay.workflow import JobDefinition, Workflow
from app.settings.repository import RepositoryConfig

_CHECKING_NAME = re.compile(r"\b(lint|format|type ?check|audit|spell|test)", re.IGNORECASE)
_PREPARING_NAME = re.compile(r"(?i)instal|set ?up|prep|build|generat|compil|creat|config|migrat")
_PUBLISHING_NAME = re.compile(r"(deploy|publish)\b", re.IGNORECASE)


def job_recipe(files: ProjectFiles, job: CiJob, config: RepositoryConfig) -> Recipe:
    """Raises UnreadableError where neither the workflow nor the log gives the job's steps."""
    try:
        recipe = _derive(files, job, config)
        recipe.model_dump_json()  # fails on half a surrogate pair, which YAML and JSON can spell
    except (ValueError, RecursionError):
        raise UnreadableError(f"{job.workflow_path} holds a value that cannot be used") from None
    return recipe


def _derive(files: ProjectFiles, job: CiJob, config: RepositoryConfig) -> Recipe:
    history = StepHistory(job)
    leg, notes = _leg(files, job, history)
    planner = Planner(files, history, leg)
    tasks = planner.tasks()
    recipe = Recipe(not_replayed=notes, environment=_github_variables(job) | planner.environment)
    _add_checkout(recipe, planner)
    _add_machine(recipe, leg, job)
    failed = _failed_task(tasks, files, history)
    for task in takewhile(lambda task: task is not failed, tasks):
        if config.setup is None:
            _add_setup(recipe, task, files, failed)
        else:
            recipe.toolchains += filter(None, [task.toolchain])
    if not config.test:
        _add_check(recipe, failed, files, history)
    return point_at_loopback(recipe, leg) if leg.job.container.image else recipe


def job_contexts(files: ProjectFiles, job: CiJob) -> Contexts:
    github = {
        "event_name": job.event,
        "workspace": deferred("GITHUB_WORKSPACE"),
        "repository": job.repository or "owner/repository",
        "repository_owner": job.repository.partition("/")[0] or "owner",
        "sha": job.commit or "HEAD",
        "base_ref": job.base_branch,
        "token": "",
        **dict.fromkeys(("run_id", "run_number", "run_attempt"), "1"),
    }
    if job.branch and job.event == "push":
        github |= {"ref": f"refs/heads/{job.branch}", "ref_name": job.branch, "head_ref": ""}
    elif job.branch and job.event == "pull_request":
        github["head_ref"] = job.branch
    services = PartialContext({}, lambda _: {"ports": PartialContext({}, lambda port: port)})
    return {
        "github": PartialContext(github),
        "runner": PartialContext(
            {"os": "Linux", "arch": "X64", "debug": "", "temp": deferred("RUNNER_TEMP")}
        ),
        "secrets": PartialContext({}, lambda _: ""),
        "job": PartialContext({"services": services, "status": "success"}),
        "project": {**pinned_tools(files), "base": base_revision(job)},
    }


def base_revision(job: CiJob | None) -> str:
    return f"origin/{job.base_branch}" if job and job.base_branch else "HEAD~1"


def _github_variables(job: CiJob) -> dict[str, str]:
    """Variables that change with each run, such as GITHUB_SHA, would defeat the cache."""
    return {
        "CI": "true",
        "GITHUB_ACTIONS": "true",
        "GITHUB_REPOSITORY": job.repository,
        "GITHUB_EVENT_NAME": job.event,
        "GITHUB_BASE_REF": job.base_branch,
        "RUNNER_OS": "Linux",
    }


def _leg(files: ProjectFiles, job: CiJob, history: StepHistory) -> tuple[MatrixJob, list[str]]:
    contexts = job_contexts(files, job)
    try:
        return find_job(files, job.workflow_path.partition("@")[0], job.name, contexts), []
    except UnreadableError as error:
        if not history.has_log:
            raise
        note = f"{error}, so the steps come from the log, without their folders or services."
        return MatrixJob(Workflow(jobs={}), JobDefinition(steps=history.steps()), contexts, ()), [
            note
        ]


def _add_checkout(recipe: Recipe, planner: Planner) -> None:
    inputs = planner.checkout_inputs
    recipe.needs_history = (
        inputs.get("fetch-depth", "1") != "1" or inputs.get("fetch-tags") == "true"
    )
    recipe.needs_submodules = inputs.get("submodules") in ("true", "recursive")
    if inputs.get("lfs") == "true":
        recipe.not_replayed.append("Git LFS files were not fetched.")
    if planner.checkout_path != ".":
        recipe.environment = {"GITHUB_WORKSPACE": f"{deferred('HOME')}/work"} | recipe.environment
        link = f'"$GITHUB_WORKSPACE"/{quote(planner.checkout_path)}'
        recipe.setup.append(Script(run=f'mkdir -p "$(dirname {link})"\nln -s "$PWD" {link}'))


def _add_machine(recipe: Recipe, leg: MatrixJob, job: CiJob) -> None:
    if other := next((x for x in job.labels if re.search("windows|macos", x, re.IGNORECASE)), None):
        recipe.not_replayed.append(f"The job ran on {other}, and was replayed on Linux.")
    if image := fill(leg.job.container.image, leg.contexts):
        recipe.not_replayed.append(f"The job's container, {image}, was not used.")
        recipe.toolchains += filter(None, [image_toolchain(image)])
    recipe.toolchains += filter(None, [python_chosen_by_uv(job.log)])
    for service in read_services(leg, recipe.environment):
        if isinstance(service, ServiceContainer):
            recipe.services.append(service)
        else:
            recipe.not_replayed.append(f"The service {service} was not started.")


def _calls(task: PlannedStep, files: ProjectFiles) -> list[commands.ShellCommand]:
    return commands.commands_of([task.script], files)


def _failed_task(
    tasks: list[PlannedStep], files: ProjectFiles, history: StepHistory
) -> PlannedStep | None:
    """The list of steps is surer than the log, where a step that passed can print an error too."""
    listed = [task for task in tasks if task.listed_as_failed]
    logged = [task for task in tasks if task.logged_an_error]
    if both := [task for task in listed if task.logged_an_error]:
        return both[0]
    if not listed and (logged or history.failed_step):
        return logged[-1] if logged else None
    scripts = [task for task in listed or tasks if task.script]
    tests = [task for task in scripts if commands.uses(_calls(task, files), commands.TEST)]
    return next(reversed(tests or scripts or listed), None)


def _add_check(
    recipe: Recipe, failed: PlannedStep | None, files: ProjectFiles, history: StepHistory
) -> None:
    if failed and (failed.script or failed.obstacle):
        recipe.check = _script_of(recipe, failed, files)
    else:
        step = f'"{history.failed_step}"' if history.failed_step else "that failed"
        recipe.not_replayed.append(f"The step {step} is not among those that can be replayed.")


def _add_setup(
    recipe: Recipe, task: PlannedStep, files: ProjectFiles, failed: PlannedStep | None
) -> None:
    found = _calls(task, files)
    if commands.uses(found, commands.UPLOAD) and commands.only(found, commands.UPLOAD):
        return
    if found and _only_checks(task, found) and not (failed and "cov" in failed.name.lower()):
        _add_tools(recipe, task)
    elif script := _script_of(recipe, task, files):
        recipe.setup.append(script)


def _only_checks(task: PlannedStep, found: list[commands.ShellCommand]) -> bool:
    """An earlier check passed in CI and leaves nothing behind, so it need not run again."""
    checks = (commands.LINT, commands.TEST)
    if commands.uses(found, commands.INSTALL) or _PREPARING_NAME.search(task.name):
        return False
    words = (word for call in found for word in (*call.words, *call.parsed.outputs))
    if any(re.search(r"GITHUB_(ENV|PATH|OUTPUT)|--notest|build", word) for word in words):
        return False
    named = bool(_CHECKING_NAME.search(task.name))
    return commands.uses(found, *checks) and (named or commands.only(found, *checks))


def _add_tools(recipe: Recipe, task: PlannedStep) -> None:
    recipe.toolchains += filter(None, [task.toolchain])
    recipe.setup += filter(None, [task.install])


def _script_of(recipe: Recipe, task: PlannedStep, files: ProjectFiles) -> Script | None:
    """Adds what the step needs to the recipe, or why it is left out."""
    obstacle = task.obstacle or commands.obstacle(_calls(task, files))
    if task.script and _PUBLISHING_NAME.match(task.name):
        obstacle = commands.PUBLISHES
    if obstacle:
        recipe.not_replayed.append(f'The step "{task.name}" was not replayed: {obstacle}.')
        return None
    _add_tools(recipe, task)
    if task.script:
        recipe.not_replayed += [f"{name} had no value in the replay." for name in task.missing]
    return task.script
