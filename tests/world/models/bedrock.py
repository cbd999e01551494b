"""Amazon Bedrock's InvokeModel, and the endpoint at which a container gets its role's keys."""

import hmac
import json
import re
from datetime import UTC, datetime
from hashlib import sha256
from urllib.parse import quote

from starlette.responses import JSONResponse, Response

from tests.world.models import anthropic_messages
from tests.world.models.clouds import ScriptedCloud
from tests.world.models.conversation import require
from tests.world.models.script import HttpError
from tests.world.models.server import DeniedError
from tests.world.server import Incoming

REGION = "eu-west-1"
CONTAINER_TOKEN = "token-of-the-container"
ERROR_TYPES = {
    400: "ValidationException",
    403: "AccessDeniedException",
    404: "ResourceNotFoundException",
    424: "ModelErrorException",
    429: "ThrottlingException",
    503: "ServiceUnavailableException",
}
AUTHORIZATION = re.compile(
    r"AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)"
)


class ScriptedBedrock(ScriptedCloud):
    model = "bedrock:eu.anthropic.claude-sonnet-4-5-20250929-v1:0"

    @property
    def variables(self):
        return {
            "AWS_REGION": REGION,
            "ANTHROPIC_BEDROCK_BASE_URL": self.url,
            "AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{self.url}/credentials",
            "AWS_CONTAINER_AUTHORIZATION_TOKEN": CONTAINER_TOKEN,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_SHARED_CREDENTIALS_FILE": str(self.folder / "aws-credentials"),
            "AWS_CONFIG_FILE": str(self.folder / "aws-config"),
            "BOTO_CONFIG": str(self.folder / "boto"),
        }

    def handle(self, incoming):
        if incoming.path != "/credentials":
            return super().handle(incoming)
        if incoming.headers.get("authorization") != CONTAINER_TOKEN or not self.issuing:
            return JSONResponse({"message": "Not authorized."}, 403)
        token = self.issue()
        key_id, secret_key = keys_of(token)
        expiry = datetime.fromtimestamp(self.tokens[token], UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        keys = {"AccessKeyId": key_id, "SecretAccessKey": secret_key, "Token": token}
        return JSONResponse(keys | {"Expiration": expiry})

    def wire_of(self, incoming):
        return anthropic_messages if _model_in(incoming) else None

    def admit(self, incoming):
        if incoming.bearer != self.key:  # a Bedrock API key
            self._check_signature(incoming)
        body = json.loads(incoming.body)
        require("stream" not in body, "stream: Extra inputs are not permitted")
        return anthropic_messages.from_platform(body, _model_in(incoming), "bedrock-2023-05-31")

    def failure(self, wire, error: HttpError) -> Response:
        kind = error.code or ERROR_TYPES.get(error.status, "InternalServerException")
        headers = error.headers | {"x-amzn-errortype": kind}
        return JSONResponse({"message": error.message}, error.status, headers)

    def _check_signature(self, incoming: Incoming) -> None:
        """Signature Version 4, worked out here without botocore."""
        signed = AUTHORIZATION.fullmatch(incoming.headers.get("authorization", ""))
        token = incoming.headers.get("x-amz-security-token", "")
        if not signed or not self.is_current(token):
            raise DeniedError(403, "The security token included in the request is expired")
        key_id, scope, names, signature = signed.groups()
        date = incoming.headers["x-amz-date"]
        headers = "".join(
            f"{name}:{' '.join(incoming.headers[name].split())}\n" for name in names.split(";")
        )
        path = quote(incoming.raw_path)  # Every service but S3 encodes it a second time.
        request = "\n".join(["POST", path, "", headers, names, sha256(incoming.body).hexdigest()])
        text = "\n".join(["AWS4-HMAC-SHA256", date, scope, sha256(request.encode()).hexdigest()])
        known_id, secret_key = keys_of(token)
        key = f"AWS4{secret_key}".encode()
        for part in (date[:8], REGION, "bedrock", "aws4_request", text):
            key = hmac.digest(key, part.encode(), "sha256")
        covers_enough = {"host", "x-amz-date"} <= set(names.split(";"))
        if (key_id, signature) != (known_id, key.hex()) or not covers_enough:
            raise DeniedError(403, "The request signature we calculated does not match.")


def keys_of(token: str) -> tuple[str, str]:
    """The access key's ID and the secret key that go with a session token."""
    digest = sha256(token.encode()).hexdigest()
    return f"ASIA{digest[:16].upper()}", digest[-40:]


def _model_in(incoming: Incoming) -> str | None:
    """An ARN's slash must be encoded, or the path has another segment."""
    is_invoke = re.fullmatch(r"/model/[^/]+/invoke", incoming.raw_path)
    return is_invoke and incoming.path.removeprefix("/model/").removesuffix("/invoke")
