"""With real containers. Only rootless podman may build a Dockerfile."""

import os
import secrets
import subprocess

import pytest
import yaml

from tests.app.fix import scripts
from tests.sandbox.conftest import IMAGE, PODMAN_OPTIONS
from tests.scenarios.services.api import (
    CRASH,
    CRASHING_SERVER,
    DOCKERFILE,
    ask,
    configure,
    counts,
    diagnosis,
    empty_cart,
    fix_crash,
    report,
    start,
)
from tests.scenarios.shop import fix_average, fix_status
from tests.world.server import wait_until

pytestmark = pytest.mark.heavy
rootless = pytest.mark.skipif(os.geteuid() == 0, reason="root may not build")
limited = pytest.mark.skipif(os.geteuid() != 0, reason="rootless podman may ignore --memory")


def podman(*arguments):
    done = subprocess.run(["podman", *PODMAN_OPTIONS, *arguments], capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.fixture(autouse=True)
def engine_variables(unstarted):
    unstarted.variables |= {k: v for k, v in os.environ.items() if k.startswith("XDG_")}


@pytest.fixture
def run():
    names = []

    def start_container(script, *options):
        names.append(f"autofix-test-{secrets.token_hex(4)}")
        limits = ("--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096", "--stop-timeout=1")
        settings = ("--detach", "--network=none", "--log-driver=k8s-file", f"--name={names[-1]}")
        podman("run", *settings, *limits, *options, IMAGE, "sh", "-c", script)
        return names[-1]

    yield start_container
    podman("rm", "--force", "--time=0", *names)


def diagnoses(stage, containers):
    for name, container in containers.items():
        configure(stage, name, podman=container)
    stage.data.mkdir()
    (stage.data / "autofix.yml").write_text(yaml.safe_dump(stage.settings))
    return {name: diagnosis(stage, name) for name in containers}


def test_each_rule_fires_and_a_healthy_container_is_left_alone(unstarted, run):
    containers = {
        "healthy": run("echo INFO ready; sleep 300", "--env=A=b", "--env=C=${A}"),
        "crashed": run('printf %s "$LOG" >&2; exit 1', f"--env=LOG={CRASH}"),
        "unhealthy": run("sleep 300", "--health-cmd=false", "--health-retries=1"),
        "restarted": run(
            "echo >>/n; [ $(wc -l </n) -gt 3 ] && sleep 300; exit 1", "--restart=on-failure:5"
        ),
        "dangling": run("sleep 300", "--env=URL=${{db.URL}}"),
        "noisy": run("for n in 1 2 3; do echo ERROR order 9000$n was lost; done; sleep 300"),
        "stopped": run("sleep 300"),
    }
    podman("healthcheck", "run", containers["unhealthy"])
    podman("stop", containers["stopped"])
    settled = ("inspect", "--format={{.RestartCount}} {{.State.Status}}", containers["restarted"])
    wait_until(lambda: "3 running" in podman(*settled), "three restarts")
    assert diagnoses(unstarted, containers) == {
        "healthy": ["healthy"],
        "crashed": ["failing", "exited", "last-error"],
        "unhealthy": ["failing", "unhealthy"],
        "restarted": ["attention", "restarts"],
        "dangling": ["attention", "dangling-variable"],
        "noisy": ["attention", "repeated-error"],
        "stopped": ["stopped", "stopped"],
    }


@limited
def test_a_container_that_runs_out_of_memory(unstarted, run):
    name = run("exec python3 -c \"b'x' * 200_000_000\"", "--memory=32m", "--memory-swap=32m")
    podman("wait", name)
    assert diagnoses(unstarted, {"api": name}) == {"api": ["failing", "out-of-memory"]}


def test_an_exception_in_a_containers_log_ends_in_a_pull_request(unstarted, repo, run):
    stage = unstarted
    script = 'for n in 1 2 3 4 5; do echo INFO $n; printf %s "$LOG" >&2; sleep 1; done; sleep 300'
    name = run(script, f"--env=LOG={empty_cart()}")
    stage.model.add(*fix_average())
    start(stage, podman=name, watch_seconds=1, automatic=True)
    wait_until(lambda: repo.issues and repo.issues[0].app_comments, "an automatic fix", 60)
    stage.settle()
    ask(stage, repo.issues[0], "/autofix apply")
    assert (repo.pulls[0].title, counts(stage)) == ("Give an empty cart an average of 0", [5])


def in_images(stage):
    stage.settings["sandbox"] = {"backend": "podman", "image": IMAGE}
    stage.settings["sandbox"]["engine_options"] = PODMAN_OPTIONS


@rootless
@pytest.mark.timeout(600)
def test_a_broken_dockerfile_ends_in_a_pull_request(unstarted, repo, host, tmp_path):
    stage, broken = unstarted, DOCKERFILE.replace("cart.py", "carts.py")
    in_images(stage)
    start(stage, health=f"{host.url}/healthz")
    repo.commit("main", {"Dockerfile": broken, ".github/autofix.yml": "setup: []\n"})
    context = tmp_path / "context"
    context.mkdir()
    for name in ("Dockerfile", "server.py", "cart.py"):
        (context / name).write_text(repo.read(name))
    report(stage, stage="build", log=podman("build", "--pull=never", "--network=none", context))
    stage.model.add(
        *scripts.diagnose("The Dockerfile copies a file that is not there.", files=["Dockerfile"]),
        # This builds, but the image then lacks a module, and does not start.
        *scripts.fix(scripts.edit("Dockerfile", " carts.py", "")),
        *scripts.fix(scripts.edit("Dockerfile", "carts.py", "cart.py"), title="Copy cart.py"),
    )
    repo.issues[0].comment("/autofix")
    stage.settle(timeout=500)
    assert fix_status(repo.issues[0]).startswith("**Fixed.**"), repo.issues[0].comments[-1].body
    assert "No module named 'cart'" in stage.model.requests[-1].text
    assert "GET /healthz answered 200" in repo.pulls[0].body
    assert repo.read("Dockerfile", repo.pulls[0].head) == DOCKERFILE


@rootless
@pytest.mark.timeout(600)
def test_a_container_that_crashes_at_start_up_ends_in_a_pull_request(unstarted, repo, host, run):
    stage = unstarted
    in_images(stage)
    repo.commit("main", {"server.py": CRASHING_SERVER, ".github/autofix.yml": "setup: []\n"})
    files = (f"--env=SERVER={CRASHING_SERVER}", f"--env=CART={repo.read('cart.py')}")
    name = run('echo "$SERVER" >server.py; echo "$CART" >cart.py; python3 server.py', *files)
    podman("wait", name)
    start(stage, podman=name, health=f"{host.url}/healthz")
    repo.deploy().report("failure", "Deployment failed")
    stage.settle()
    assert repo.issues[0].title == "Deployment of api failed (production): KeyError: 'item'"
    stage.model.add(*fix_crash())
    repo.issues[0].comment("/autofix")
    stage.settle(timeout=500)
    ask(stage, repo.issues[0], "/autofix apply")
    assert "build Dockerfile, start the image and GET /healthz" in repo.pulls[0].body
