"""What Autofix needs to know of a model provider, and the base of those that take an API key."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from app.domain.fix import Outcome, RunEnded
from app.domain.llm import Model, Usage
from app.llm.prices import list_price
from app.settings.operator import Variables
from rules.secrets import Redactor

if TYPE_CHECKING:
    from app.llm.anthropic_relay import AnthropicRelay


class ModelSetupError(RunEnded):
    """A model cannot be used until the operator changes something."""

    def __init__(self, reason: str) -> None:
        super().__init__(Outcome.FAILED, reason)


@dataclass(frozen=True)
class Provider(ABC):
    """Reaches and prices one model at one provider."""

    model: str
    variables: Variables

    sdk: ClassVar[str]
    """The module that is slow to import, and so is loaded ahead of time."""
    price_list: ClassVar[str | None] = None
    """Its ID in genai-prices, where a model's name does not imply it."""
    credential_file_variables: ClassVar[tuple[str, ...]] = ()
    """Variables that name its credentials' files. Those are hidden from the sandbox."""

    @abstractmethod
    def check(self) -> None:
        """Raises ModelSetupError for a missing or mistyped setting. It must not block."""

    @abstractmethod
    def connect(self, redactor: Redactor) -> Model:
        """Builds the client. It may block, so call it in a thread."""

    @abstractmethod
    def advice(self) -> str:
        """What to check when the provider refuses a call."""

    def list_price(self, usage: Usage) -> float:
        """In US dollars. Raises LookupError where none is published."""
        return list_price(self.model, usage, self.price_list)

    def relay(self) -> "AnthropicRelay":
        """Builds the connection that the Claude Code engine uses."""
        raise ModelSetupError(
            f"Claude Code works only with Anthropic's own API, so it cannot use {self.model}. "
            "Set model.engine to builtin."
        )


class KeyProvider(Provider):
    """A provider that is set up with `VENDOR_API_KEY`, and perhaps `VENDOR_BASE_URL`."""

    vendor: ClassVar[str]
    default_url: ClassVar[str]
    default_model: ClassVar[str]
    """Used where the key is set and the settings name no model."""

    @property
    def key(self) -> str:
        key = getattr(self.variables, f"{self.vendor.lower()}_api_key")
        return key.get_secret_value().strip() if key else ""

    @property
    def url(self) -> str:
        return getattr(self.variables, f"{self.vendor.lower()}_base_url") or self.default_url

    def check(self) -> None:
        variable = f"{self.vendor}_API_KEY"
        if not self.key:
            raise missing_key(variable)
        # Either slip would look like a broken connection, which is retried and charged.
        if not re.fullmatch(r"[!-~]+", self.key):
            reason = f"{variable} holds a space or a character that no key has. Copy it again."
            raise ModelSetupError(reason)
        check_url(self.url, f"{self.vendor}_BASE_URL")

    def advice(self) -> str:
        return f"Check the key, the credit, and that {self.url} offers {self.model}."


def missing_key(variable: str) -> ModelSetupError:
    return ModelSetupError(f"This needs a model, and there is no key. Set {variable}.")


def check_url(url: str | None, variable: str) -> None:
    if url and not re.fullmatch(r"https?://[!-~]+", url):
        reason = f"{variable} must be an address that starts with https:// or http://."
        raise ModelSetupError(reason)
