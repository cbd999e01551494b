"""Exports spans over OTLP, where OpenTelemetry's own variables name an endpoint."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from app.settings.loading import SettingsError

ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")


@contextmanager
def tracing() -> Iterator[None]:
    if not any(map(os.environ.get, ENDPOINTS)):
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
