"""Claude on Anthropic's own API."""

from typing import TYPE_CHECKING

from app.domain.llm import Model
from app.llm.providers.base import KeyProvider
from rules.secrets import Redactor

if TYPE_CHECKING:
    from app.llm.anthropic_relay import AnthropicRelay


class AnthropicProvider(KeyProvider):
    sdk = "anthropic"
    vendor = "ANTHROPIC"
    default_url = "https://api.anthropic.com"
    default_model = "claude-sonnet-5-6"

    def connect(self, redactor: Redactor) -> Model:
        from anthropic import AsyncAnthropic

        from app.llm.anthropic_messages import AnthropicMessages

        return AnthropicMessages(self.model, AsyncAnthropic(api_key=self.key, base_url=self.url))

    def relay(self) -> "AnthropicRelay":
        from app.llm.anthropic_relay import AnthropicRelay

        return AnthropicRelay(self.model, self.key, self.url)
