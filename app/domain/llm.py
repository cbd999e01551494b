"""A conversation with a model, in no provider's wire format."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Any, Protocol


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """JSON, as the model wrote it: it may be invalid."""


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    text: str
    failed: bool = False


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    """All input, the cached tokens included."""
    output_tokens: int = 0
    """All output, reasoning included."""
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


class StopReason(StrEnum):
    FINISHED = auto()
    CUT_OFF = auto()
    REFUSED = auto()


@dataclass(frozen=True)
class Reply:
    text: str
    calls: tuple[ToolCall, ...]
    stop_reason: StopReason
    usage: Usage | None
    """None where the server did not say."""
    wire: list[Any]
    """The reply as its provider wants it back, with any signed or encrypted reasoning."""
    outdated: bool = False
    """Whether a turn before it has been changed, which voids reasoning that was signed for it."""


Turn = str | Reply | ToolResult


@dataclass
class MessageHistory:
    system: str
    tools: list[ToolSpec]
    turns: list[Turn] = field(default_factory=list)


class ModelErrorKind(Enum):
    RATE_LIMITED = auto()
    UNAVAILABLE = auto()
    CONTEXT_FULL = auto()
    NO_CREDIT = auto()
    REFUSED = auto()
    """The provider's filter stopped the request or the reply."""
    DENIED = auto()
    """The credentials are wrong or expired, or give no access to such a model."""
    REJECTED = auto()
    """Asking again would not help, for any other reason."""


class ModelError(Exception):
    """A call that gave no reply."""

    def __init__(
        self,
        kind: ModelErrorKind,
        message: str,
        *,
        maybe_billed: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.maybe_billed = maybe_billed
        self.retry_after = retry_after


class Model(Protocol):
    name: str

    async def reply(self, conversation: MessageHistory, max_tokens: int) -> Reply:
        """Makes exactly one request, so that the caller can account for each. Raises ModelError."""

    async def close(self) -> None: ...
