"""Sets up logs and traces."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import structlog
from structlog.typing import EventDict, Processor

from app.settings.loading import SettingsError
from rules.secrets import Redactor

_OTLP_VARIABLES = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")


def configure_logs(redactor: Redactor) -> None:
    """Sends all log lines, redacted, to standard error: as text in a terminal, or else as JSON."""
    render = (
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer()
    )
    enrich: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]

    def redact(_: object, __: str, entry: EventDict) -> EventDict:
        return {
            key: value if isinstance(value, int | float | None) else redactor.redact(str(value))
            for key, value in entry.items()
        }

    formatter = structlog.stdlib.ProcessorFormatter
    handler = logging.StreamHandler()
    handler.setFormatter(
        formatter(
            foreign_pre_chain=[*enrich, _add_facts],
            processors=[formatter.remove_processors_meta, redact, render],
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("app").setLevel(logging.INFO)
    structlog.configure(
        processors=[*enrich, formatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )


@contextmanager
def tracing() -> Iterator[None]:
    """Exports spans over OTLP, where OpenTelemetry's own variables name an endpoint."""
    if not any(map(os.environ.get, _OTLP_VARIABLES)):
        yield
        return
    try:
        from opentelemetry import trace
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        raise SettingsError(
            "An OTLP endpoint is set, and traces are an extra: pip install '.[traces]'."
        ) from None
    name = os.environ.get("OTEL_SERVICE_NAME") or "autofix"
    provider = TracerProvider(resource=Resource.create({"service.name": name}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    try:
        yield
    finally:
        provider.shutdown()


def _add_facts(_: object, __: str, entry: EventDict) -> EventDict:
    """Adds the fields that `app.telemetry` attaches to a record."""
    return {**entry, **getattr(entry["_record"], "facts", {})}
