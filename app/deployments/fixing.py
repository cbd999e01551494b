"""What a fix of a deployed commit does differently: its precondition, launch and recipe."""

import posixpath
from contextlib import suppress
from pathlib import Path

from app.context import RepoContext
from app.domain.fix import LaunchTarget, Outcome, RunEnded
from app.domain.incidents import CheckResult, Incident, Scope, ScopeKind
from app.domain.recipe import Recipe, Script
from app.domain.runs import Run
from app.fix.replay import derive_recipe
from app.settings.repository import RepositoryConfig
from app.settings.services import Service, require_service
from app.tools.tool import CallFailedError
from app.tools.workloads.examination import examine
from rules.evidence import Finding
from rules.service.facts import Stage
from rules.service.findings import DANGLING, OUTSIDE_THE_CODE, is_quoted


def service_in(repo: RepoContext, scope: Scope) -> Service | None:
    if scope.kind is not ScopeKind.ENVIRONMENT:
        return None
    if scope.service:
        return require_service(repo.settings.services, scope.service)
    return Service(repository=repo.repository.full_name, environment=scope.name)


async def require_fault_in_code(repo: RepoContext, run: Run, incident: Incident) -> None:
    """Ends the run if the rules find a cause outside the code, unless it has a hint."""
    service, source = service_in(repo, run.scope), incident.source
    if service is None or source is None or run.hint:
        return
    known = (each for each in incident.failure.findings if each.rule in OUTSIDE_THE_CODE)
    cause = None if incident.failure.in_code else next(known, None)
    if cause := cause or await _cause_now(repo, service, incident, source):
        raise RunEnded(Outcome.NOT_CODE, f"{cause.message} To fix it, run `{cause.next}`.")


async def _cause_now(
    repo: RepoContext, service: Service, incident: Incident, source: CheckResult
) -> Finding | None:
    if not service.has_workload or source.stage is Stage.BUILD:
        return None
    with suppress(CallFailedError):  # The incident's own evidence still stands.
        cause = (await examine(repo.settings, service, repo.redactor)).report.outside_cause
        if cause and incident.is_logged_error:
            # One pod that cannot be scheduled does not explain an exception in another.
            logged = "\n".join(line.text for line in incident.evidence.excerpt)
            return cause if cause.rule == DANGLING and is_quoted(cause, logged) else None
        return cause
    return None


def launch_target(repo: RepoContext, incident: Incident) -> LaunchTarget | None:
    """A recurring error comes from a service that starts, so only a test can show it."""
    service, source = service_in(repo, incident.scope), incident.source
    if service is None or source is None or incident.is_logged_error:
        return None
    return LaunchTarget(service, source.stage)


def service_recipe(
    service: Service, checkout: Path, config: RepositoryConfig, command: str | None
) -> Recipe:
    """Sets a service up from its own folder's files."""
    if not _is_inside(checkout / service.folder, checkout):
        return derive_recipe(checkout, None, config, command)

    def moved(script: Script) -> Script:
        directory = posixpath.normpath(posixpath.join(service.folder, script.directory))
        return script.model_copy(update={"directory": directory})

    return derive_recipe(checkout / service.folder, None, config, command).with_scripts(moved)


def _is_inside(folder: Path, checkout: Path) -> bool:
    """A link in the repository could lead anywhere on the worker."""
    return folder.is_dir() and folder.resolve().is_relative_to(checkout.resolve())
