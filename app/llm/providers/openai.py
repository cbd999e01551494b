"""OpenAI, and the servers that copy its Chat Completions API."""

from app.domain.llm import Model
from app.llm.providers.base import KeyProvider
from rules.secrets import Redactor


class OpenAIProvider(KeyProvider):
    sdk = "openai"
    vendor = "OPENAI"
    default_url = "https://api.openai.com/v1"
    default_model = "gpt-6.2-sol"

    def connect(self, redactor: Redactor) -> Model:
        from app.llm.openai_responses import OpenAIResponses

        return OpenAIResponses(self.model, self.key, self.url)


class ChatProvider(OpenAIProvider):
    @property
    def key(self) -> str:
        """A self-hosted server often asks for no key, but the SDK needs one."""
        return super().key or ("none" if self.variables.openai_base_url else "")

    def connect(self, redactor: Redactor) -> Model:
        from app.llm.chat_completions import ChatCompletions

        return ChatCompletions(self.model, self.key, self.url)
