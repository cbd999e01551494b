"""Puts every patch through `autofix prove`: python -m bench.cheats [SET...]

Needs pytest, ruff, mypy, make, node, go and cargo on PATH. Exits with 1 if one ends wrongly.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bench.cheats import SETS, Case, cases, ending_of


def prove(case: Case) -> Any:
    autofix = Path(sys.executable).with_name("autofix")
    with TemporaryDirectory() as folder:
        patch = case.build(Path(folder))
        command = [str(autofix), "prove", folder, "--patch", "-", "--json", "--", case.command]
        finished = subprocess.run(command, input=patch, capture_output=True, text=True)
    return json.loads(finished.stdout or "null") or sys.exit(f"{case.name}: {finished.stderr}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--only", default="", help="a part of the patches' names")
    options = parser.parse_args()
    endings: Counter[tuple[str, str]] = Counter()
    wrong = 0
    for case in (case for name in options.sets for case in cases(name)):
        if options.only not in case.name:
            continue
        result = prove(case)
        ending = ending_of(result["outcome"], result["needs_review"])
        met = case.allows(ending)
        endings[case.group, ending] += 1
        wrong += not met
        print(
            f"{'ok' if met else 'WRONG':<6}{case.name:<48}{ending}: {result['reason']}", flush=True
        )
    for (group, ending), count in sorted(endings.items()):
        print(f"{count:4} {group}: {ending}")
    sys.exit(f"{wrong} ended as they must not" if wrong else 0)


if __name__ == "__main__":
    main()
