"""Derives a recipe from the workflow, the project's files and the repository's configuration."""

from pathlib import Path

from app.domain.recipe import CiJob, Recipe, Script
from app.fix.replay import commands
from app.fix.replay.files import ProjectFiles, UnreadableError
from app.fix.replay.hosted_runner import adapt_to_sandbox
from app.fix.replay.infer import infer_recipe
from app.fix.replay.job import base_revision, job_recipe
from app.fix.replay.planner import DEFAULT_SHELL
from app.settings.repository import RepositoryConfig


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


def _derive(
    files: ProjectFiles, job: CiJob | None, config: RepositoryConfig, command: str | None
) -> Recipe:
    try:
        recipe = job_recipe(files, job, config) if job else _without_workflow(files, command)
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
    return adapt_to_sandbox(recipe, files, base_revision(job))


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
