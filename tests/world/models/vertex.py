"""Vertex AI's rawPredict for Claude, and Google's token endpoint for a service account."""

import json
import re
from functools import cache
from urllib.parse import parse_qsl

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from starlette.responses import JSONResponse

from tests.world.models import anthropic_messages
from tests.world.models.clouds import ScriptedCloud
from tests.world.models.server import DeniedError

PROJECT, REGION = "acme-ci", "us-east5"
ACCOUNT = f"autofix@{PROJECT}.iam.gserviceaccount.com"
SCOPE = "https://www.googleapis.com/auth/cloud-platform"
PATH = re.compile(
    rf"/v1/projects/{PROJECT}/locations/{REGION}/publishers/anthropic/models/([^/]+):rawPredict"
)
STATUSES = {401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 429: "RESOURCE_EXHAUSTED"}


class ScriptedVertex(ScriptedCloud):
    model = "vertex:claude-sonnet-4-5@20250929"

    def __init__(self, folder):
        super().__init__(folder)
        self.key_file = folder / "service-account.json"
        self.write_key_file()

    def write_key_file(self, **changes):
        pem = _key().private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()
        account = {"type": "service_account", "project_id": PROJECT, "client_email": ACCOUNT}
        fields = account | {"private_key": pem, "token_uri": f"{self.url}/token"} | changes
        self.key_file.write_text(json.dumps(fields))

    @property
    def variables(self):
        return {
            "CLOUD_ML_REGION": REGION,
            "ANTHROPIC_VERTEX_BASE_URL": f"{self.url}/v1",
            "GOOGLE_APPLICATION_CREDENTIALS": str(self.key_file),
            "CLOUDSDK_CONFIG": str(self.folder / "gcloud"),
            "NO_GCE_CHECK": "true",
        }

    def handle(self, incoming):
        if incoming.path != "/token":
            return super().handle(incoming)
        form = dict(parse_qsl(incoming.body.decode()))
        assert form["grant_type"] == "urn:ietf:params:oauth:grant-type:jwt-bearer"
        claims = jwt.decode(
            form["assertion"],
            _key().public_key(),
            ["RS256"],
            audience="https://oauth2.googleapis.com/token",
            issuer=ACCOUNT,
        )
        if SCOPE not in claims["scope"].split() or not self.issuing:
            return JSONResponse({"error": "invalid_grant", "error_description": "Revoked."}, 400)
        return JSONResponse({"access_token": self.issue(), "expires_in": self.lifetime})

    def wire_of(self, incoming):
        return anthropic_messages if PATH.fullmatch(incoming.path) else None

    def admit(self, incoming):
        if not self.is_current(incoming.bearer):
            raise DeniedError(401, "Request had invalid authentication credentials.")
        body, model = json.loads(incoming.body), PATH.fullmatch(incoming.path)[1]
        return anthropic_messages.from_platform(body, model, "vertex-2023-10-16")

    def failure(self, wire, error):
        """Google's front end has a format of its own, and passes the model's errors on."""
        if error.status not in STATUSES:
            return super().failure(wire, error)
        body = {"code": error.status, "message": error.message, "status": STATUSES[error.status]}
        details = {"details": [{"reason": error.code}]} if error.code else {}
        return JSONResponse({"error": body | details}, error.status, error.headers)


@cache
def _key():
    return rsa.generate_private_key(65537, 2048)
