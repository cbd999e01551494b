import json

import pytest

from rules.compact.azure import compact_azure
from rules.compact.jsonpath import PathError, Template
from rules.compact.kubectl import compact_kubectl
from rules.compact.logs import compact_log
from rules.compact.truncation import MAX_CHARS, fit
from rules.compact.web import html_text
from rules.secrets import Redactor


def kubectl(output):
    text = output if isinstance(output, str) else json.dumps(output, indent=4)
    return fit(compact_kubectl(text, Redactor()), "narrow it")


def pod(number, state):
    status = {"name": "app", "ready": "running" in state, "restartCount": 0, "state": state}
    return {
        "kind": "Pod",
        "metadata": {"name": f"app-{number}"},
        "spec": {"containers": [{"name": "app", "image": "app:1"}]},
        "status": {"phase": "Running", "containerStatuses": [status]},
    }


def test_one_crashing_pod_among_5000_is_at_the_top_of_json():
    pods = [pod(number, {"running": {}}) for number in range(5000)]
    pods[4321] = pod(4321, {"waiting": {"reason": "CrashLoopBackOff"}})
    result = kubectl({"kind": "List", "items": pods})
    assert "1 Pod CrashLoopBackOff, 4999 Pod Running" in result.splitlines()[0]
    assert result.splitlines()[1].startswith("Pod app-4321 CrashLoopBackOff")
    assert len(result) <= MAX_CHARS
    assert result.endswith("narrow it]")


def test_every_one_of_many_broken_pods_says_why():
    killed = {"terminated": {"reason": "OOMKilled", "exitCode": 137}}
    result = kubectl({"items": [pod(number, killed) for number in range(30)]})
    assert result.count("OOMKilled exit=137") == 30


@pytest.mark.parametrize("header", ["NAME       READY   STATUS             RESTARTS\n", ""])
def test_one_crashing_pod_among_5000_is_at_the_top_of_a_table(header):
    rows = [f"error-{number:<4}   1/1     Running            0" for number in range(5000)]
    rows[4321] = "app-4321     0/1     CrashLoopBackOff   9 (1m ago)"
    assert kubectl(header + "\n".join(rows)).splitlines()[2 if header else 0].startswith("app-4321")


@pytest.mark.parametrize(
    ("kind", "body", "facts"),
    [
        (
            "Certificate",
            {
                "status": {
                    "conditions": [
                        {
                            "type": "Ready",
                            "status": "False",
                            "reason": "Expired",
                            "message": "since May",
                        }
                    ]
                }
            },
            ["Ready=False Expired: since May"],
        ),
        ("StatefulSet", {"status": {"replicas": 3, "readyReplicas": 1}}, ["readyReplicas=1"]),
        (
            "Application",
            {
                "status": {
                    "resources": [
                        *[{"name": "fine"}] * 500,
                        {"name": "db", "health": {"status": "Degraded"}},
                    ]
                }
            },
            ["name=db health.status=Degraded", "+489 more"],
        ),
    ],
)
def test_other_kinds_in_trouble_come_first(kind, body, facts):
    items = [{"kind": kind, "metadata": {"name": f"fine-{n}"}, "status": {}} for n in range(300)]
    result = kubectl({"items": [*items, {"kind": kind, "metadata": {"name": "bad"}, **body}]})
    assert result.splitlines()[1].startswith(f"{kind} bad")
    assert [fact for fact in facts if fact not in result] == []


