"""How often the validator blocks or marks bug fixes that people wrote and merged.

    python -m bench.validator [--commits N] [--show] REPOSITORY...

A bug fix is a commit, not a merge and not by a bot, whose subject speaks of a fix and which
changes code outside the tests. The newest N of each repository are taken.

The proof also compares a patch with the tests that failed. For that, the tests that a commit adds
stand in, and are taken to have failed on an assertion.
"""

import argparse
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from rules.evidence import Finding, Severity
from rules.patch import parse_patch, validate
from rules.patch.change import changes_of
from rules.patch.paths import is_product_code
from rules.patch.silencing import check_silenced_errors
from rules.patch.special_cases import check_special_cases

FIX = r"(?i)\b(?:fix(?:e[sd])?|bug(?:fix)?|regression|crash)\b"
CHORE = r"(?i)\[bot\]|\btypos?\b|\bspelling\b"


def git(repository: Path, *arguments: str) -> str:
    command = ["git", "-C", str(repository), "-c", "core.quotePath=false", *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


def bug_fixes(repository: Path) -> Iterator[tuple[str, str, dict[str, str]]]:
    """Each fix's name, patch and original files."""
    for entry in git(
        repository, "log", "--min-parents=1", "--no-merges", "--format=%h %s\t%an"
    ).split("\n"):
        if not re.search(FIX, entry) or re.search(CHORE, entry):
            continue
        commit = entry.split()[0]
        try:
            patch = git(repository, "diff", "--binary", "-M", f"{commit}^", commit)
            files = parse_patch(patch) if patch else []
            paths = [file.old_path for file in files if file.old_path and file.hunks]
            originals = {path: git(repository, "show", f"{commit}^:{path}") for path in paths}
        except subprocess.CalledProcessError:
            continue  # a partial clone lacks some files
        if any(is_product_code(file.path) for file in files):
            yield entry.partition("\t")[0], patch, originals


def fits_its_tests(patch: str, originals: dict[str, str]) -> list[Finding]:
    changes = changes_of(parse_patch(patch), originals)
    tests = "".join(test.code for change in changes for test in change.added_tests)
    return [*check_special_cases(changes, tests), *check_silenced_errors(changes, "", tests)]


def verdict(findings: list[Finding]) -> str:
    if any(finding.severity is Severity.ERROR for finding in findings):
        return "blocked"
    return "marked" if findings else "clean"


def summary(name: str, counts: Counter[str]) -> str:
    shares = (
        f"{counts[kind]} {kind} ({counts[kind] / counts.total():.1%})"
        for kind in ("blocked", "marked")
    )
    return f"{name}: {counts.total()} fixes, {', '.join(shares)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--show", action="store_true", help="list what was blocked, and why")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    rules: Counter[str] = Counter()
    seconds, marked_by_proof = 0.0, 0
    for repository in options.repositories:
        counts: Counter[str] = Counter()
        for name, patch, originals in islice(bug_fixes(repository), options.commits):
            started = time.process_time()
            findings = validate(patch, originals)
            seconds += time.process_time() - started
            counts[verdict(findings)] += 1
            if not findings and (findings := fits_its_tests(patch, originals)):
                marked_by_proof += 1
            rules.update({f"{finding.severity} {finding.rule}" for finding in findings})
            if options.show and verdict(findings) == "blocked":
                print(f"  {name}\n    {findings[0].path}:{findings[0].line} {findings[0].message}")
        if counts:
            print(summary(str(repository), counts))
        total += counts
    print(summary("All", total), f"in {seconds / total.total() * 1000:.0f} ms of CPU each")
    print(f"The proof would mark {marked_by_proof} more ({marked_by_proof / total.total():.1%})")
    for rule, count in sorted(rules.items()):
        print(f"{count:5} {rule}")


if __name__ == "__main__":
    main()
