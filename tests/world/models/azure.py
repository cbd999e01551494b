"""Azure OpenAI's v1 API, and the endpoint at which an App Service gets its identity's token."""

import json

from starlette.responses import JSONResponse

from tests.world.models import openai_responses
from tests.world.models.clouds import ScriptedCloud
from tests.world.models.server import DeniedError

IDENTITY_HEADER = "header-of-the-app-service"
AUDIENCES = ("https://ai.azure.com", "https://cognitiveservices.azure.com")


class ScriptedAzure(ScriptedCloud):
    model = "azure:gpt-6.2-sol"

    def __init__(self, folder):
        super().__init__(folder)
        self.audiences = {}  # of each token

    @property
    def variables(self):
        return {
            "AZURE_OPENAI_ENDPOINT": self.url,
            "AZURE_TOKEN_CREDENTIALS": "ManagedIdentityCredential",
            "IDENTITY_ENDPOINT": f"{self.url}/msi/token",
            "IDENTITY_HEADER": IDENTITY_HEADER,
        }

    def handle(self, incoming):
        if incoming.path != "/msi/token":
            return super().handle(incoming)
        assert incoming.query["api-version"] == "2019-08-01"
        if incoming.headers.get("x-identity-header") != IDENTITY_HEADER or not self.issuing:
            return JSONResponse({"statusCode": 400, "message": "No identity is assigned."}, 400)
        token, resource = self.issue(), incoming.query["resource"]
        self.audiences[token] = resource
        expiry = str(int(self.tokens[token]))
        return JSONResponse({"access_token": token, "expires_on": expiry, "resource": resource})

    def wire_of(self, incoming):
        return openai_responses if incoming.path == "/openai/v1/responses" else None

    def admit(self, incoming):
        if not self.is_current(incoming.bearer) or self.audiences[incoming.bearer] not in AUDIENCES:
            raise DeniedError(401, "The access token is invalid, expired or for another audience.")
        return json.loads(incoming.body)
