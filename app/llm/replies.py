"""What every adapter does to a reply before anything relies on it."""

import json
from typing import Any

from pydantic import TypeAdapter

from app.domain.llm import Reply, Usage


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
