"""Every kind of key in the store, and the record that it holds where that is JSON."""

import json
import re

from pydantic import TypeAdapter

from app.domain.access import ApiToken, AuditEntry, Session
from app.domain.chat import InboxEntry, IncidentRef
from app.domain.events import Event
from app.domain.incidents import Board, Flake, Incident, MergeQueueEntry
from app.domain.posts import Post
from app.domain.proposals import Proposal
from app.domain.repository import Repository
from app.domain.runs import Cancellation, Run
from app.domain.scorecard import RunScore
from app.domain.services import Approval, ErrorLog, ServiceStatus
from app.settings.repository import RepositoryConfig
from app.store.slack import Attempt
from app.store.tables import Arrivals, Flag

OWN = r"autofix:\d+:"
NOTE = OWN + "note:"

RECORDS = {
    OWN + "approval:.*": Approval,
    OWN + "board:.*": Board,
    OWN + "cancellation:.*": Cancellation,
    OWN + "flake:.*": Flake,
    OWN + "incident:.*": Incident,
    NOTE + "config:.*": RepositoryConfig,
    OWN + "post:.*": Post,
    OWN + "run:.*": Run,
    OWN + "score:.*": RunScore,
    "autofix:audit": AuditEntry,
    "autofix:repositories": Repository,
    "autofix:service-errors:.*": ErrorLog,
    "autofix:service-status:.*": ServiceStatus,
    "autofix:session:.*": Session,
    "autofix:slack:action:.*": Proposal,
    "autofix:slack:attempt:.*": Attempt,
    "autofix:slack:event:.*": InboxEntry,
    "autofix:slack:incident-at:.*": IncidentRef,
    "autofix:tokens": ApiToken,
    "arq:job:delivery:.*": Event,
}
PLAIN = (
    *(OWN + name for name in ("flakes", "identity:.*", "list:.*", "recent:.*", "runs:.*")),
    *(OWN + name for name in ("failures:.*", "opening:.*", "model-fixes:.*", "spent:.*")),
    *(OWN + name for name in ("fix-pull:.*", "generation:.*", "transcript:.*")),
    *("autofix:credit", "autofix:ledger", "autofix:ledger:.*", "autofix:spent:day:.*"),
    *("autofix:question:spent:.*", "autofix:metrics", "autofix:format", "autofix:catch-up:until"),
    "autofix:services",
    *("autofix:slack:action-at:.*", "autofix:slack:cooldown:.*", "autofix:slack:waiting"),
    *("autofix:queue:[a-z]+", "autofix:queue:[a-z]+:turns", "arq:job:(?!delivery:).*"),
    "autofix:unfinished-runs",
)
VALUES = {
    OWN + "merge-queue:.*": MergeQueueEntry,
    NOTE + "config:.*": RepositoryConfig,
    NOTE + "workflows:.*": dict[str, str],
    NOTE + "(head-of|passes|rerun):.*": int,
    NOTE + "heads-read-until": float,
    NOTE + "(config-problem|(landed|step):.*)": str,
    NOTE + "(alone|group-of|groups|members):.*": str,
    NOTE + "jobs-ended:.*": Arrivals,
    NOTE + "(has-landings|suites-switched-off)": Flag,
    NOTE + "(failed-lately|pull-has-failed|awaits-log|obeyed|issue-begun):.*": Flag,
    NOTE + "(reported|deployed|fix-deployed|told):.*": Flag,
}
"""A repository's values, flags and indexes. Some take events that a saved store has not seen."""
FLEETING = (
    *(".*lease.*", "arq:in-progress:.*", "arq:retry:.*", "autofix:catch-up:delivery:.*"),
    *("autofix:changed-incidents", "autofix:being-forgotten", "autofix:service-turn:.*"),
)
"""These come and go with the work in hand, so a saved store may lack them."""

NEVER_EXPIRING = {
    "autofix:(format|credit|metrics|catch-up:until)": "It does not grow.",
    "autofix:repositories": "An uninstall takes its own out.",
    "autofix:tokens": "The operator revokes them.",
    "autofix:(queue:[a-z]+|unfinished-runs|slack:waiting)": "It is worked off.",
    "autofix:(changed-incidents|being-forgotten)": "It is worked off.",
}


def matching(patterns, key):
    return [pattern for pattern in patterns if re.fullmatch(pattern, key)]


def records_in(key, kind, value):
    """Each record as it was stored, and as this release would store it after reading it."""
    for pattern in matching(RECORDS, key):
        adapter = TypeAdapter(RECORDS[pattern])
        for stored in _json_in(key, kind, value):
            yield (
                stored,
                adapter.dump_python(adapter.validate_json(json.dumps(stored)), mode="json"),
            )


def _json_in(key, kind, value):
    if key.startswith("arq:"):
        return json.loads(value)["a"]  # The job's arguments.
    if kind == "stream":
        return [json.loads(fields["entry"]) for fields in value.values()]
    return list(map(json.loads, value.values() if kind == "hash" else [value]))
