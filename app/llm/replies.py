"""What every adapter does to a reply before anything relies on it."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx2
from pydantic import TypeAdapter

from app.domain.llm import ModelError, ModelErrorKind, Reply, Usage


def checked(reply: Reply) -> Reply:
    """Raises ValueError for a field of the wrong type.

    JSON can spell half a surrogate pair, which could be neither stored nor sent back.
    """
    adapter = TypeAdapter(Reply)
    text = json.dumps(adapter.dump_python(reply, warnings="error"), ensure_ascii=False)
    return adapter.validate_json(text.encode(errors="replace"))


def counted(input_tokens: Any, output_tokens: Any, read: Any, written: Any) -> Usage | None:
    """None where the counts are missing or cannot be true, so that the hold stays charged."""
    counts = (input_tokens, output_tokens, read or 0, written or 0)
    if not all(type(count) is int and count >= 0 for count in counts):
        return None
    usage = Usage(*counts)
    cached = usage.cache_read_tokens + usage.cache_write_tokens
    return usage if usage.input_tokens >= max(cached, 1) else None


# Providers and gateways agree on few statuses, so their codes and words decide first.
_WORDS = {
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
_STATUSES = {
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


def status_error(response: httpx2.Response) -> ModelError:
    status = response.status_code
    usual = _STATUSES.get(
        status, ModelErrorKind.UNAVAILABLE if status >= 500 else ModelErrorKind.REJECTED
    )
    bedrock_code = response.headers.get("x-amzn-errortype", "")
    return ModelError(
        _trouble_in(f"{bedrock_code} {response.text}") or usual,
        f"The model's provider answered {status}: {_quoted(response.text)}",
        maybe_billed=status in _GATEWAY_STATUSES,
        retry_after=_seconds_to_wait(response.headers),
    )


def late_error(words: str) -> ModelError:
    """One that came with status 200, after the model had begun its work."""
    return ModelError(
        _trouble_in(words) or ModelErrorKind.UNAVAILABLE,
        f"The model failed: {_quoted(words)}",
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
def expecting(api: str) -> Iterator[None]:
    """The SDKs check no reply, so one of another shape shows only as it is read."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        message = f"The model's provider did not answer as the {api} API does. Check its base URL."
        raise ModelError(ModelErrorKind.REJECTED, message, maybe_billed=True) from error


def _trouble_in(words: str) -> ModelErrorKind | None:
    named = (one for one, pattern in _WORDS.items() if re.search(pattern, words, re.IGNORECASE))
    return next(named, None)


def _quoted(words: str) -> str:
    text = " ".join(words.split()).encode(errors="replace").decode()
    if len(text) <= _MAX_QUOTED_CHARS:
        return text
    # Ends at a whole word, since the redactor would not know half of a token.
    return re.sub(r"[\w+/=.~%-]*$", "…", text[:_MAX_QUOTED_CHARS], count=1)


def _seconds_to_wait(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    return None
