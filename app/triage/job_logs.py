"""Runs the rules on a failed check's log or message, and waits for logs that are late."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import timedelta
from itertools import zip_longest
from tempfile import TemporaryFile
from typing import BinaryIO, Protocol

from app.context import RepoContext
from app.domain.ids import digest
from app.domain.incidents import CheckResult
from app.errors import RefusedError, UnavailableError
from app.github.api import NotFoundError
from app.github.models import Job
from app.github.reader import Reader
from app.queue.jobs import JobKind
from app.repo_config import read_config, triage_config
from app.settings.loading import SettingsError
from app.triage.ledger import Observation
from rules.catalog import Rule
from rules.evidence import MAX_MESSAGE_CHARS, Cause, Evidence, Failure, Triage
from rules.secrets import Redactor
from rules.triage import UnreadableLog, triage

LOG_DELAY = timedelta(seconds=10)
"""How long after its job a log usually takes to appear."""
LOG_AWAITED_FOR = timedelta(minutes=30)
ISSUE_WAITS_FOR = timedelta(minutes=2)
"""A comment can be edited once the log has come, but an issue would have to be replaced."""


class LogSource(Protocol):
    """An installed repository, or one that is read with a person's token."""

    @property
    def read(self) -> Reader: ...

    @property
    def redactor(self) -> Redactor: ...


async def repository_rules(repo: RepoContext, commit: str | None = None) -> list[Rule]:
    """The repository's own rules, read once for all the results of one commit."""
    try:
        config = await (triage_config(repo, commit) if commit else read_config(repo))
    except (SettingsError, RefusedError):
        return []  # The built-in rules still have something to say.
    return [rule.compiled() for rule in config.rules]


async def observe_job(
    repo: LogSource, job: Job, commit: str, rules: list[Rule], message: str = ""
) -> list[Observation]:
    """The failures in a job's log or, where that is missing, in its annotations."""
    # The legs of a matrix differ only in the brackets after their name.
    fallback_identity = digest(re.sub(r" \(.*\)$", "", job.name), job.failed_step)
    if job.conclusion == "timed_out":  # Its log only says that it was cancelled.
        message = message or await annotated_errors(repo, job.check_id)
    may_come = False
    try:
        with TemporaryFile() as log:
            await repo.read.save_log(job.id, log)
            found = await _triage(repo, log, rules)
        return observations(found, fallback_identity, Evidence(commit, message))
    except NotFoundError:
        if job.ended_within(LOG_DELAY):
            raise UnavailableError("A job's log is not there yet.") from None
        may_come = job.ended_within(LOG_AWAITED_FOR)
        gap = "GitHub has no log for this job: it has expired, or the runner never sent it."
    except RefusedError as refusal:
        gap = f"The log could not be fetched. {refusal}"
    except UnreadableLog as error:
        gap = f"The log could not be read: {str(error).rstrip('.')}."
    # A lost runner leaves no log, but GitHub says so in an annotation.
    message = "\n".join(filter(None, [message, await annotated_errors(repo, job.check_id)]))
    found = await triage_message(repo, message, rules, job.name)
    awaits_log = may_come and found.failures[0].cause is not Cause.INFRASTRUCTURE
    if awaits_log:
        gap = "GitHub has no log for this job yet. Autofix reads it when it comes."
    seen = observations(found, fallback_identity, Evidence(commit, message))
    return [replace(each, gap=gap, awaits_log=awaits_log) for each in seen]


async def observe_message(
    repo: RepoContext, result: CheckResult, message: str, *, is_specific: bool = True
) -> list[Observation]:
    """The failures in a check's message. A vague one ("Build failed") gets no fingerprint."""
    message, rules = repo.redactor.redact(message), await repository_rules(repo, result.commit)
    found = await triage_message(repo, message, rules, result.name)
    if not is_specific and found.failures[0].cause is Cause.UNKNOWN:
        failure = Failure(Cause.UNKNOWN, found.failures[0].summary)
        found = replace(found, failures=(failure,), signatures=())
    return observations(found, digest(result.check), Evidence(result.commit, message))


async def await_missing_log(
    repo: RepoContext, key: str, job: Job, seen: list[Observation], *, opens_issue: bool
) -> list[Observation]:
    """Queues a run or a deployment, by its `key`, to be read again if a log is missing.

    Returns what to report meanwhile.
    """
    if not any(each.awaits_log for each in seen):
        return seen
    await repo.store.awaits_log(key).set()
    await repo.jobs.wake(JobKind.LOG, key)
    return [] if opens_issue and job.ended_within(ISSUE_WAITS_FOR) else seen


@asynccontextmanager
async def reading_again(repo: RepoContext, key: str) -> AsyncIterator[None]:
    """Raises, so that the queue tries again later, if the block still misses a log."""
    await repo.store.awaits_log(key).clear()
    yield
    if await repo.store.awaits_log(key).is_set():
        raise UnavailableError("A job's log is not there yet.")


async def annotated_errors(repo: LogSource, check: int) -> str:
    try:
        annotations = await repo.read.annotations(check)
    except RefusedError:
        return ""
    errors = (
        each.message if each.path == ".github" else f"{each.path}:{each.start_line}: {each.message}"
        for each in annotations
        if each.annotation_level == "failure"
    )
    return repo.redactor.redact("\n".join(errors))


async def triage_log(repo: LogSource, log: str, rules: list[Rule], name: str) -> Triage:
    try:
        return await _triage(repo, log.encode(), rules)
    except UnreadableLog:
        return Triage((Failure(Cause.UNKNOWN, f"{name} failed, and gave no reason."),), ())


async def triage_message(repo: LogSource, message: str, rules: list[Rule], name: str) -> Triage:
    found = await triage_log(repo, message, rules, name)
    if len(message) > MAX_MESSAGE_CHARS or not found.excerpt:
        return found
    first, *others = found.failures
    if first.cause is Cause.UNKNOWN and "\n" not in message.strip():
        first = Failure(first.cause, message.strip(), first.fingerprint)  # It is its own summary.
    return replace(found, failures=(first, *others), excerpt=())


def observations(found: Triage, fallback_identity: str, known: Evidence) -> list[Observation]:
    evidence = replace(
        known,
        message=known.message[:MAX_MESSAGE_CHARS],
        excerpt=found.excerpt,
        command=found.command,
        tally=found.tally,
    )
    return [
        Observation(
            failure.fingerprint or fallback_identity,
            replace(evidence, failures=(failure,), signature=signature),
            passes=found.passes,
        )
        for failure, signature in zip_longest(found.failures, found.signatures)
    ]


async def _triage(repo: LogSource, log: bytes | BinaryIO, rules: list[Rule]) -> Triage:
    return await asyncio.to_thread(triage, log, rules, repo.redactor, comparable=True)
