"""Claude on Amazon Bedrock, with the AWS default credential chain."""

import os
import re
from collections.abc import Iterable

from app.domain.llm import Model, Usage
from app.llm.prices import list_price
from app.llm.providers.base import ModelSetupError, check_url
from app.llm.providers.cloud import CloudProvider, SignIn

_API_KEY = "AWS_BEARER_TOKEN_BEDROCK"


class BedrockProvider(CloudProvider):
    sdk = "anthropic"
    platform = "Amazon Bedrock"
    extra = "bedrock"
    library = "boto3"
    price_list = "aws"
    sign_in_advice = "Give this machine an IAM role, or set AWS_PROFILE and run `aws sso login`."
    credential_file_variables = (
        *("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE"),
        "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
    )

    def check(self) -> None:
        super().check()
        check_url(self.variables.anthropic_bedrock_base_url, "ANTHROPIC_BEDROCK_BASE_URL")
        if not (self.model.startswith("arn:") or "anthropic.claude" in self.model):
            raise ModelSetupError(
                f"{self.model} is not Bedrock's ID for a Claude model. Give an inference "
                "profile's ID or ARN, such as bedrock:global.anthropic.claude-sonnet-5-6."
            )

    def open(self) -> tuple[Model, SignIn]:
        import boto3
        from anthropic import AsyncAnthropicBedrock

        from app.llm.anthropic_messages import AnthropicMessages

        session = boto3.Session(region_name=self.variables.aws_region)
        if not re.fullmatch(r"[a-z]+(-[a-z]+)+-\d+", region := session.region_name or ""):
            raise ModelSetupError("Amazon Bedrock needs a region. Set AWS_REGION, as in us-east-1.")
        url = self.variables.anthropic_bedrock_base_url
        client = AsyncAnthropicBedrock(
            aws_region=region, base_url=url or f"https://bedrock-runtime.{region}.amazonaws.com"
        )
        # The SDK would send even an empty variable as the key.
        client.api_key = os.environ.get(_API_KEY, "").strip() or None

        # The SDK can ask the chain itself, but the redactor would then not learn the secrets.
        def sign_in() -> Iterable[str | None]:
            if client.api_key:
                return [client.api_key]
            if not (credentials := session.get_credentials()):
                raise LookupError("the default chain has no credentials")
            keys = credentials.get_frozen_credentials()
            client.aws_access_key, client.aws_secret_key = keys.access_key, keys.secret_key
            client.aws_session_token = keys.token
            return [keys.secret_key, keys.token]

        return AnthropicMessages(self.model, client), sign_in

    def advice(self) -> str:
        return (
            "Check that the AWS credentials have not expired, that they allow bedrock:InvokeModel "
            f"on {self.model}, and that the account can use it in this region."
        )

    def list_price(self, usage: Usage) -> float:
        """An ARN is priced by the ID that it ends in."""
        return list_price(self.model.rpartition("/")[2], usage, self.price_list)
