"""Validates a provider's replies, and turns its failures into the same ModelErrors."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import httpx2
from pydantic import TypeAdapter

from app.domain.llm import ModelError, ModelErrorKind, Reply, Usage

# Providers and gateways agree on few statuses, so their codes and words decide first.
_KIND_PATTERNS = {
    ModelErrorKind.NO_CREDIT: (
        r"credit.balance|insufficient_quota|billing_error|spend_limit|API usage limits"
        r"|invalid_payment_instrument|billing_disabled|billing to be enabled"
    ),
    ModelErrorKind.RATE_LIMITED: r"rate_limit|ServiceQuotaExceeded",
    ModelErrorKind.CONTEXT_FULL: (
        r"(prompt|input) is too long|context[ _](length|window|size|limit)"
    ),
    ModelErrorKind.REFUSED: r"content.filter|invalid_prompt|bio_policy|policy_violation",
}
_KINDS_BY_STATUS = {
    401: ModelErrorKind.DENIED,
    402: ModelErrorKind.NO_CREDIT,
    403: ModelErrorKind.DENIED,
    404: ModelErrorKind.DENIED,
    408: ModelErrorKind.UNAVAILABLE,
    409: ModelErrorKind.UNAVAILABLE,
    413: ModelErrorKind.CONTEXT_FULL,
    424: ModelErrorKind.UNAVAILABLE,  # Bedrock's model failed.
    429: ModelErrorKind.RATE_LIMITED,
}
# A proxy gave up waiting, so the model behind it may have finished the work.
_GATEWAY_STATUSES = (502, 504, 524)
_MAX_QUOTED_CHARS = 300


def validated_reply(reply: Reply) -> Reply:
    """Checks the type of each field, and raises ValueError for a wrong one.

    It also replaces lone surrogates, which JSON can spell but could be neither stored nor sent.
    """
    adapter = TypeAdapter(Reply)
    text = json.dumps(adapter.dump_python(reply, warnings="error"), ensure_ascii=False)
    return adapter.validate_json(text.encode(errors="replace"))


def validated_usage(input_tokens: Any, output_tokens: Any, read: Any, written: Any) -> Usage | None:
    """The usage, or None where counts are missing or impossible, so that the hold stays charged."""
    counts = (input_tokens, output_tokens, read or 0, written or 0)
    if not all(type(count) is int and count >= 0 for count in counts):
        return None
    usage = Usage(*counts)
    cached = usage.cache_read_tokens + usage.cache_write_tokens
    return usage if usage.input_tokens >= max(cached, 1) else None


def status_error(response: httpx2.Response) -> ModelError:
    status = response.status_code
    other = ModelErrorKind.UNAVAILABLE if status >= 500 else ModelErrorKind.REJECTED
    bedrock_code = response.headers.get("x-amzn-errortype", "")
    return ModelError(
        _kind_named_in(f"{bedrock_code} {response.text}") or _KINDS_BY_STATUS.get(status, other),
        f"The model's provider answered {status}: {_quoted(response.text)}",
        maybe_billed=status in _GATEWAY_STATUSES,
        retry_after=_seconds_to_wait(response.headers),
    )


def late_error(text: str) -> ModelError:
    """An error that came with status 200, after the model had begun its work."""
    return ModelError(
        _kind_named_in(text) or ModelErrorKind.UNAVAILABLE,
        f"The model failed: {_quoted(text)}",
        maybe_billed=True,
    )


def connection_error(cause: BaseException | None) -> ModelError:
    never_sent = httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError
    return ModelError(
        ModelErrorKind.UNAVAILABLE,
        f"The model's provider could not be reached: {cause!r}",
        maybe_billed=not isinstance(cause, never_sent),
    )


@contextmanager
def expect_format(api: str) -> Iterator[None]:
    """Turns an error in reading a reply into a ModelError. The SDKs validate no reply."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        message = f"The model's provider did not answer as the {api} API does. Check its base URL."
        raise ModelError(ModelErrorKind.REJECTED, message, maybe_billed=True) from error


@contextmanager
def translate_errors(api: str, sdk: ModuleType) -> Iterator[None]:
    """Turns the errors of Anthropic's or OpenAI's SDK, which have the same names, into ours."""
    try:
        with expect_format(api):
            yield
    except sdk.APIStatusError as error:
        raise status_error(error.response) from error
    except sdk.APIConnectionError as error:
        raise connection_error(error.__cause__) from error


def _kind_named_in(text: str) -> ModelErrorKind | None:
    for kind, pattern in _KIND_PATTERNS.items():
        if re.search(pattern, text, re.IGNORECASE):
            return kind
    return None


def _quoted(text: str) -> str:
    text = " ".join(text.split()).encode(errors="replace").decode()
    if len(text) <= _MAX_QUOTED_CHARS:
        return text
    # Ends at a whole word, since the redactor would not know half of a token.
    return re.sub(r"[\w+/=.~%-]*$", "…", text[:_MAX_QUOTED_CHARS], count=1)


def _seconds_to_wait(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    return None
