"""How `fix` and `prove` show their progress and their result."""

import json
import time

from rich.console import Console
from rich.text import Text

from app.domain.fix import FixResult, Outcome, Step
from rules.evidence import Finding
from rules.logs.terminal import printable

NEXT_STEPS = {
    Outcome.FIXED: "The fix is in your files, unstaged. Read it before you commit it.",
    Outcome.NOT_NEEDED: (
        "If it fails for you, it needs what the sandbox lacks: your variables, ignored files or "
        "the network. For a bug that it does not show, use --bug."
    ),
    Outcome.NOT_CODE: "If you think that a change would help, say why with --hint.",
    Outcome.REJECTED: "Try again, with advice in --hint.",
    Outcome.NOT_REPRODUCIBLE: (
        "The sandbox has the tools on your PATH, and no network. Install what else is needed "
        "with --setup, or give the steps with --hint."
    ),
    Outcome.UNPROVEN: "Start from what is shown above, or try again with --hint.",
    Outcome.BLOCKED: "Fix it by hand, or guide the model with --hint.",
    Outcome.OVER_BUDGET: "Raise limits.incident_usd in the settings, or help with --hint.",
    Outcome.NO_CREDIT: "Add credit to the provider's account, or raise its spending limit.",
    Outcome.RATE_LIMITED: "Try again in a few minutes.",
    Outcome.TIMED_OUT: "Narrow the command, or raise the minutes under limits in the settings.",
}
"""After `autofix fix`. The reason for any other outcome says itself what to do."""

_SUCCESSES = (Outcome.FIXED, Outcome.NOT_NEEDED)
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}
_OUTPUT_LINES = 15


class TerminalJournal:
    """Shows progress on standard error. A local run is never resumed, so nothing is saved."""

    def __init__(self, *, verbose: bool = False) -> None:
        self._console = Console(stderr=True, soft_wrap=True)
        self._verbose = verbose
        self._started = time.monotonic()

    async def progress(self, step: Step, note: str) -> None:
        seconds = time.monotonic() - self._started
        self._console.print(
            Text.assemble((f"{seconds:5.1f}s ", "dim"), (f"{step:<10}", "cyan"), printable(note))
        )

    async def save(self, key: str, value: str) -> None:
        pass

    async def load(self, key: str) -> str | None:
        return None

    async def transcribe(self, step: Step, role: str, text: str) -> None:
        if self._verbose:
            self._console.print(Text.assemble((f"[{role}]\n", "bold"), (printable(text), "dim")))


def exit_status(result: FixResult) -> int:
    return 0 if result.outcome in _SUCCESSES else 1


def print_result(result: FixResult, *, as_json: bool, with_patch: bool = True) -> None:
    """Prints a result. `with_patch=False` leaves the patch out of the text, not the JSON."""
    if as_json:
        print(json.dumps(result.model_dump()), flush=True)
        return
    parts = [
        _diff(result.patch if with_patch else ""),
        _explanation(result),
        Text("\n").join(map(_finding, result.findings)),
        _proof(result),
        _outcome(result),
    ]
    Console(soft_wrap=True).print(Text("\n\n").join(part for part in parts if part))


def _diff(patch: str) -> Text:
    lines = printable(patch).splitlines()
    return Text("\n").join(Text(line, _DIFF_STYLES.get(line[:1], "")) for line in lines)


def _explanation(result: FixResult) -> Text:
    diagnosis, change = result.diagnosis, result.change
    facts = [
        ("Cause", diagnosis and f"{diagnosis.cause} ({diagnosis.confidence} confidence)"),
        ("Change", change and change.summary),
        ("Risks", change and change.risks),
        *(("Not replayed", sentence) for sentence in result.not_replayed),
    ]
    return Text("\n").join(
        Text.assemble((f"{label}: ", "bold"), printable(fact)) for label, fact in facts if fact
    )


def _finding(finding: Finding) -> Text:
    text = f"{finding.location}: {finding.message}" if finding.location else finding.message
    return Text.assemble((f"{finding.severity}: ", "yellow"), printable(text))


def _proof(result: FixResult) -> Text:
    lines = []
    for entry in result.proof:
        status = (f"exit {entry.exit:<3}", "red" if entry.exit else "green")
        lines.append(Text.assemble(f"{entry.when:<7}", status, " ", printable(entry.command)))
        if entry.exit and entry.when == "after" and result.outcome is not Outcome.FIXED:
            tail = printable(entry.output).splitlines()[-_OUTPUT_LINES:]
            lines += [Text(f"    {line}", "dim") for line in tail]
    return Text("\n").join(lines)


def _outcome(result: FixResult) -> Text:
    outcome = f"{result.outcome}, needs review" if result.needs_review else result.outcome
    usage = [f"US${result.cost_usd:.2f}" if result.cost_usd else None, result.model]
    cost = f" ({', '.join(fact for fact in usage if fact)})" if any(usage) else ""
    style = "bold red" if exit_status(result) else "bold green"
    return Text.assemble((f"{outcome}: ", style), printable(result.reason), (cost, "dim"))
