import json
from base64 import b64decode
from pathlib import Path

import pytest

from app.settings.loading import load_yaml
from app.settings.operator import Settings
from app.wiring.settings import store_credentials
from tests.world.cluster import Lab
from tests.world.server import wait_until

MANIFESTS = Path(__file__).parents[2] / "deploy/kubernetes"
ENFORCE = "pod-security.kubernetes.io/enforce"


def test_the_example_settings_are_valid():
    assert load_yaml(Settings, (MANIFESTS / "autofix.yml").read_bytes(), "").public_url


@pytest.mark.heavy
def test_a_real_api_server_accepts_the_manifests(tmp_path):
    with Lab(tmp_path) as lab:
        lab.kubectl("apply", "--validate=strict", "--warnings-as-errors", "-k", str(MANIFESTS))

        def pods():
            listed = json.loads(lab.kubectl("get", "pods", "-n", "autofix", "-o", "json"))["items"]
            by_part = {
                pod["metadata"]["labels"]["app.kubernetes.io/component"]: pod for pod in listed
            }
            return len(listed) == 3 and by_part

        made = wait_until(pods, "the web's and the worker's pods", 60)
        # A server that lacks a feature drops its field without a word.
        worker = made["worker"]["spec"]
        context = worker["containers"][0]["securityContext"]
        assert (worker["hostUsers"], context["procMount"]) == (False, "Unmasked")

        credentials, pem = tmp_path / "github-app.env", "-----BEGIN-----\nab=\n-----END-----"
        store_credentials(credentials, {"github_private_key": pem})
        create = ("-n", "autofix", "create", "secret", "generic", "autofix", "-o", "json")
        secret = json.loads(
            lab.kubectl(*create, "--from-env-file=/dev/stdin", stdin=credentials.read_text())
        )
        key = b64decode(secret["data"]["AUTOFIX_GITHUB_PRIVATE_KEY"]).decode()
        assert key.replace("\\n", "\n") == pem
        lab.kubectl("-n", "autofix", "scale", "deployment", "autofix-worker", "--replicas=3")

        lab.namespace("strict")
        lab.kubectl("label", "namespace", "strict", f"{ENFORCE}=restricted")
        web = made["web"] | {"metadata": {"name": "web", "namespace": "strict"}}
        lab.apply(web)