@pytest.mark.parametrize(
    ("body", "fact"),
    [
        ({"kind": "ConfigMap", "data": {"DB_HOST": "", "images": "on"}}, 'DB_HOST="" images=on'),
        (
            {"kind": "NetworkPolicy", "spec": {"podSelector": {}, "ingress": [{}]}},
            "podSelector{} ingress=[{}]",
        ),
        ({"kind": "Ingress", "spec": {"tls": [{"secretName": "shop-tls"}]}}, "secretName=shop-tls"),
        (
            {
                "kind": "CronJob",
                "spec": {
                    "suspend": True,
                    "jobTemplate": {
                        "spec": {
                            "template": {"spec": {"containers": [{"name": "a", "image": "a:1"}]}}
                        }
                    },
                },
            },
            "suspend=true\n container a: image=a:1",
        ),
    ],
)
def test_other_kinds_keep_what_explains_them(body, fact):
    assert fact in kubectl({"metadata": {"name": "x", "uid": "0" * 36}, **body})


def test_an_unknown_azure_type_keeps_its_trouble_and_address():
    def resource(number, **fields):
        filler = {f"option{letter}": "the usual setting" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"}
        return {
            "name": f"bus-{number}",
            "properties": {"fqdn": f"{number}.example", **filler, **fields},
        }

    broken = resource(99, lastRun={"outcome": "quota of 10 reached", "status": "Failed"})
    result = compact_azure(json.dumps([*map(resource, range(50)), broken]), Redactor())
    assert result.splitlines()[2] == "bus-99|99.example|quota of 10 reached|Failed"
    assert "usual" not in result


def test_the_activity_log_says_who_did_what_and_why_it_failed():
    def event(status, message=None):
        return {
            "caller": "deployer",
            "claims": {"aud": "x" * 600},
            "httpRequest": {"uri": "y" * 700},
            "resourceId": "/subscriptions/s/resourceGroups/g/providers/Microsoft.Web/sites/shop",
            "status": {"value": status},
            "properties": {"statusMessage": message},
        }

    result = compact_azure(json.dumps([event("Succeeded"), event("Failed", "quota")]), Redactor())
    assert "caller=deployer resourceId=sites/shop" in result
    assert result.splitlines()[2] == "Failed|quota"


def test_more_security_rules_than_fit():
    rules = [{"priority": n, "access": "Deny", "direction": "Inbound"} for n in range(100, 900)]
    rules[-1]["provisioningState"] = "Failed"
    cut, failed, first, *_ = compact_azure(json.dumps(rules), Redactor()).splitlines()
    assert cut.startswith("[cut: 300 of 800 items")
    assert ("Failed" in failed, first) == (True, "100 Deny Inbound")


def test_a_rare_error_outlasts_a_noisy_log():
    noise = "".join(
        f"INFO {word}{other} done\n"
        for word in "ghijklmnopqrstuvwxyz"
        for other in ("x" * n for n in range(1, 60))
    )
    result = compact_log(f"ERROR disk is full\n{noise}", Redactor())
    assert result.splitlines()[1] == "1x ERROR disk is full"
    assert "entries of other shapes" in result
    assert len(result) <= MAX_CHARS


def test_a_secret_is_hidden_before_anything_cuts_it():
    secret = "held-" + "s" * 900
    event = {"kind": "Event", "message": f"{'x ' * 190}{secret}"}
    assert "held-" not in compact_kubectl(json.dumps(event), Redactor([secret]))
    assert "held-" not in compact_log(f"{'x ' * 50}{secret}\n" * 9, Redactor([secret]))


def test_broken_json_is_only_truncated():
    broken = json.dumps([pod(n, {}) for n in range(200)], indent=4)[:-50]
    assert kubectl(broken).startswith(broken[:7000])


def test_a_path_cannot_multiply_without_end(monkeypatch):
    monkeypatch.setattr("rules.compact.jsonpath.MAX_STEPS", 1000)
    with pytest.raises(PathError, match="too much"):
        Template("{range $[*]}" * 4 + "{end}" * 4).render(list(range(100)))


def test_a_page_keeps_text_that_only_looks_like_a_tag():
    assert html_text("<p>1 <2 is <b>true</b><!-- <p>never closed") == "1 <2 is true"
    assert html_text("<p>" + "<a" * 100_000) == "<a" * 100_000
