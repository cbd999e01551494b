"""Derives a recipe from the workflow, the project's files and the repository's configuration."""

import re
from itertools import takewhile
from pathlib import Path
from shlex import quote

from app.domain.recipe import CiJob, Recipe, Script, deferred
from app.fix.replay import commands
from app.fix.replay.expressions import Contexts, fill
from app.fix.replay.files import ProjectFiles, UnreadableError
from app.fix.replay.history import StepHistory
from app.fix.replay.hosted_runner import adapt_to_sandbox
from app.fix.replay.infer import infer_recipe
from app.fix.replay.matrix import MatrixJob, find_job
from app.fix.replay.planner import DEFAULT_SHELL, PlannedStep, Planner
from app.fix.replay.service_containers import add_services, point_at_loopback
from app.fix.replay.values import PartialContext
from app.fix.replay.versions import image_toolchain, pinned_tools, python_chosen_by_uv
from app.fix.replay.workflow import JobDefinition, Workflow
from app.settings.repository import RepositoryConfig

_CHECKING_NAME = re.compile(r"\b(lint|format|type ?check|audit|spell|test)", re.IGNORECASE)
_PREPARING_NAME = re.compile(r"(?i)instal|set ?up|prep|build|generat|compil|creat|config|migrat")
_PUBLISHING_NAME = re.compile(r"(deploy|publish)\b", re.IGNORECASE)


def derive_recipe(
    checkout: Path, job: CiJob | None, config: RepositoryConfig, command: str | None = None
) -> Recipe:
    """Works out the set-up and the check. What cannot be replayed is named in the recipe.

    Nothing is run. `command` is the one that failed, where a log shows it.
    """
    files = ProjectFiles(checkout)
    derived = _derive(files, job, RepositoryConfig(), command)
    check = commands.commands_of([derived.check], files)
    # An install that failed is itself the check: the configured set-up would only trip over it.
    if (config.setup is None and not config.test) or commands.is_install(check):
        return derived
    return _derive(ProjectFiles(checkout), job, config, command)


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
        "project": {**pinned_tools(files), "base": _base_revision(job)},
    }


def _derive(
    files: ProjectFiles, job: CiJob | None, config: RepositoryConfig, command: str | None
) -> Recipe:
    try:
        recipe = _job_recipe(files, job, config) if job else _without_workflow(files, command)
    except UnreadableError as error:
        recipe = _without_workflow(files, command)
        recipe.not_replayed.append(f"{error}, so set-up was inferred from the project's files.")
    setup = commands.commands_of(recipe.setup, files)
    if job and recipe.check is None and not commands.uses(setup, commands.INSTALL):
        # The run goes on to another test, which needs the project's dependencies.
        recipe.setup += infer_recipe(files).setup
    if config.setup is not None:
        recipe.setup = [Script(run=run, shell=DEFAULT_SHELL) for run in config.setup]
    if config.test:
        recipe.check = Script(run=config.test, shell=DEFAULT_SHELL)
    return adapt_to_sandbox(recipe, files, _base_revision(job))


def _without_workflow(files: ProjectFiles, command: str | None) -> Recipe:
    recipe = infer_recipe(files)
    if not command:
        return recipe
    found = commands.commands_in(command, files)
    if obstacle := commands.obstacle(found):
        recipe.check = None
        recipe.not_replayed.append(f"The command {command} was not replayed: {obstacle}.")
        return recipe
    recipe.check = Script(run=command)
    if commands.is_install(found):
        recipe.setup = []  # it would fail in just the same way
    # These fetch for themselves, and fetching beforehand could fix the lockfile that they reject.
    fetchers = {one.words[0] for one in found} & {"go", "cargo"}
    recipe.setup = [script for script in recipe.setup if script.run.split()[0] not in fetchers]
    return recipe


def _job_recipe(files: ProjectFiles, job: CiJob, config: RepositoryConfig) -> Recipe:
    """Builds the recipe from the workflow, or else the log. Raises UnreadableError."""
    try:
        recipe = _from_steps(files, job, config)
        recipe.model_dump_json()  # fails on half a surrogate pair, which YAML and JSON can spell
    except (ValueError, RecursionError):
        raise UnreadableError(f"{job.workflow_path} holds a value that cannot be used") from None
    return recipe


def _from_steps(files: ProjectFiles, job: CiJob, config: RepositoryConfig) -> Recipe:
    history = StepHistory(job)
    matrix_job, notes = _find_job(files, job, history)
    planner = Planner(files, history, matrix_job)
    steps = planner.plan()
    recipe = Recipe(not_replayed=notes, environment=_github_variables(job) | planner.environment)
    _add_checkout(recipe, planner)
    _add_runner(recipe, matrix_job, job)
    failed = _failed_step(steps, files, history)
    for step in takewhile(lambda step: step is not failed, steps):
        if config.setup is None:
            _add_setup(recipe, step, files, failed)
        else:
            recipe.toolchains += filter(None, [step.toolchain])
    if not config.test:
        _add_check(recipe, failed, files, history)
    return point_at_loopback(recipe, matrix_job)


