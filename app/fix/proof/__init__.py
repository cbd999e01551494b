"""The proof: commands that Autofix itself runs on fresh copies, before and after a patch."""

from app.fix.proof.check_runner import CheckExecution, observe
from app.fix.proof.proving import prove, reproduction_script
from app.fix.proof.recognition import reproduction_flaw, shows_failure

__all__ = [
    "CheckExecution",
    "observe",
    "prove",
    "reproduction_flaw",
    "reproduction_script",
    "shows_failure",
]
