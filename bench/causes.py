"""Measures the cause that triage names against labelled logs.

python -m bench.causes DATA [--list]

DATA holds the log sets logdx, logchunks, cidiff and pytorch-fragments, each a labels.jsonl beside
logs/ID.log.gz. Only logdx labels a category of failure. For the others, every log that is called
infrastructure is printed with its first labelled line, to be judged by reading.
"""

import argparse
import gzip
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rules.evidence import Cause, Failure
from rules.logs.terminal import clean_terminal
from rules.triage import triage

CODE_FAULTS = {
    "test_assertion": {Cause.TEST},
    "snapshot_diff": {Cause.TEST},
    "lint_error": {Cause.LINT, Cause.FORMAT},
    "compile_error": {Cause.COMPILE},
    "type_error": {Cause.TYPES},
}
CATEGORIES = CODE_FAULTS | {
    "dependency_install": {Cause.DEPENDENCY},
    "permission_or_secret": {Cause.CONFIG, Cause.POLICY},
    "github_actions_config": {Cause.CONFIG, Cause.POLICY},
    "timeout_or_oom": {Cause.INFRASTRUCTURE},
    "network_or_flaky": {Cause.INFRASTRUCTURE},
}


@dataclass(frozen=True)
class Case:
    name: str
    category: str | None
    labelled_line: str
    failure: Failure

    def __str__(self) -> str:
        return (
            f"  {self.name}\n    said:  {self.failure.cause}: {self.failure.summary[:150]}\n"
            f"    label: {self.labelled_line[:150]}"
        )


def cases(folder: Path) -> Iterator[Case]:
    for row in (folder / "labels.jsonl").read_text().splitlines():
        label = json.loads(row)
        log = gzip.decompress((folder / "logs" / f"{label['id']}.log.gz").read_bytes())
        line = log.split(b"\n")[label["ranges"][0][0] - 1].decode(errors="replace")
        failure = triage(log).failures[0]
        yield Case(label["id"], label.get("category"), clean_terminal(line).strip(), failure)


def report_agreement(logdx: list[Case]) -> None:
    scored = [case for case in logdx if case.category in CATEGORIES]
    misses = [case for case in scored if case.failure.cause not in CATEGORIES[case.category]]
    excused = [
        case
        for case in misses
        if case.category in CODE_FAULTS and case.failure.cause is Cause.INFRASTRUCTURE
    ]
    agreed = len(scored) - len(misses)
    print(f"logdx: the cause agrees on {agreed} of {len(scored)} ({agreed / len(scored):.0%})")
    print(f"logdx: {len(excused)} faults in the code are called infrastructure")
    for case in misses:
        print(f"{case}\n    category: {case.category}")


def report_causes(name: str, found: list[Case], list_all: bool) -> None:
    counts = Counter(case.failure.cause for case in found).most_common()
    print(f"{name}: {len(found)} logs: {', '.join(f'{n} {cause}' for cause, n in counts)}")
    for case in found:
        if list_all or case.failure.cause is Cause.INFRASTRUCTURE:
            print(case)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--list", action="store_true", help="print every log of the other sets")
    arguments = parser.parse_args()
    report_agreement(list(cases(arguments.data / "logdx")))
    for name in ("logchunks", "cidiff", "pytorch-fragments"):
        report_causes(name, list(cases(arguments.data / name)), arguments.list)


if __name__ == "__main__":
    main()
