"""What every prover takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from app.domain.fixing import Outcome, ProofEntry
from app.fix.proof.validation import ValidatedPatch
from rules.evidence import Finding


@dataclass(frozen=True)
class ProofResult:
    outcome: Outcome
    reason: str
    findings: Sequence[Finding] = ()
    """What a person should review, besides the validator's findings."""
    entries: Sequence[ProofEntry] = ()
    """The runs that it rests on, already redacted."""


class Prover(Protocol):
    """Finds out whether a patch fixes the failure. Where the check runs is the prover's affair."""

    async def prove(self, patch: ValidatedPatch) -> ProofResult:
        """Judges a patch that the validator has not blocked.

        The outcome is `fixed` only if the failure shows without the patch and is gone with it,
        nothing newly fails, and no test goes missing.
        """
