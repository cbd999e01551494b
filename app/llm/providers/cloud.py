"""What the cloud platforms share: an optional library, and short-lived credentials."""

import asyncio
import socket
from abc import abstractmethod
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from textwrap import shorten
from typing import ClassVar

from app.domain.llm import MessageHistory, Model, ModelError, ModelErrorKind, Reply
from app.llm.providers.base import ModelSetupError, Provider
from rules.secrets import Redactor

SignIn = Callable[[], Iterable[str | None]]
"""Gives a client fresh credentials where it needs them, and returns their secrets. It may block."""

_MAX_QUOTED_CHARS = 600


class CloudProvider(Provider):
    """A platform whose own library finds the credentials of the machine or of its user.

    Each connection looks for them anew, so a renewed login or file needs no restart.
    """

    platform: ClassVar[str]
    extra: ClassVar[str]
    library: ClassVar[str]
    """A module that the extra installs."""
    sign_in_advice: ClassVar[str]

    @abstractmethod
    def open(self) -> tuple[Model, SignIn]:
        """Builds a client that has no credentials yet. It may block."""

    def check(self) -> None:
        if not _is_installed(self.library):
            raise ModelSetupError(
                f"{self.platform} needs a library that is not installed. "
                f"In Autofix's folder, run: pip install -c constraints.txt '.[{self.extra}]'"
            )

    def connect(self, redactor: Redactor) -> "CloudModel":
        try:
            return CloudModel(self, *self.open(), redactor)
        except ModelSetupError:
            raise
        except Exception as error:  # The libraries' errors share no base class.
            raise ModelSetupError(self.explain(error, redactor)) from error

    def explain(self, error: Exception, redactor: Redactor) -> str:
        """Says that the library gave no credentials, and what to do."""
        cause = shorten(redactor.redact(str(error)), _MAX_QUOTED_CHARS).rstrip(".")
        return f"Autofix cannot sign in to {self.platform}: {cause}. {self.sign_in_advice}"


class CloudModel:
    """A model that signs in before each request. Its secrets are redacted until it is closed."""

    def __init__(
        self, provider: CloudProvider, model: Model, sign_in: SignIn, redactor: Redactor
    ) -> None:
        self.name = model.name
        self._provider = provider
        self._model = model
        self._sign_in = sign_in
        self._redactor = redactor
        self._secrets: set[str] = set()

    async def sign_in(self) -> None:
        """Raises ModelError."""
        try:
            secrets = await asyncio.to_thread(self._sign_in)
        except Exception as error:  # The libraries' errors share no base class.
            kind = ModelErrorKind.UNAVAILABLE if _is_temporary(error) else ModelErrorKind.REJECTED
            raise ModelError(kind, self._provider.explain(error, self._redactor)) from error
        for secret in set(filter(None, secrets)) - self._secrets:
            self._secrets.add(secret)
            self._redactor.add(secret)

    async def reply(self, conversation: MessageHistory, max_tokens: int) -> Reply:
        await self.sign_in()
        try:
            return await self._model.reply(conversation, max_tokens)
        except ModelError as error:
            # It may quote a token, and be reported after `close` has let the redactor forget it.
            message = self._redactor.redact(str(error))
            if error.kind is ModelErrorKind.DENIED:
                message += f" {self._provider.advice()}"
            error.args = (message,)
            raise

    async def close(self) -> None:
        await self._model.close()
        while self._secrets:
            self._redactor.discard(self._secrets.pop())


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:  # Its parent package is missing too.
        return False


def _is_temporary(error: BaseException | None) -> bool:
    """Whether the token's issuer was busy or out of reach, however its library wrapped that."""
    if isinstance(error, ConnectionError | TimeoutError | socket.gaierror):
        return True
    return error is not None and (
        getattr(error, "retryable", False) or _is_temporary(error.__cause__ or error.__context__)
    )
