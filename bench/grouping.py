"""Lines a second of CPU time, against Drain3: python -m bench.grouping [LOG...].

Needs `pip install drain3`. Drain3 runs twice: as it comes, masking nothing, and with masks for
addresses, ids and numbers, as its manual advises. The best of three rounds counts. Besides three
made-up logs, the given files are measured as one.
"""

import json
import random
import string
import sys
import time
import tracemalloc
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from drain3 import TemplateMiner
from drain3.masking import MaskingInstruction
from drain3.template_miner_config import TemplateMinerConfig

from rules.logs.grouping import group_lines

LINES = 100_000
DISTINCT_LINES_FOR_DRAIN = 3000  # its time for a line grows with the number of groups
MASKS = (
    r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b",
    r"\b\d{1,3}(\.\d{1,3}){3}\b",
    r"\b(0x)?[0-9a-f]{6,}\b",
    r"\b\d+\b",
)
NOUNS = ["order", "cart", "invoice", "user", "payment", "parcel", "coupon", "review"]
TRACE = """Traceback (most recent call last):
  File "/app/views.py", line 31, in show
    return render(load(key))
  File "/app/store.py", line 88, in load_{0}
    raise LookupError(key)
LookupError: no {0} {1}"""


def text_log(chance: random.Random) -> Iterator[str]:
    while True:
        noun, number = chance.choice(NOUNS), chance.randrange(10**6)
        request = uuid.UUID(int=chance.getrandbits(128))
        start = f"2027-01-02 10:{number % 60:02}:{number % 59:02},{number % 1000:03}"
        if chance.random() < 0.02:
            yield f"{start} ERROR [{request}] could not show the {noun}"
            yield from TRACE.format(noun, number).split("\n")
        size = number % 9999
        yield chance.choice([
            f"{start} INFO [{request}] loaded {noun} {number} in {number % 900} ms",
            f"{start} DEBUG cache miss for {noun}:{number:x}",
            f'10.0.{number % 256}.7 - - [{start}] "GET /{noun}s/{number} HTTP/1.1" 200 {size}',
        ])  # fmt: skip


def json_log(chance: random.Random) -> Iterator[str]:
    while True:
        noun, number = chance.choice(NOUNS), chance.randrange(10**6)
        record = {"level": "info", "time": number, "msg": f"loaded {noun} {number}"}
        if chance.random() < 0.02:
            record |= {"level": "error", "exception": TRACE.format(noun, number)}
        yield json.dumps(record | {"request": f"{chance.getrandbits(64):x}", "ms": number % 900})


def distinct_log(chance: random.Random) -> Iterator[str]:
    while True:
        words = ("".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(8))
        yield f"2027-01-02 10:00:00 {chance.choice(['INFO', 'ERROR'])} {' '.join(words)}"


def drain(lines: list[str], masks: tuple[str, ...] = ()) -> None:
    config = TemplateMinerConfig()
    config.masking_instructions = [MaskingInstruction(mask, "*") for mask in masks]
    miner = TemplateMiner(config=config)
    for line in lines:
        miner.add_log_message(line)


def rate(group: Callable[[list[str]], object], lines: list[str]) -> float:
    seconds = []
    for _ in range(3):
        started = time.process_time()
        group(lines)
        seconds.append(time.process_time() - started)
    return len(lines) / min(seconds)


def compare(name: str, lines: list[str], most_for_drain: int = LINES) -> None:
    ours = rate(group_lines, lines)
    bare, masking = (
        rate(partial(drain, masks=masks), lines[:most_for_drain]) for masks in ((), MASKS)
    )
    print(
        f"{name:9} {ours:8,.0f}/s   Drain3 as it comes {bare:8,.0f}/s ({ours / bare:.1f}x)"
        f"   with masks {masking:8,.0f}/s ({ours / masking:.1f}x)"
    )


def main(files: list[str]) -> None:
    compare("text", list(islice(text_log(random.Random(1)), LINES)))
    compare("JSON", list(islice(json_log(random.Random(1)), LINES)))
    compare(
        "distinct", list(islice(distinct_log(random.Random(1)), LINES)), DISTINCT_LINES_FOR_DRAIN
    )
    if files:
        compare("files", [line for file in files for line in Path(file).read_text().split("\n")])
    for count in (LINES // 10, LINES):
        tracemalloc.start()
        group_lines(islice(distinct_log(random.Random(2)), count))
        print(
            f"{count:,} distinct lines: {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB at most"
        )
        tracemalloc.stop()


if __name__ == "__main__":
    main(sys.argv[1:])
