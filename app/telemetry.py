"""Reports a piece of work once, for the log, the metrics and the traces."""

import logging
import time
from asyncio import CancelledError
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum

from structlog.contextvars import bound_contextvars

Facts = dict[str, str | float]
"""Attributes of the work. No names or users' text: metrics and traces are not redacted."""

log = logging.getLogger(__name__)


class Work(StrEnum):
    JOB = "job"
    RUN = "run ended"
    MODEL_CALL = "model call"
    TOOL_CALL = "tool call"


def log_work(work: Work, **facts: str | float) -> None:
    log.info(work, extra={"facts": facts})


@contextmanager
def observed(work: Work, **known: str | float) -> Iterator[Facts]:
    """Times and reports the block, which may add facts. `result` defaults to how it ended."""
    from opentelemetry import trace

    facts, started, result = dict(known), time.monotonic(), "failed"
    with trace.get_tracer("autofix").start_as_current_span(
        work.value, record_exception=False, set_status_on_exception=False
    ) as span:
        ids = {"trace": f"{span.get_span_context().trace_id:032x}"} if span.is_recording() else {}
        with bound_contextvars(**ids):
            try:
                yield facts
                result = "ok"
            except CancelledError:
                result = "cancelled"
                raise
            finally:
                if facts.setdefault("result", result) == "failed":
                    span.set_status(trace.StatusCode.ERROR)
                span.set_attributes(facts)
                log_work(work, **facts, seconds=round(time.monotonic() - started, 3))
