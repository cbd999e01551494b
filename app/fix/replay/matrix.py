"""Expands a workflow's matrices and reusable workflows into jobs, and finds a job by its name."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import product

from app.fix.replay.expressions import Contexts, evaluate_condition, fill, resolve, split
from app.fix.replay.files import ProjectFiles, UnreadableError, WorkLimit, dig
from app.fix.replay.values import UNKNOWN, PartialContext, to_text
from app.fix.replay.workflow import JobDefinition, Workflow, read

MAX_COMBINATIONS = 1024
MAX_JOBS = 4096
MAX_CALL_DEPTH = 10
MAX_NAME_CHARS = 1000


@dataclass(frozen=True)
class MatrixJob:
    """One job with one set of matrix values."""

    workflow: Workflow
    definition: JobDefinition
    contexts: Contexts
    names: tuple[str, ...]
    """What GitHub may call it. A name ends in `*` where the rest is unknown."""


def find_job(files: ProjectFiles, path: str, name: str, contexts: Contexts) -> MatrixJob:
    if closest := _closest(list_jobs(files, path, contexts), name):
        return closest[0]
    raise UnreadableError(f"{path} does not hold the steps of the job {name}")


def list_jobs(files: ProjectFiles, path: str, contexts: Contexts) -> list[MatrixJob]:
    """The workflow's jobs, and those of the local workflows that they call."""
    visits = WorkLimit(MAX_JOBS)

    @cache
    def read_called(uses: str) -> Workflow | None:
        with suppress(UnreadableError):
            return read(Workflow, files, uses)
        return None

    def expand(
        workflow: Workflow, inputs: object, callers: tuple[str, ...], depth: int
    ) -> Iterator[MatrixJob]:
        outer = {**contexts, "inputs": inputs}
        for key, job in visits.take(workflow.jobs.items()):
            for matrix, shown in visits.take(_combinations(resolve(job.strategy.matrix, outer))):
                inner = {**outer, "matrix": matrix}
                own = _names((job.name or key)[:MAX_NAME_CHARS], inner, [shown, matrix])
                names = tuple({_called_name(by, name): None for by in callers for name in own})
                if not job.uses:
                    yield MatrixJob(workflow, job, inner, names)
                elif depth < MAX_CALL_DEPTH and (called := read_called(job.uses)):
                    yield from expand(called, _inputs(called, job, inner), names, depth + 1)

    top = read(Workflow, files, path)
    has_inputs = dig(top.on, "workflow_dispatch", "inputs")
    return list(expand(top, PartialContext({}) if has_inputs else {}, ("",), 0))


def continues_on_error(jobs: list[MatrixJob], name: str) -> bool | None:
    """Whether the job of this name may fail, or None if the jobs that it could be disagree."""
    closest = _closest(jobs, name)
    if not closest and " / " in name:
        return None  # It is in a workflow that another repository holds.
    answers = {
        evaluate_condition(job.definition.continue_on_error, job.contexts)
        for job in closest or jobs
    }
    if answers == {False}:
        return False
    return True if closest and answers == {True} else None


def _closest(jobs: list[MatrixJob], name: str) -> list[MatrixJob]:
    scores = [max(_match_score(candidate, name) for candidate in job.names) for job in jobs]
    best = max([0, *scores])
    return [job for job, score in zip(jobs, scores, strict=True) if score == best]


def _match_score(candidate: str, name: str) -> float:
    if candidate == name:
        return math.inf
    if name.endswith("...") and candidate.startswith(name[:-3]):  # GitHub cuts long names
        return len(name)
    return len(candidate) if candidate.endswith("*") and name.startswith(candidate[:-1]) else -1


def _called_name(caller: str, name: str) -> str:
    if caller.endswith("*"):
        return caller
    return f"{caller} / {name}" if caller else name


def _inputs(called: Workflow, caller: JobDefinition, contexts: Contexts) -> object:
    declared = dig(called.on, "workflow_call", "inputs")
    defaults = {key: dig(declared, key, "default") for key in _table(declared)}
    return resolve(defaults | caller.inputs, contexts)


def _names(template: str, contexts: Contexts, matrices: list[object]) -> list[str]:
    """What GitHub may call a job. It adds the matrix values to a name that uses none."""
    name = fill(template, contexts)
    if name is None:
        return [split(template)[0] + "*"]
    try:
        suffixes = [", ".join(filter(None, _leaves(matrix))) for matrix in matrices]
    except TypeError:
        return [name.strip(), f"{name} (*"]
    names = [f"{name} ({suffix})" for suffix in suffixes if suffix]
    return [name.strip(), *names] if "${{" in template or not names else names


def _leaves(value: object) -> list[str]:
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [leaf for item in items for leaf in _leaves(item)]
    return [to_text(value)]


def _combinations(matrix: object) -> Sequence[tuple[object, object]]:
    """Each combination's values, and those of them that come from the matrix's own lists."""
    if matrix is None:
        return [({}, {})]
    lists = {key: value for key, value in _table(matrix).items() if isinstance(value, list)}
    includes, excludes = lists.pop("include", []), lists.pop("exclude", [])
    size = math.prod(map(len, lists.values())) * (1 + len(includes) + len(excludes))
    if matrix is UNKNOWN or UNKNOWN in _table(matrix).values() or size > 16 * MAX_COMBINATIONS:
        return [(UNKNOWN, UNKNOWN)]
    rows = [dict(zip(lists, row, strict=True)) for row in product(*lists.values()) if row]
    rows = [row for row in rows if not any(_within(exclude, row) for exclude in excludes)]
    combinations = [(dict(row), row) for row in rows]
    added = []
    for include in map(_table, includes):
        fitting = [
            values
            for values, row in combinations
            if all(row.get(key, value) == value for key, value in include.items())
        ]
        for values in fitting:
            values.update(include)
        if not fitting:
            added.append((include, include))
    return [*combinations, *added][:MAX_COMBINATIONS]


def _within(part: object, whole: object) -> bool:
    if isinstance(part, dict):
        return all(_within(value, dig(whole, key)) for key, value in part.items())
    return part == whole


def _table(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}
