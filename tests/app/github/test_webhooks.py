import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from app.domain.events import Event
from app.github.webhooks import DeliveryReader, MalformedPayloadError
from rules.secrets import Redactor

APP = {"id": 7, "slug": "autofix"}
CHECK = {"id": 1, "app": APP, "external_id": "2", "check_suite": {"head_branch": "main"}}
RUN = {"id": 1, "path": "ci.yml", "event": "push", "head_branch": "main", "head_sha": "a"}
JOB = {"id": 1, "run_id": 2, "name": "test", "head_branch": "main", "conclusion": "failure"}
COMMENT = {"id": 1, "body": "/autofix", "created_at": "2027-01-04T12:00:00Z"}
REPOSITORY = {"id": 1, "full_name": "a/b", "default_branch": "main", "private": True}
COMMON = {
    "installation": {"id": 1},
    "repository": REPOSITORY | {"html_url": "https://a.test", "clone_url": "https://a.test"},
    "sender": {"login": "alice", "type": "User"},
}
DELIVERIES = [
    (name, ({"action": action} if action else {}) | fields | COMMON)
    for name, action, fields in [
        ("workflow_job", "completed", {"workflow_job": JOB}),
        ("workflow_run", "completed", {"workflow_run": RUN | {"conclusion": "success"}}),
        ("check_run", "completed", {"check_run": CHECK | {"app": None}}),
        (
            "check_run",
            "requested_action",
            {"check_run": CHECK, "requested_action": {"identifier": "fix"}},
        ),
        (
            "status",
            None,
            {"state": "error", "sha": "a", "branches": [{"name": "b", "commit": {"sha": "a"}}]},
        ),
        ("pull_request", "edited", {"pull_request": {"number": 1}, "changes": {"base": {}}}),
        (
            "issue_comment",
            "created",
            {"issue": {"number": 1}, "comment": COMMENT},
        ),
        ("issues", "closed", {"issue": {"number": 1, "user": None}}),
        ("delete", None, {"ref": "draft", "ref_type": "branch"}),
        ("installation_repositories", "removed", {"repositories_removed": [{"id": 1}]}),
    ]
]
ODD = [
    None,
    True,
    -1,
    10**30,
    1.5,
    "",
    "²",
    "\0",
    "\ud800",
    "/autofix \ud800",
    [],
    [[]],
    {},
    {"id": {}},
]
READER, EVENTS = DeliveryReader("7", Redactor()), TypeAdapter(Event)


def places_in(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places_in(node[key])


def check(name, payload):
    """It is refused by name, or needs no work, or gives an event that the queue can carry."""
    try:
        event = READER.read(name, "guid", payload)
    except MalformedPayloadError:
        return "malformed"
    if event is None:
        return "none"
    assert READER.reads(name, payload.get("action"))
    assert not READER.skips(name, json.dumps(payload).encode())
    assert EVENTS.validate_python(json.loads(json.dumps(event.model_dump(mode="json")))) == event
    return "event"


@pytest.mark.parametrize(("name", "payload"), DELIVERIES)
def test_a_delivery_with_only_the_fields_that_github_promises_is_an_event(name, payload):
    assert check(name, payload) == "event"


@settings(max_examples=300)
@given(st.sampled_from(DELIVERIES), st.data())
def test_a_damaged_delivery_is_refused_or_gives_a_sound_event(delivery, data):
    name, payload = copy.deepcopy(delivery)
    places = list(places_in(payload))
    node, key = places[data.draw(st.integers(0, len(places) - 1))]
    if data.draw(st.booleans()):
        node[key] = data.draw(st.sampled_from(ODD))
    else:
        del node[key]
    check(name, payload)
