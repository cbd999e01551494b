"""Azure OpenAI's v1 API, with an Entra ID token from DefaultAzureCredential."""

import re
from collections.abc import Iterable

from app.domain.llm import Model
from app.llm.providers.base import ModelSetupError, check_url
from app.llm.providers.cloud import CloudProvider, SignIn

_SCOPE = "https://ai.azure.com/.default"
_SOVEREIGN_SCOPES = {
    ".azure.us": "https://cognitiveservices.azure.us/.default",
    ".azure.cn": "https://cognitiveservices.azure.cn/.default",
}


class AzureProvider(CloudProvider):
    sdk = "openai"
    platform = "Azure OpenAI"
    extra = "azure"
    library = "azure.identity"
    price_list = "azure"
    sign_in_advice = "Give this machine a managed or workload identity, or run `az login`."
    credential_file_variables = (
        *("AZURE_FEDERATED_TOKEN_FILE", "AZURE_CLIENT_CERTIFICATE_PATH", "AZURE_CONFIG_DIR"),
    )

    @property
    def endpoint(self) -> str:
        """The resource's address. The portal also shows it with an API's path after it."""
        return re.sub(r"(?<!/)/(openai(/.*)?)?$", "", self.variables.azure_openai_endpoint or "")

    def check(self) -> None:
        super().check()
        check_url(self.endpoint, "AZURE_OPENAI_ENDPOINT")
        if not self.endpoint:
            raise ModelSetupError(
                "Azure OpenAI needs an endpoint. "
                "Set AZURE_OPENAI_ENDPOINT, as in https://RESOURCE.openai.azure.com."
            )

    def open(self) -> tuple[Model, SignIn]:
        from azure.identity import DefaultAzureCredential, get_bearer_token_provider

        from app.llm.openai_responses import OpenAIResponses

        scopes = (scope for end, scope in _SOVEREIGN_SCOPES.items() if self.endpoint.endswith(end))
        current_token = get_bearer_token_provider(DefaultAzureCredential(), next(scopes, _SCOPE))
        model = OpenAIResponses(self.model, "replaced-at-sign-in", f"{self.endpoint}/openai/v1/")

        def sign_in() -> Iterable[str]:
            model.client.api_key = current_token()
            return [model.client.api_key]

        return model, sign_in

    def advice(self) -> str:
        return (
            f"Check that {self.endpoint} has a deployment named {self.model}, and that the "
            "identity has the role Cognitive Services OpenAI User on it."
        )
