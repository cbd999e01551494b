import hmac
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.scenarios.shop import FIRST_REPORT, fail, open_pull, writes
from tests.world.server import wait_until

PAYLOADS = Path(__file__).parents[3] / "shared/data/webhooks"
MANUAL = Path(__file__).parents[2] / "docs/operations.md"


def deliver(stage, body, event="ping", signature=None):
    digest = hmac.digest(stage.github.app.webhook_secret.encode(), body, "sha256").hex()
    headers = {"X-GitHub-Event": event, "X-Hub-Signature-256": signature or f"sha256={digest}"}
    return httpx.post(stage.github.webhooks.url, content=body, headers=headers).status_code


def test_bad_deliveries(stage):
    assert deliver(stage, b"{}", signature="sha256=00") == 401
    assert deliver(stage, b"{}", signature="sha256=é".encode()) == 401
    assert deliver(stage, b" " * (25 * 1024 * 1024 + 1)) == 413
    for malformed in (b"{", b"[]", b"\xff", b"[" * 100_000):
        assert deliver(stage, malformed) == 400
    assert deliver(stage, b'{"action": "completed", "installation": {"id": 1}}', "check_run") == 400
    assert deliver(stage, b'{"action": "tango", "installation": {"id": 1}}', "dance") == 204
    assert stage.redis.keys("arq:job:*") == []
    assert {call.operation for call in stage.github.calls} <= {"list_deliveries"}


@pytest.mark.skipif(not PAYLOADS.exists(), reason="needs the example payloads")
def test_every_example_payload_is_accepted(unstarted):
    unstarted.serve("--role", "web")
    answers = {
        f"{path.parent.name}/{path.name}": deliver(unstarted, path.read_bytes(), path.parent.name)
        for path in PAYLOADS.glob("*/*.json")
    }
    assert {name: status for name, status in answers.items() if status >= 300} == {}
    assert set(answers.values()) == {202, 204}


def test_without_redis_a_delivery_gets_503(unstarted, repo):
    with socket.socket() as nobody:
        nobody.bind(("127.0.0.1", 0))
        unstarted.variables["AUTOFIX_REDIS_URL"] = f"redis://127.0.0.1:{nobody.getsockname()[1]}"
        server = unstarted.serve()
        open_pull(repo)
        unstarted.github.webhooks.wait()
        assert [delivery.status for delivery in unstarted.github.webhooks.deliveries] == [503]
        assert httpx.get(f"{server.url}/healthz").status_code == 200
        assert httpx.get(f"{server.url}/readyz").status_code == 503


def test_a_redis_that_refuses_writes_is_not_ready(stage):
    ready = f"{stage.servers[0].url}/readyz"
    stage.redis.config_set("maxmemory", 1)
    assert httpx.get(ready).status_code == 503
    stage.redis.config_set("maxmemory", 0)
    assert httpx.get(ready).status_code == 200


def test_a_hangup_stops_the_server_in_good_order(stage):
    assert stage.servers[0].stop(signal.SIGHUP) == 0


def test_an_acknowledged_delivery_outlives_a_killed_redis_and_a_restart(unstarted, repo):
    stage = unstarted
    web = stage.serve("--role", "web")
    fail(open_pull(repo).start_run())
    stage.github.webhooks.wait()
    os.kill(stage.redis.info()["process_id"], signal.SIGKILL)
    assert web.stop() == 0
    stage.serve("--role", "worker")
    stage.github.webhooks.url = None
    assert writes(stage) == FIRST_REPORT


def test_the_workers_outlive_a_restart_of_redis(stage, repo):
    os.kill(stage.redis.info()["process_id"], signal.SIGKILL)
    ready = f"{stage.servers[0].url}/readyz"
    wait_until(lambda: httpx.get(ready).is_success, "Redis to come back")
    fail(open_pull(repo).start_run())
    assert writes(stage) == FIRST_REPORT


def test_deliveries_missed_during_downtime_are_fetched(stage, repo):
    stage.github.site.max_page_size = 3
    stage.servers[0].stop()
    pull = open_pull(repo)
    fail(pull.start_run())
    pull.comment("/autofix help")
    stage.github.webhooks.wait()
    stage.serve()
    wait_until(lambda: len(pull.app_comments) == 2, "Autofix to catch up")
    assert writes(stage) == [*FIRST_REPORT, "create_comment", "react_to_comment"]


def test_data_of_a_later_release_is_left_alone(stage):
    stage.redis.set("autofix:format", 99)
    wait_until(lambda: stage.servers[0].process.poll() is not None, "the server to stop")
    assert (stage.servers[0].stop(), "Traceback" in stage.logs) == (2, False)
    with pytest.raises(RuntimeError, match="Redis holds data in format 99"):
        stage.serve()


def test_the_manuals_back_up_is_restored_after_a_crash(stage, repo):
    def run(commands):
        variables = stage.variables | {"HOME": str(stage.folder)}
        subprocess.run(["sh", "-ec", commands], env=variables, check=True, capture_output=True)

    back_up, restore = re.findall(r"(?s)```sh\n(.*?)```", MANUAL.read_text())
    stage.redis.config_set("repl-diskless-sync-delay", 0)
    fail(open_pull(repo).start_run())
    assert writes(stage) == FIRST_REPORT
    (incident,) = stage.redis.keys("autofix:*:incident:*")
    run(back_up)
    stage.redis.set("later", "yes")
    redis = Path(f"/proc/{stage.redis.info()['process_id']}/cwd")
    stage.servers[0].stop(signal.SIGKILL)
    wait_until(lambda: not redis.exists(), "Redis to end with Autofix")
    run(restore)
    stage.redis = None  # It leads to the folder that was put aside.
    stage.serve()
    assert (stage.redis.exists(incident), stage.redis.exists("later")) == (1, 0)


def test_a_rate_limit_is_waited_out(stage, repo):
    stage.github.rate_limit_next("create_comment", secondary=True)
    fail(open_pull(repo).start_run())
    assert writes(stage) == FIRST_REPORT


def test_an_uninstall_deletes_what_was_stored(stage, repo):
    fail(open_pull(repo).start_run())
    assert writes(stage) == FIRST_REPORT
    assert stage.redis.keys(f"*{repo.id}*")
    repo.installation.uninstall()
    stage.settle()
    assert stage.redis.keys(f"*{repo.id}*") == []


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"AUTOFIX_GITHUB_APP_ID": ""}, "AUTOFIX_GITHUB_APP_ID is not set"),
        ({"AUTOFIX_GITHUB_PRIVATE_KEY": "app.pem"}, "the text of the App's .pem file"),
        ({"AUTOFIX_REDIS_URL": "localhost"}, "AUTOFIX_REDIS_URL is wrong"),
        ({"AUTOFIX_CONFIG": "absent.yml"}, "Cannot read absent.yml"),
    ],
)
def test_wrong_settings_stop_the_server_with_a_sentence(unstarted, variables, message):
    done = subprocess.run(
        [unstarted.program, "serve", "--port", "0"],
        env=unstarted.variables | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (2, True, False)
