"""Claude on Google Vertex AI, with application default credentials."""

import re
from collections.abc import Iterable
from typing import Any

from app.domain.llm import Model, Usage
from app.llm.providers.base import ModelSetupError, check_url
from app.llm.providers.cloud import CloudProvider, SignIn

_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_HOSTS = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}
_REGIONAL_PREMIUM = 1.1
"""The price list has only the prices of the global endpoint."""


class VertexProvider(CloudProvider):
    sdk = "anthropic"
    platform = "Google Vertex AI"
    extra = "vertex"
    library = "google.auth"
    price_list = "google"
    sign_in_advice = (
        "Give this machine a service account, set GOOGLE_APPLICATION_CREDENTIALS, "
        "or run `gcloud auth application-default login`."
    )
    credential_file_variables = ("GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_CONFIG")

    @property
    def region(self) -> str:
        return self.variables.cloud_ml_region or ""

    def check(self) -> None:
        super().check()
        check_url(self.variables.anthropic_vertex_base_url, "ANTHROPIC_VERTEX_BASE_URL")
        if not re.fullmatch(r"[a-z][a-z0-9-]+", self.region):
            raise ModelSetupError(
                "Google Vertex AI needs a region. Set CLOUD_ML_REGION, as in global or us-east5."
            )
        if not self.model.startswith("claude"):
            raise ModelSetupError(
                f"{self.model} is not Vertex AI's ID for a Claude model. "
                "Give one such as vertex:claude-sonnet-5-6."
            )

    def open(self) -> tuple[Model, SignIn]:
        import google.auth
        from anthropic import AsyncAnthropicVertex
        from google.auth.transport.requests import Request

        from app.llm.anthropic_messages import AnthropicMessages

        credentials: Any
        credentials, default_project = google.auth.default(scopes=[_SCOPE])
        if not (project := self.variables.anthropic_vertex_project_id or default_project):
            raise ModelSetupError("Google Vertex AI needs a project. Set GOOGLE_CLOUD_PROJECT.")
        host = _HOSTS.get(self.region, f"{self.region}-aiplatform")
        url = self.variables.anthropic_vertex_base_url or f"https://{host}.googleapis.com/v1"
        client = AsyncAnthropicVertex(region=self.region, project_id=project, base_url=url)

        def sign_in() -> Iterable[str | None]:
            if not credentials.valid:
                credentials.refresh(Request())
            client.access_token = credentials.token
            return [credentials.token, getattr(credentials, "refresh_token", None)]

        return AnthropicMessages(self.model, client), sign_in

    def advice(self) -> str:
        return (
            "Check that the Google identity has the role Vertex AI User, and that the project "
            f"has enabled {self.model} in Model Garden and can use it in {self.region}."
        )

    def list_price(self, usage: Usage) -> float:
        return super().list_price(usage) * (1 if self.region == "global" else _REGIONAL_PREMIUM)
