import argparse
import hmac
import json
import os
import shutil
import socket
import statistics
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import httpx

from app.queue.jobs import QueueName
from bench import intake
from bench.processes import cpu_seconds, peak_megabytes
from tests.faults import workload
from tests.stage import Stage
from tests.world.github.webhooks import Delivery
from tests.world.server import wait_until

HERE = Path(__file__).parent
PROBOT = "probot@14.3.2"
CONNECTIONS = 32
STORED = ("workflow_job.completed", "workflow_run.completed")


@dataclass(frozen=True)
class Contender:
    name: str
    url: str
    process: subprocess.Popen


@dataclass(frozen=True)
class Sample:
    requests: int
    per_second: float
    p99_ms: float
    cpu_us: float
    redis_cpu_us: float


def one_jobs_deliveries(stage: Stage) -> list[Delivery]:
    """All that GitHub sends for a workflow with one job, which fails."""
    repo = stage.github.create_repository("acme/shop", workload.FILES)
    workload.run_checks(repo.start_run(), passing=False)
    return list(stage.github.webhooks.deliveries)


def write_signed(stage: Stage, deliveries: list[Delivery]) -> Path:
    file, secret = stage.folder / uuid4().hex, stage.github.app.webhook_secret.encode()
    with file.open("w") as lines:
        for delivery in deliveries:
            body = json.dumps(delivery.payload, separators=(",", ":"))
            signature = hmac.digest(secret, body.encode(), "sha256").hex()
            print(delivery.event, f"sha256={signature}", body, file=lines)
    return file


def start_probot(stage: Stage) -> Contender:
    folder = stage.folder / "probot"
    subprocess.run(["npm", "install", "--silent", "--prefix", folder, PROBOT], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            ["node", shutil.copy(HERE / "probot.mjs", folder), str(port)],
            env=stage.variables | {"NODE_ENV": "production", "LOG_LEVEL": "warn"},
            stdout=log,
        )
    stage.callback(process.kill)
    wait_until(lambda: "listening" in (folder / "log").read_text(), "Probot to start")
    return Contender("Probot", f"http://127.0.0.1:{port}/webhooks/github", process)


def load(stage: Stage, contender: Contender, deliveries: Path, seconds: int) -> Sample:
    pids = (contender.process.pid, stage.redis.info()["process_id"])
    before = list(map(cpu_seconds, pids))
    options = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=10s"]
    script = ["-s", HERE / "deliveries.lua", contender.url, "--", deliveries, uuid4().hex]
    output = subprocess.check_output(["wrk", *options, *script], text=True)
    requests, duration, p99, failed = map(float, output.splitlines()[-1].split())
    if failed:
        raise SystemExit(f"{contender.name} failed {failed:.0f} requests.")
    own, redis = (
        (cpu_seconds(p) - at) / requests * 1e6 for p, at in zip(pids, before, strict=True)
    )
    return Sample(int(requests), requests / duration * 1e6, p99 / 1000, own, redis)


def check_that_a_forgery_is_refused(contender: Contender) -> None:
    headers = {
        "X-GitHub-Event": "ping",
        "X-GitHub-Delivery": "1",
        "X-Hub-Signature-256": "sha256=0",
    }
    if not httpx.post(contender.url, json={}, headers=headers).is_client_error:
        raise SystemExit(f"{contender.name} took a wrong signature.")


def compare(
    stage: Stage,
    contenders: list[Contender],
    deliveries: list[Delivery],
    options: argparse.Namespace,
) -> dict[str, list[Sample]]:
    file, samples = write_signed(stage, deliveries), defaultdict(list)
    stored_share = statistics.mean(each.name in STORED for each in deliveries)
    for contender in contenders:
        load(stage, contender, file, options.seconds)  # to warm up
    for turn in range(options.rounds):
        stage.redis.flushall()
        for contender in contenders[:: -1 if turn % 2 else 1]:
            samples[contender.name].append(load(stage, contender, file, options.seconds))
        answered = samples["Autofix"][-1].requests - CONNECTIONS
        if stage.redis.zcard(QueueName.QUICK) < answered * stored_share:
            raise SystemExit("Autofix acknowledged more than it stored.")
    return samples


def report(samples: dict[str, list[Sample]]) -> None:
    for name, taken in samples.items():
        middle = {key: statistics.median(vars(s)[key] for s in taken) for key in vars(taken[0])}
        redis = f" (and {middle['redis_cpu_us']:.0f} in Redis)" if name == "Autofix" else ""
        print(
            f"  {name:8} {middle['per_second']:6.0f} a second, p99 {middle['p99_ms']:.0f} ms"
            f" (worst round {max(sample.p99_ms for sample in taken):.0f}),"
            f" {middle['cpu_us']:.0f} µs of CPU each{redis}"
        )
    pairs = zip(samples["Autofix"], samples["Probot"], strict=True)
    ratios = [ours.per_second / theirs.per_second for ours, theirs in pairs]
    print(f"  ratio {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=intake.__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--seconds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Stage(Path(folder)) as stage:
        mix = one_jobs_deliveries(stage)
        web = stage.serve("--role", "web")
        contenders = [Contender("Autofix", stage.github.webhooks.url, web.process)]
        contenders.append(probot := start_probot(stage))
        for contender in contenders:
            check_that_a_forgery_is_refused(contender)
        failures = [each for each in mix if each.name == "workflow_job.completed"]
        for title, deliveries in (("A job's events", mix), ("Failures only", failures)):
            size = statistics.mean(len(each.body) for each in deliveries)
            print(f"{title} ({len(deliveries)}, of {size:.0f} bytes on average)")
            report(compare(stage, contenders, deliveries, options))
        for contender in contenders:
            print(f"{contender.name}: {peak_megabytes(contender.process.pid):.0f} MB at most")
        probot.process.terminate()
        probot.process.wait()
        print("Probot", (stage.folder / "probot/log").read_text().splitlines()[-1])
        print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
