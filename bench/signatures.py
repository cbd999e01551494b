"""Measures how often one real log is taken to repeat another with the same fingerprint.

python -m bench.signatures DATA

DATA holds the log set logchunks. Its labels mark each log's cause, so two logs count as alike where
one's masked lines are among the other's. That is rough: a label may cover more or less of a fault.
"""

import gzip
import json
import sys
from collections import Counter, defaultdict
from itertools import permutations
from pathlib import Path

from rules.comparison import digests_of, is_repeated
from rules.evidence import Evidence
from rules.fingerprint import shape
from rules.logs.terminal import clean_terminal
from rules.triage import triage


def main() -> None:
    folder = Path(sys.argv[1], "logchunks")
    by_fingerprint = defaultdict(list)
    for label in map(json.loads, (folder / "labels.jsonl").read_text().splitlines()):
        log = gzip.decompress((folder / "logs" / f"{label['id']}.log.gz").read_bytes())
        found, lines = triage(log, comparable=True), log.decode(errors="replace").split("\n")
        marked = (line for first, last in label["ranges"] for line in lines[first - 1 : last])
        if fingerprint := found.failures[0].fingerprint:
            by_fingerprint[fingerprint].append((found, {*map(shape, map(clean_terminal, marked))}))
    counts: Counter[tuple[bool, bool]] = Counter()
    for logs in by_fingerprint.values():
        for (one, its_cause), (other, other_cause) in permutations(logs, 2):
            said = digests_of(other.signatures)
            repeats = all(
                is_repeated(Evidence(failures=(failure,), signature=signature), said)
                for failure, signature in zip(one.failures, one.signatures, strict=True)
            )
            counts[its_cause <= other_cause, repeats] += 1
    for is_alike, name in ((True, "alike"), (False, "unlike")):
        same = counts[is_alike, True]
        print(f"Labels {name}: {same} of {same + counts[is_alike, False]} are called the same")


if __name__ == "__main__":
    main()
