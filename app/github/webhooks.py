"""Reads GitHub's deliveries into Autofix's own events. Most deliveries are none."""

import hmac
import re
from collections.abc import Callable, Mapping
from typing import Any

from app.domain.commands import parse_button, parse_command
from app.domain.events import (
    AccessRemoved,
    BranchDeleted,
    CheckFinished,
    Command,
    CommandGiven,
    DeploymentFinished,
    DeploymentWaiting,
    Event,
    Happening,
    IssueChanged,
    JobFinished,
    Moment,
    PullRequestChanged,
    RepositoryEvent,
    StatusPosted,
    SuiteQueued,
    Verb,
    WorkflowFinished,
)
from app.domain.repository import Repository
from app.github.models import ACTIONS_APP, ENDED, PASSED
from rules.secrets import Redactor

Payload = Mapping[str, Any]


class MalformedPayloadError(ValueError):
    """A field that GitHub always sends is missing, or of the wrong kind."""


def is_signed(secret: bytes, body: bytes, signature: str) -> bool:
    expected = b"sha256=" + hmac.digest(secret, body, "sha256").hex().encode()
    return hmac.compare_digest(expected, signature.encode())


class DeliveryReader:
    def __init__(self, app_id: str, redactor: Redactor) -> None:
        self._app_id = app_id
        self._redactor = redactor
        self._readers: dict[tuple[str, object], Callable[[Payload, str], Happening | None]] = {
            ("workflow_job", "completed"): self._job,
            ("workflow_run", "completed"): self._workflow,
            ("check_run", "completed"): self._check,
            ("check_run", "requested_action"): self._button,
            ("check_run", "rerequested"): self._button,
            ("check_suite", "requested"): self._suite,
            ("check_suite", "rerequested"): self._suite,
            ("status", None): self._status,
            ("deployment_status", "created"): self._deployment,
            ("deployment_protection_rule", "requested"): self._gate,
            ("pull_request", "opened"): self._pull_request,
            ("pull_request", "reopened"): self._pull_request,
            ("pull_request", "synchronize"): self._pull_request,
            ("pull_request", "closed"): self._pull_request,
            ("pull_request", "edited"): self._new_base,
            ("issues", "closed"): self._issue,
            ("issues", "reopened"): self._issue,
            ("delete", None): self._deletion,
            # Only new comments count: a person with more rights can edit another's.
            ("issue_comment", "created"): self._comment,
            ("pull_request_review_comment", "created"): self._comment,
            ("pull_request_review", "submitted"): self._comment,
        }

    def reads(self, name: str, action: str | None) -> bool:
        return (name, action) in self._readers or name.startswith("installation")

    def skips(self, name: str, body: bytes) -> bool:
        """GitHub writes the action first, so most of what needs no work needs no parsing."""
        opening = re.match(rb'\{"action": ?"(\w+)",', body)
        return opening is not None and not self.reads(name, opening[1].decode())

    def read(self, name: str, delivery: str, payload: Payload) -> Event | None:
        try:
            return self._read(name, delivery, payload)
        except KeyError as error:
            raise MalformedPayloadError(f"The {name} payload has no {error}.") from None
        except (AttributeError, TypeError, ValueError):
            raise MalformedPayloadError(f"The {name} payload is not in GitHub's form.") from None

    def _read(self, name: str, delivery: str, payload: Payload) -> Event | None:
        action = payload.get("action")
        if not payload.get("installation"):
            return None  # Not sent to an App, so there is no token to act with.
        installation = payload["installation"]["id"]
        if (name, action) == ("installation", "deleted"):
            return AccessRemoved(installation=installation, repositories=None)
        if (name, action) == ("installation_repositories", "removed"):
            removed = [repository["id"] for repository in payload["repositories_removed"]]
            return AccessRemoved(installation=installation, repositories=removed)
        reader = self._readers.get((name, action))
        happening = reader(payload, delivery) if reader else None
        if happening is None:
            return None
        repository = Repository(**{**payload["repository"], "installation": installation})
        return RepositoryEvent(repository=repository, happening=happening)

    def _job(self, payload: Payload, _: str) -> Happening | None:
        job = payload["workflow_job"]
        if job["conclusion"] not in ENDED:
            return None
        return JobFinished(
            job_id=job["id"],
            run_id=job["run_id"],
            attempt=job.get("run_attempt", 1),
            name=job["name"],
            branch=job.get("head_branch") or "",
            passed=job["conclusion"] == PASSED,
        )

    def _workflow(self, payload: Payload, _: str) -> Happening:
        run = payload["workflow_run"]
        return WorkflowFinished(
            run_id=run["id"],
            path=run.get("path", ""),
            event=run["event"],
            branch=run["head_branch"] or "",
            commit=run["head_sha"],
            passed=run["conclusion"] in (PASSED, "skipped"),
        )

    def _check(self, payload: Payload, _: str) -> Happening | None:
        check = payload["check_run"]
        if self._is_ours(check) or (check["app"] or {}).get("slug") == ACTIONS_APP:
            return None
        return CheckFinished(check_id=check["id"], branch=check["check_suite"].get("head_branch"))

    def _button(self, payload: Payload, delivery: str) -> Happening | None:
        check, button = payload["check_run"], payload.get("requested_action")
        if not self._is_ours(check):
            return None
        suite_id = None if button else check["check_suite"]["id"]
        if not (check["external_id"] or "").isdigit():
            return SuiteQueued(suite_id=suite_id) if suite_id else None
        command = parse_button(button["identifier"]) if button else Command(verb=Verb.EXPLAIN)
        if command is None:
            return None
        return CommandGiven(
            command=command,
            number=int(check["external_id"]),
            sender=payload["sender"]["login"],
            via="button",
            trigger=delivery,
            suite_id=suite_id,
        )

    def _suite(self, payload: Payload, _: str) -> Happening | None:
        suite = payload["check_suite"]
        if not self._is_ours(suite):
            return None
        return SuiteQueued(suite_id=suite["id"], by_a_push=payload["action"] == "requested")

    def _status(self, payload: Payload, _: str) -> Happening | None:
        if payload["state"] not in ENDED:
            return None
        commit = payload["sha"]
        branches = [each["name"] for each in payload["branches"] if each["commit"]["sha"] == commit]
        return StatusPosted(commit=commit, branches=branches)

    def _deployment(self, payload: Payload, _: str) -> Happening | None:
        if payload["deployment_status"]["state"] not in ENDED:
            return None
        return DeploymentFinished(deployment_id=payload["deployment"]["id"])

    def _gate(self, payload: Payload, _: str) -> Happening:
        """Only the run's id is taken from the callback's address: no token is sent there."""
        _, run, _ = payload["deployment_callback_url"].rsplit("/", 2)
        commit = (payload.get("deployment") or payload).get("sha")
        return DeploymentWaiting(run_id=run, environment=payload["environment"], commit=commit)

    def _pull_request(self, payload: Payload, _: str) -> Happening:
        opened = payload["action"] in ("opened", "reopened")
        return PullRequestChanged(number=payload["pull_request"]["number"], opened=opened)

    def _new_base(self, payload: Payload, delivery: str) -> Happening | None:
        has_new_base = "base" in payload.get("changes", {})
        return self._pull_request(payload, delivery) if has_new_base else None

    def _issue(self, payload: Payload, _: str) -> Happening:
        issue = payload["issue"]
        is_by_a_bot = (issue["user"] or {}).get("type") == "Bot"
        return IssueChanged(number=issue["number"], is_by_a_bot=is_by_a_bot)

    def _deletion(self, payload: Payload, _: str) -> Happening | None:
        return BranchDeleted(name=payload["ref"]) if payload["ref_type"] == "branch" else None

    def _comment(self, payload: Payload, _: str) -> Happening | None:
        if payload["sender"]["type"] == "Bot":  # Autofix itself, or a bot that quotes people.
            return None
        written = payload.get("comment") or payload["review"]
        command = parse_command(written["body"] or "")
        if command is None:
            return None
        on_issue, at = "issue" in payload, written.get("created_at") or written["submitted_at"]
        return CommandGiven(
            command=Command(verb=command.verb, argument=self._redactor.redact(command.argument)),
            number=payload["issue" if on_issue else "pull_request"]["number"],
            sender=payload["sender"]["login"],
            via="comment" if on_issue else "review" if "review" in payload else "review_comment",
            trigger=str(written["id"]),
            moment=Moment.of_comment(written["id"], at) if on_issue else Moment(at=at),
        )

    def _is_ours(self, check: Payload) -> bool:
        app = check["app"] or {}
        return self._app_id in (str(app.get("id")), app.get("client_id"))
