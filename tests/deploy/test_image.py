"""Builds the Dockerfile on the sandbox's test image, and runs it as deploy/compose.yml does."""

import json
import os
import shlex
import shutil
import ssl
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.sandbox.conftest import IMAGE, PODMAN_OPTIONS
from tests.scenarios.shop import CART, fix_discount, open_pull
from tests.stage import Server, Stage
from tests.world.github import WORKFLOW

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(1800)]

ROOT = Path(__file__).parents[2]
PODMAN = ["podman", *PODMAN_OPTIONS]
LIMITS = ["--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096"]
BUILT = "localhost/autofix-app-test:1"

# The build reaches the registries as this machine does.
BASE = f"""\
FROM {IMAGE}
COPY trusted.crt /etc/ssl/
COPY apt/ /etc/apt/apt.conf.d/
ENV PIP_CERT=/etc/ssl/trusted.crt
"""
FILES = {
    WORKFLOW: """\
on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: python3 -m unittest
""",
    "cart.py": CART,
    "test_cart.py": """\
import unittest

from cart import total


class Cart(unittest.TestCase):
    def test_discount(self):
        self.assertEqual(total([500, 250], discount=50), 700)
""",
}


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    base = tmp_path_factory.mktemp("base")
    (base / "Containerfile").write_text(BASE)
    shutil.copy(ssl.get_default_verify_paths().cafile, base / "trusted.crt")
    (base / "apt").mkdir()
    acquiring = subprocess.check_output(["apt-config", "dump", "Acquire"], text=True)
    dates = [line for line in acquiring.splitlines(keepends=True) if "::Check-" in line]
    (base / "apt/99host").write_text("".join(dates))
    build = [*PODMAN, "build", "--quiet", "--pull=never", "--network=host", *LIMITS]
    subprocess.run([*build, "--tag", f"{BUILT}-base", base], check=True)
    subprocess.run([*build, "--tag", BUILT, f"--build-arg=BASE={BUILT}-base", ROOT], check=True)
    return BUILT


def as_in_compose(*, without=""):
    service = yaml.safe_load((ROOT / "deploy/compose.yml").read_text())["services"]["autofix"]
    in_podmans_words = {"systempaths=unconfined": "unmask=ALL"}
    options = [in_podmans_words.get(o, o) for o in service["security_opt"] if o != without]
    return [
        *(*PODMAN, "run", "--rm", "--pull=never", *LIMITS),
        *(f"--read-only={service['read_only']}", f"--tmpfs={service['tmpfs']}"),
        *(f"--memory={service['mem_limit']}", f"--pids-limit={service['pids_limit']}"),
        *(f"--cap-drop={name}" for name in service["cap_drop"]),
        *(f"--security-opt={option}" for option in options),
    ]


def test_the_app_completes_a_fix_inside(image, tmp_path):
    with Stage(tmp_path) as stage:
        given = stage.variables | {"AUTOFIX_HOST": "127.0.0.1", "AUTOFIX_DATA_DIR": "/data"}
        del given["PATH"], given["HOME"]
        run = [*as_in_compose(), "--network=host", *(f"--env={name}" for name in given), image]
        program = tmp_path / "autofix"
        program.write_text(f'#!/bin/sh\nexec {shlex.join(run)} "$@"\n')
        program.chmod(0o755)
        server = Server(program, os.environ | given, tmp_path / "serve.log")
        stage.callback(lambda: print(server.log.read_text()))
        stage.callback(server.stop)
        stage.github.webhooks.url = f"{server.url}/webhooks/github"

        pull = open_pull(stage.github.create_repository("acme/shop", FILES))
        pull.start_run().execute()
        assert "test_discount" in stage.github.expect("create_comment", timeout=60).body["body"]
        stage.model.add(*fix_discount())
        pull.comment("/autofix")
        fix = stage.github.expect("create_pull", timeout=180)
        assert "After the patch, this passed" in fix.body["body"]
        assert server.stop() == 0


@pytest.mark.parametrize(
    ("without", "state"),
    [("", "ok"), ("seccomp=unconfined", "failed"), ("systempaths=unconfined", "failed")],
)
def test_doctor_says_whether_the_sandbox_works(image, without, state):
    command = [*as_in_compose(without=without), "--network=none", image, "doctor", "--json"]
    checks = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["checks"]
    sandbox = next(check for check in checks if check["part"] == "Sandbox")
    assert sandbox["state"] == state
    assert without in sandbox["message"]


def test_the_manifests_are_in_the_package_and_nobody_is_root(image):
    script = "id -u; cat /opt/autofix/lib/*/site-packages/app/github/manifest.yml"
    command = [*as_in_compose(), "--network=none", "--entrypoint=sh", image, "-c", script]
    assert subprocess.check_output(command, text=True) == (
        "10001\n" + (ROOT / "manifest.yml").read_text()
    )
