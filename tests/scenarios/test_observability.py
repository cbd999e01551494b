import json

import httpx
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families
from starlette.responses import Response

from tests.scenarios.shop import fail, fix_discount, open_pull, red_pull, writes
from tests.world.server import StandIn, wait_until


class Collector(StandIn):
    def __init__(self):
        super().__init__()
        self.bodies = []

    def handle(self, request):
        self.bodies.append(request.body)
        return Response()

    @property
    def spans(self):
        batches = (ExportTraceServiceRequest.FromString(body) for body in self.bodies)
        scopes = (s for batch in batches for r in batch.resource_spans for s in r.scope_spans)
        return [span for scope in scopes for span in scope.spans]


def scrape(server):
    text = httpx.get(f"{server.url}/metrics").raise_for_status().text
    assert "acme" not in text
    return {
        " ".join([sample.name.removeprefix("autofix_"), *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def test_a_fix_shows_in_metrics_logs_and_traces(unstarted, repo):
    stage, collector = unstarted, unstarted.enter_context(Collector())
    stage.variables["OTEL_EXPORTER_OTLP_ENDPOINT"] = collector.url
    web, worker = stage.serve("--role", "web"), stage.serve("--role", "worker")
    pull = red_pull(stage, repo)
    stage.model.add(*fix_discount())
    pull.comment("/autofix")
    assert "create_pull" in writes(stage)
    assert worker.stop() == 0

    metrics, calls = scrape(web), len(stage.model.requests)
    assert (metrics["runs_total fixed"], metrics["model_calls_total ok"]) == (1, calls)
    spent = sum(map(int, stage.redis.mget(stage.redis.keys("autofix:spent:day:*")))) / 1e6
    assert metrics["model_cost_usd_total"] == pytest.approx(spent, abs=1e-5)
    assert metrics["model_tokens_total input"] > metrics["model_tokens_total output"] > 0

    lines = [json.loads(line) for line in worker.log.read_text().splitlines()]
    stored = next(d for d in stage.github.webhooks.deliveries if d.status == 202)
    assert any(line.get("delivery") == stored.guid for line in lines)
    of_run = [line for line in lines if line["event"] in ("model call", "run ended")]
    assert (len(of_run), len({line["run"] for line in of_run})) == (calls + 1, 1)

    spans = [span for span in collector.spans if span.trace_id.hex() == of_run[0]["trace"]]
    names = [span.name for span in spans]
    assert (names.count("model call"), names.count("job")) == (calls, 1)
    assert not any(word in body for body in collector.bodies for word in (b"acme", b"discount"))


def test_every_web_process_gives_the_counts_of_all_and_the_queues_age(unstarted, repo):
    stage = unstarted
    first, second = stage.serve("--role", "web"), stage.serve("--role", "web")
    fail(open_pull(repo).start_run())
    stage.github.webhooks.wait()
    stored = sum(delivery.status == 202 for delivery in stage.github.webhooks.deliveries)
    for server in (first, second):
        assert httpx.post(f"{server.url}/webhooks/github").status_code == 401
    wait_until(lambda: scrape(first).get("deliveries_total 401") == 2, "both to have saved")
    metrics = scrape(second)
    assert metrics["deliveries_total 202"] == metrics["queue_jobs quick waiting"] == stored
    assert 0 < metrics["queue_age_seconds quick"] < 120
    assert metrics["queue_age_seconds fixes"] == 0
