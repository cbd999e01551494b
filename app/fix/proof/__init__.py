"""The proof: commands that Autofix itself runs on fresh copies, before and after a patch."""

from app.fix.proof.checks import CheckExecution, observe
from app.fix.proof.failures import reproduction_flaw, shows_failure
from app.fix.proof.sandbox_prover import prove, reproduction_script

__all__ = [
    "CheckExecution",
    "observe",
    "prove",
    "reproduction_flaw",
    "reproduction_script",
    "shows_failure",
]
