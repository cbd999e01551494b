"""The long fault run. Exits with 1 if an invariant is broken.

python -m bench.faults [--seed N] [--fixes N] [--keep FOLDER]
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random

from tests.faults.invariants import INVARIANTS, takeovers
from tests.faults.run import Plan, Record, fault_run
from tests.faults.workload import INTERRUPTIONS

KILLS_FOR_20_FIXES = ("worker", "worker", "drain", "web", "redis")


def plan_of(seed: int, fixes: int) -> Plan:
    kills = [*KILLS_FOR_20_FIXES * max(1, fixes // 20), "redis for long"]
    Random(seed).shuffle(kills)
    return Plan(seed, fixes, tuple(kills), tuple(INTERRUPTIONS) * max(1, fixes // 20), timeout=900)


def describe(record: Record) -> None:
    waits = takeovers(record)
    calls = Counter(entry["kind"] for entry in record.ledger)
    rows = {
        "deliveries": len(record.deliveries),
        "  distinct": len({delivery.guid for delivery in record.deliveries}),
        "  by answer": dict(Counter(delivery.status for delivery in record.deliveries)),
        "runs": dict(Counter(str(run.outcome) for run in record.runs)),
        "interrupted by people": sum(
            each.has_happened for each in record.workload.interrupted.values()
        ),
        "kills": dict(Counter(what for what, _ in record.kills)),
        "faults armed": dict(record.faults),
        "GitHub writes that answered 502": sum(
            call.wrote and call.status >= 500 for call in record.github_calls
        ),
        "model calls": f"{calls['settled']} settled, {calls['held']} left at their reserve",
        "takeovers": waits
        and f"{len(waits)}, median {statistics.median(waits):.0f} s, longest {max(waits):.0f} s",
    }
    for name, value in rows.items():
        print(f"{name}: {value}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fixes", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="an empty folder, for the processes' logs")
    options, started = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        record = fault_run(options.keep or Path(folder), plan_of(options.seed, options.fixes))
    describe(record)
    print(f"took {time.monotonic() - started:.0f} s")
    breaches = {invariant.__name__: invariant(record) for invariant in INVARIANTS}
    for name, found in breaches.items():
        print(
            "BROKEN" if found else "holds ",
            name.replace("_", " "),
            *found[:10],
            sep="\n    " if found else " ",
        )
    return any(breaches.values())


if __name__ == "__main__":
    sys.exit(main())