def _base_revision(job: CiJob | None) -> str:
    return f"origin/{job.base_branch}" if job and job.base_branch else "HEAD~1"


def _github_variables(job: CiJob) -> dict[str, str]:
    """GitHub's variables, less those such as GITHUB_SHA that would defeat the cache."""
    return {
        "CI": "true",
        "GITHUB_ACTIONS": "true",
        "GITHUB_REPOSITORY": job.repository,
        "GITHUB_EVENT_NAME": job.event,
        "GITHUB_BASE_REF": job.base_branch,
        "RUNNER_OS": "Linux",
    }


def _find_job(files: ProjectFiles, job: CiJob, history: StepHistory) -> tuple[MatrixJob, list[str]]:
    contexts = job_contexts(files, job)
    try:
        return find_job(files, job.workflow_path.partition("@")[0], job.name, contexts), []
    except UnreadableError as error:
        if not history.has_log:
            raise
        note = f"{error}, so the steps come from the log, without their folders or services."
        definition = JobDefinition(steps=history.steps())
        return MatrixJob(Workflow(jobs={}), definition, contexts, ()), [note]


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


def _add_runner(recipe: Recipe, matrix_job: MatrixJob, job: CiJob) -> None:
    if other := next((x for x in job.labels if re.search("windows|macos", x, re.IGNORECASE)), None):
        recipe.not_replayed.append(f"The job ran on {other}, and was replayed on Linux.")
    if image := fill(matrix_job.definition.container.image, matrix_job.contexts):
        recipe.not_replayed.append(f"The job's container, {image}, was not used.")
        recipe.toolchains += filter(None, [image_toolchain(image)])
    recipe.toolchains += filter(None, [python_chosen_by_uv(job.log)])
    add_services(recipe, matrix_job)


def _failed_step(
    steps: list[PlannedStep], files: ProjectFiles, history: StepHistory
) -> PlannedStep | None:
    """Picks by the API's list of steps first, since a step that passed can log an error too."""
    listed = [step for step in steps if step.listed_as_failed]
    logged = [step for step in steps if step.logged_an_error]
    if both := [step for step in listed if step.logged_an_error]:
        return both[0]
    if not listed and (logged or history.failed_step):
        return logged[-1] if logged else None
    scripts = [step for step in listed or steps if step.script]
    found = ((step, commands.commands_of([step.script], files)) for step in scripts)
    tests = [step for step, its_commands in found if commands.uses(its_commands, commands.TEST)]
    return next(reversed(tests or scripts or listed), None)


def _add_check(
    recipe: Recipe, failed: PlannedStep | None, files: ProjectFiles, history: StepHistory
) -> None:
    if failed and (failed.script or failed.obstacle):
        recipe.check = _script_of(recipe, failed, files)
    else:
        name = f'"{history.failed_step}"' if history.failed_step else "that failed"
        recipe.not_replayed.append(f"The step {name} is not among those that can be replayed.")


def _add_setup(
    recipe: Recipe, step: PlannedStep, files: ProjectFiles, failed: PlannedStep | None
) -> None:
    found = commands.commands_of([step.script], files)
    if commands.uses(found, commands.UPLOAD) and commands.only(found, commands.UPLOAD):
        return
    if found and _only_checks(step, found) and not (failed and "cov" in failed.name.lower()):
        _add_tools(recipe, step)
    elif script := _script_of(recipe, step, files):
        recipe.setup.append(script)


def _only_checks(step: PlannedStep, found: list[commands.ShellCommand]) -> bool:
    """Whether the step only lints or tests, and so leaves nothing that later steps need."""
    checks = (commands.LINT, commands.TEST)
    if commands.uses(found, commands.INSTALL) or _PREPARING_NAME.search(step.name):
        return False
    words = (word for command in found for word in (*command.words, *command.parsed.outputs))
    if any(re.search(r"GITHUB_(ENV|PATH|OUTPUT)|--notest|build", word) for word in words):
        return False
    named = bool(_CHECKING_NAME.search(step.name))
    return commands.uses(found, *checks) and (named or commands.only(found, *checks))


def _add_tools(recipe: Recipe, step: PlannedStep) -> None:
    recipe.toolchains += filter(None, [step.toolchain])
    recipe.setup += filter(None, [step.install])


def _script_of(recipe: Recipe, step: PlannedStep, files: ProjectFiles) -> Script | None:
    """Adds what the step needs to the recipe, or why it is left out."""
    obstacle = step.obstacle or commands.obstacle(commands.commands_of([step.script], files))
    if step.script and _PUBLISHING_NAME.match(step.name):
        obstacle = commands.PUBLISHES
    if obstacle:
        recipe.not_replayed.append(f'The step "{step.name}" was not replayed: {obstacle}.')
        return None
    _add_tools(recipe, step)
    if step.script:
        recipe.not_replayed += [f"{name} had no value in the replay." for name in step.missing]
    return step.script
