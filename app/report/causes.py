"""What each cause of a failure is called."""

from rules.evidence import Cause

CAUSES = {
    Cause.TEST: "Test failure",
    Cause.COMPILE: "Build error",
    Cause.TYPES: "Type error",
    Cause.LINT: "Lint error",
    Cause.FORMAT: "Formatting",
    Cause.DEPENDENCY: "Dependency problem",
    Cause.CONFIG: "Configuration problem",
    Cause.INFRASTRUCTURE: "Infrastructure failure",
    Cause.POLICY: "Policy check",
    Cause.UNKNOWN: "No known cause",
}
HEADINGS = CAUSES | {Cause.UNKNOWN: "Failure"}
"""For the top of a post, which must first of all say that something failed."""
