"""How fast a followed log is counted, redaction included: python -m bench.watching"""

import random
import time
import tracemalloc
from datetime import UTC, datetime, timedelta
from string import ascii_lowercase

from app.deployments.error_counts import count_stream
from app.domain.services import Cursor, ErrorLog
from rules.secrets import Redactor

START = datetime(2027, 1, 2, tzinfo=UTC)
TRACE = """\
ERROR request {0} failed
Traceback (most recent call last):
  File "/app/cart.py", line 6, in average
    return total(prices) / len(prices)
KeyError: {0}"""


def usual(chance: random.Random) -> str:
    number = chance.randrange(10**9)
    return TRACE.format(number) if number % 50 == 0 else f"INFO GET /orders/{number} 200 in 12ms"


def all_different(chance: random.Random) -> str:
    return "ERROR " + " ".join("".join(chance.choices(ascii_lowercase, k=6)) for _ in range(5))


def count(log: str) -> ErrorLog:
    errors = ErrorLog()
    count_stream(errors, Cursor(at=START), log, Redactor())
    return errors


def main() -> None:
    for make in (usual, all_different):
        for size in (10_000, 100_000):
            chance = random.Random(0)
            lines = "\n".join(make(chance) for _ in range(size)).split("\n")[:size]
            times = (START + timedelta(milliseconds=number) for number in range(size))
            log = "\n".join(f"{t.isoformat()} {line}" for t, line in zip(times, lines, strict=True))
            started = time.process_time()
            stored = len(count(log).model_dump_json())
            rate = size / (time.process_time() - started)
            tracemalloc.start()
            count(log)
            peak = tracemalloc.get_traced_memory()[1] >> 20
            tracemalloc.stop()
            print(f"{make.__name__}, {size:,}: {rate:,.0f} lines/s, {peak} MB, {stored:,} B stored")


if __name__ == "__main__":
    main()
