"""Saved output, damaged at random: nothing crashes or grows, and no secret gets through."""

import json
from contextlib import suppress

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.compact.azure import compact_azure
from rules.compact.kubectl import compact_kubectl
from rules.compact.logs import compact_log
from rules.compact.truncation import MAX_CHARS, fit
from rules.compact.web import compact_response
from rules.secrets import MARK, Redactor
from rules.service.facts import UnreadableState
from rules.service.output import groups_of, read_state
from rules.service.verdict import assess_health

QUICK = settings(max_examples=100)
TOKEN = "ghp_" + "a1B2c3" * 5 + "S3cr3t"
"""Known by its looks, wherever it stands."""
VARIABLE = {"name": "DB_PASSWORD", "value": "swordfish"}
"""Known only by its name."""

STATUS = {"name": "app", "restartCount": 4, "state": {"waiting": {"reason": "CrashLoopBackOff"}}}
POD = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "api", "ownerReferences": [{"kind": "Job", "name": "api"}]},
    "spec": {"containers": [{"name": "app", "env": [{"name": "URL", "value": "$(HOST)"}]}]},
    "status": {"conditions": [{"type": "Ready", "status": "False"}], "containerStatuses": [STATUS]},
}
DOCUMENTS = [
    POD,
    {"apiVersion": "v1", "kind": "List", "items": [POD, {"kind": "Event", "message": "Failed"}]},
    [{"Name": "/api", "State": {"Status": "exited", "ExitCode": 1}, "Config": {"Env": ["A=${B}"]}}],
    [{"name": "web", "sku": {"name": "B1"}, "properties": {"state": "Failed"}}, {"id": "/a/b"}],
]
TEXTS = [
    "NAME   READY   STATUS    RESTARTS\napi    0/1     Error     4\nweb    1/1     Running   0\n",
    "Name:  api\nStatus:  Failed\nEvents:\n  Type  Reason\n  ----  ------\n  Warning  BackOff\n",
    'INFO up\nTraceback (most recent call last):\n  File "a.py", line 1\nKeyError: 1\n' * 30,
]
ODD = [None, True, 0, -1, 1e99, "", "Pod", "Event", "Failed", "`", [], {}, [{}], [[]], {"a": None}]
SECRETS = [TOKEN, f"{'x ' * 190}{TOKEN}", VARIABLE, {"env": [VARIABLE]}, {"password": "swordfish"}]


def places(node):
    if isinstance(node, dict | list):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from places(node[key])


def damaged_document(chance):
    document = json.loads(json.dumps(chance.choice(DOCUMENTS)))
    everywhere = list(places(document))
    for parent, key in chance.sample(everywhere, chance.randint(1, 3)):
        parent[key] = chance.choice([*ODD, *SECRETS * 3, [parent[key]] * 9])
    spellings = [json.dumps, lambda value: json.dumps(value, indent=4), yaml.safe_dump]
    text = chance.choice(spellings)(document)
    return chance.choice([text, text, text, text[: chance.randrange(len(text))]])


def damaged_text(chance):
    lines = chance.choice(TEXTS).split("\n")
    for at in sorted(chance.sample(range(len(lines)), 3), reverse=True):
        line, column = lines[at], chance.randint(0, 60)
        cut, planted = line[:column], f"{line[:column]} {TOKEN} {line[column:]}"
        changes = [[""], [cut], [line] * 30, [planted], [line, "  DB_PASSWORD:  swordfish"]]
        lines[at : at + 1] = chance.choice(changes)
    return "\n".join(lines)


def assert_no_secret(result):
    assert "S3cr3t" not in result
    assert "swordfish" not in result


@QUICK
@given(st.randoms(use_true_random=True), st.sampled_from([damaged_document, damaged_text]))
def test_compaction(chance, damaged):
    output = damaged(chance)
    secrets = output.count("sword") + 1  # The last may be cut short.
    for compact in (compact_kubectl, compact_azure, compact_response, compact_log):
        result = fit(compact(output, Redactor()))
        assert len(result) <= min(len(output) + len(MARK) * secrets, MAX_CHARS)
        assert_no_secret(result)


@QUICK
@given(st.randoms(use_true_random=True))
def test_verdict(chance):
    saved, logs = damaged_document(chance), groups_of(damaged_text(chance), Redactor())
    with suppress(UnreadableState):
        checkup = assess_health(read_state(saved), Redactor(), logs=logs)
        assert checkup == assess_health(read_state(saved), Redactor(), logs=logs)
        assert checkup.findings or checkup.verdict not in ("attention", "failing")
        assert_no_secret(checkup.text)
