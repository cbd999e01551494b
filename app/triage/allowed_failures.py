"""Jobs with `continue-on-error`. GitHub lists them as failed, and only their workflow tells."""

import asyncio
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from app.domain.incidents import Closure
from app.errors import RefusedError
from app.fix.replay.files import ProjectFiles, UnreadableError
from app.fix.replay.legs import continues_on_error, list_legs
from app.fix.replay.values import Partial
from app.fix.replay.workflow import Workflow, read
from app.github.models import FAILED, PASSED, Job, WorkflowRun
from app.github.reader import Reader
from app.repo_context import RepoContext
from app.triage.results import open_ledger
from app.triage.scopes import ResultScope

MOST_WORKFLOWS = 50

_WORKFLOW_FILE = re.compile(r"\.github/workflows/[^/]+\.ya?ml")


async def allowed_to_fail(
    reader: Reader, run: WorkflowRun, jobs: list[Job]
) -> dict[str, bool | None]:
    """For the name of each failed job. None where it is not known."""
    names = {job.name for job in jobs if job.conclusion in FAILED}
    if run.conclusion == PASSED or not names:
        return dict.fromkeys(names, True)
    is_to_blame = run.conclusion in FAILED and all(job.conclusion != "cancelled" for job in jobs)
    if is_to_blame and len(names) == 1:
        return dict.fromkeys(names, False)
    allowed = await _as_the_workflow_says(reader, run, names)
    # A pull request's run follows its merge commit's workflow, which can differ from its head's.
    return dict.fromkeys(names, False) if is_to_blame and all(allowed.values()) else allowed


async def drop_allowed_failures(
    repo: RepoContext, places: list[ResultScope], run: WorkflowRun, names: Collection[str]
) -> None:
    """Closes what these jobs opened before they were allowed to fail, or were known to be."""
    store = repo.store.incidents
    for place in places if names else []:
        dropped = [
            failed
            for incident in await store.get_many((await store.board(place.scope)).open)
            for failed in incident.sightings.values()
            if failed.name in names
            and failed.actions
            and (failed.actions.workflow_path, failed.actions.event) == (run.file, run.event)
            and (place.pull or await repo.read.is_ancestor(failed.commit, of=run.head_sha))
        ]
        if dropped:
            async with open_ledger(repo, place.scope) as ledger:
                for failed in dropped:
                    ledger.drop(failed, Closure.ALLOWED)


async def _as_the_workflow_says(
    reader: Reader, run: WorkflowRun, names: set[str]
) -> dict[str, bool | None]:
    contexts = {"github": Partial({"event_name": run.event})}
    with TemporaryDirectory() as folder, suppress(RefusedError, UnreadableError):
        files = ProjectFiles(Path(folder))
        await _fetch_workflows(reader, run, files, with_called=any(" / " in n for n in names))
        legs = await asyncio.to_thread(list_legs, files, run.file, contexts)
        return {name: continues_on_error(legs, name) for name in names}
    return dict.fromkeys(names)


async def _fetch_workflows(
    reader: Reader, run: WorkflowRun, files: ProjectFiles, *, with_called: bool
) -> None:
    commit = None if run.is_of_default_workflow else run.head_sha
    (files.root / ".github/workflows").mkdir(parents=True)
    paths = [run.file]
    for path in paths:  # It grows by the workflows that each one calls.
        content = await reader.file(path, commit) if _WORKFLOW_FILE.fullmatch(path) else None
        if content is None:
            continue
        (files.root / path).write_bytes(content)
        if with_called:
            jobs = (await asyncio.to_thread(read, Workflow, files, path)).jobs.values()
            called = {job.uses.removeprefix("./") for job in jobs if job.uses} - set(paths)
            paths += sorted(called)[: MOST_WORKFLOWS - len(paths)]
