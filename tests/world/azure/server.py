import json
import os
import subprocess
from pathlib import Path

from starlette.responses import JSONResponse, Response

from app.settings.tools import Subscription
from tests.world.server import Incoming
from tests.world.tls import TlsStandIn

SUBSCRIPTION = "00000000-0000-0000-0000-00000000000a"
TENANT = "11111111-1111-1111-1111-111111111111"
CLIENT = "22222222-2222-2222-2222-222222222222"
TOKEN = "management-token"
AZ_VERSION = "2.91.0"


class AzureStandIn(TlsStandIn):
    """Anything but a GET of the one subscription is a problem."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.resources: dict[str, dict] = {}
        """Answers by path below the subscription, in lower case."""
        self.subscription = Subscription(id=SUBSCRIPTION, config_dir=folder / "az")
        self.variables = {"REQUESTS_CA_BUNDLE": str(self.certificate)}

    def add(self, group: str, kind: str, name: str, /, **fields) -> str:
        """Serves a resource by itself and in its group's list, and returns its id."""
        path = f"/resourceGroups/{group}/providers/{kind}"
        identifier = f"/subscriptions/{SUBSCRIPTION}{path}/{name}"
        resource = {"id": identifier, "name": name, "type": kind, "location": "westus", **fields}
        self.resources[f"{path}/{name}".lower()] = resource
        self.resources.setdefault(path.lower(), {"value": []})["value"].append(resource)
        return identifier

    def sign_in(self) -> None:
        folder = self.subscription.config_dir
        folder.mkdir()
        # Without these two files, az would ask the internet for its version and for the tenant.
        versions = {name: {"local": AZ_VERSION} for name in ("core", "azure-cli")}
        (folder / "versionCheck.json").write_text(json.dumps({"versions": versions}))
        (folder / "config").write_text(
            "[core]\ninstance_discovery=false\ncollect_telemetry=false\n"
        )
        endpoints = (
            "resource-manager",
            "active-directory",
            "active-directory-resource-id",
            "management",
        )
        for command in (
            "cloud register -n lab --skip-endpoint-discovery --suffix-keyvault-dns .vault.invalid "
            "--suffix-storage-endpoint storage.invalid "
            "--suffix-acr-login-server-endpoint .acr.invalid "
            + " ".join(f"--endpoint-{name} {self.url}" for name in endpoints),
            "cloud set -n lab",
            f"login --service-principal -u {CLIENT} -p unused --tenant {TENANT}",
        ):
            variables = {**os.environ, **self.variables, "AZURE_CONFIG_DIR": str(folder)}
            done = subprocess.run(["az", *command.split()], env=variables, capture_output=True)
            assert done.returncode == 0, done.stderr

    def handle(self, request: Incoming) -> Response:
        path = request.path.lower().replace("//", "/").rstrip("/")
        if path.startswith(f"/{TENANT}"):
            return JSONResponse(self._sign_in_answer(path))
        if request.bearer != TOKEN:
            return _error(401, "InvalidAuthenticationToken")
        if path == "/subscriptions":
            mine = {"subscriptionId": SUBSCRIPTION, "id": f"/subscriptions/{SUBSCRIPTION}"}
            return JSONResponse({"value": [{**mine, "displayName": "lab", "state": "Enabled"}]})
        root = f"/subscriptions/{SUBSCRIPTION}"
        if request.method != "GET" or not path.startswith(root):
            self.problems.append(f"{request.method} {request.path}")
            return _error(403, "AuthorizationFailed")
        found = self.resources.get(path.removeprefix(root))
        return _error(404, "ResourceNotFound") if found is None else JSONResponse(found)

    def _sign_in_answer(self, path: str) -> dict:
        if path.endswith("/token"):
            return {"access_token": TOKEN, "token_type": "Bearer", "expires_in": 3600}
        authority = f"{self.url}/{TENANT}"
        return {
            "issuer": f"{authority}/v2.0",
            "authorization_endpoint": f"{authority}/oauth2/v2.0/authorize",
            "token_endpoint": f"{authority}/oauth2/v2.0/token",
        }


def _error(status: int, code: str) -> Response:
    return JSONResponse({"error": {"code": code, "message": code}}, status)
