import json

from inline_snapshot import snapshot

from app.domain.services import MAX_REPORT_BYTES
from tests.scenarios.services.api import CRASH, autofix, configure, grant, post, report, start
from tests.scenarios.shop import said
from tests.world.github import Step


def test_a_token_from_the_command_line_reports_until_it_is_revoked(unstarted, repo, host):
    stage = unstarted
    configure(stage, health=f"{host.url}/healthz")
    url = stage.serve().url
    made = autofix(stage, "tokens", "create", "deployer", "--scope=report", "--service=api")
    secret = made.stdout.strip()
    call = ("report", "--service=api", f"--commit={repo.resolve()[:8]}")
    sent = autofix(
        stage, *call, "--stage=start", "--log=-", stdin=CRASH, AUTOFIX_URL=url, AUTOFIX_TOKEN=secret
    )
    assert sent.returncode == 0, sent.stderr
    stage.settle()
    assert said(f"{repo.issues[0].title}\n{repo.issues[0].body}") == snapshot("""\
Deployment of api failed (production): KeyError: 'item'
**Failure:** KeyError: 'item'

- The deployment of `api` in `production`, at [`SHA`](https://github.test/acme/shop/commit/SHA), failed. Seen once. It failed at the **start** stage. An earlier deployment still serves.

At `/app/server.py:7`.

<details><summary>Log excerpt</summary>

```text
Traceback (most recent call last):
  File "/app/server.py", line 7, in <module>
    MOST_ITEMS = LIMITS["item"]
KeyError: 'item'
```

</details>

<sub>`/autofix` fixes this. Autofix closes this issue when the failure recovers.</sub>

<!-- autofix:issue:HASH -->\
""")
    assert not any(secret.encode() in stage.redis.dump(key) for key in stage.redis.keys("*token*"))

    diagnosed = autofix(stage, "diagnose", "api")
    assert (diagnosed.returncode, said(diagnosed.stdout)) == snapshot(
        (
            0,
            """\
Verdict: attention
error: The last deployment, of SHA, failed at the start stage: KeyError: 'item'. An earlier one still serves.
  next: git show SHA
""",
        )
    )

    report(stage, status="success", token=secret)
    assert repo.issues[0].state == "closed"
    assert autofix(stage, "tokens", "revoke", "deployer").returncode == 0
    refused = autofix(stage, *call, AUTOFIX_URL=url, AUTOFIX_TOKEN=secret)
    assert (refused.returncode, "token" in refused.stderr) == (1, True)
    not_autofix = autofix(stage, *call, f"--url={host.url}", AUTOFIX_TOKEN=secret)
    assert (not_autofix.returncode, "Reported" in not_autofix.stderr) == (1, False)


def test_a_wrong_report_gets_a_clear_refusal_and_starts_nothing(unstarted, repo):
    stage = unstarted
    configure(stage, "billing")
    start(stage)
    attempts = {
        "no token": {"token": None},
        "bad token": {"token": "afx_guess"},
        "unknown service": {"service": "apj"},
        "another service": {"service": "billing"},
        "not JSON": {"content": b"service=api"},
        "not UTF-8": {"content": b'{"service": "\xff"}'},
        "nested": {"content": b"[" * 100_000},
        "a list": {"content": b"[]"},
        "bad fields": {"commit": "../../x", "stage": "lunch", "logs": ""},
        "no log": {"path": "/api/logs"},
    }
    answers = {name: post(stage, **fields) for name, fields in attempts.items()}
    assert {name: f"{r.status_code} {r.text}" for name, r in answers.items()} == snapshot(
        {
            "no token": "401 The token is missing, unknown or revoked. Send `Authorization: Bearer <token>`.",
            "bad token": "401 The token is missing, unknown or revoked. Send `Authorization: Bearer <token>`.",
            "unknown service": "404 There is no such service. This token reports for api.",
            "another service": "403 This token reports for api.",
            "not JSON": "400 The body: Invalid JSON: expected value at line 1 column 1.",
            "not UTF-8": "400 The body: Invalid JSON: invalid unicode code point at line 1 column 14.",
            "nested": "400 The body: Invalid JSON: recursion limit exceeded at line 1 column 202.",
            "a list": "400 The body: Input should be an object.",
            "bad fields": "400 commit: String should match pattern '^[0-9a-fA-F]{7,40}$'. stage: Input should be 'queue', 'fetch', 'build', 'start', 'health' or 'release'. logs: Extra inputs are not permitted.",
            "no log": "400 log: Field required.",
        }
    )
    assert post(stage, log="x" * MAX_REPORT_BYTES).status_code == 413
    stage.settle()
    assert stage.github.writes == []


def test_a_log_is_fetched_only_from_a_listed_host(unstarted, repo, host):
    stage, host.log = unstarted, CRASH
    configure(stage, "billing", environment="staging")
    start(stage, log_hosts=host.url.removeprefix("http://"))
    repo.deploy("staging").report("error", "Crashed", log_url=f"{host.url}/unlisted")
    stage.settle()
    assert (host.asked, "/unlisted" in repo.issues[0].body) == ([], True)
    repo.deploy().report("error", "Crashed", log_url=f"{host.url}/7")
    stage.settle()
    assert host.asked == ["/7"]
    assert repo.issues[1].title == "Deployment of api failed (production): KeyError: 'item'"

    report(stage, status="success")
    assert [issue.state for issue in repo.issues] == ["open", "closed"]


def test_a_repository_with_no_service_is_one(unstarted, repo):
    stage = unstarted
    stage.serve()
    grant(stage, "acme/shop")
    for _ in range(2):
        report(stage, service="acme/shop", message="No runner took the job", id="7")
    assert "Seen once. It failed at the **queue** stage." in repo.issues[0].body
    repo.deploy().report("success")
    stage.settle()
    assert repo.issues[0].state == "closed"


def test_a_failed_job_names_its_stage_and_what_still_serves(unstarted, repo, host):
    stage, host.status = unstarted, 503
    start(stage, health=f"{host.url}/healthz")
    error = 'Error: building at STEP "COPY carts.py ./": stat /carts.py: no such file or directory'
    run = repo.start_run()
    stage.github.webhooks.hold()
    job = run.finish_job("deploy", "failure", steps=[Step("podman build .", error, exit_code=1)])
    repo.deploy().report("failure", job=job)
    stage.github.webhooks.release(lambda held: held[-1:])
    stage.settle()
    assert "It failed at the **build** stage. **Nothing serves.**" in repo.issues[0].body
    assert "carts.py" in repo.issues[0].body
    diagnosed = autofix(stage, "diagnose", "api", "--json")
    findings = [finding["rule"] for finding in json.loads(diagnosed.stdout)["findings"]]
    assert (diagnosed.returncode, findings) == (
        1,
        ["service.unhealthy", "service.deployment-failed"],
    )
