"""Changes to a worker process, made just after it is forked."""

import sys

import structlog

from app.queue import retries
from app.runs.job import RunJob

TAKEN, LEFT = "run taken up", "run let go"


def instrument(lease_seconds, longest_wait):
    """Shortens leases and back-offs, and logs when a run is taken up and let go."""
    retries.LONGEST_WAIT_SECONDS = longest_wait
    for name, module in sys.modules.items():
        if name.startswith("app.") and hasattr(module, "LEASE_SECONDS"):
            module.LEASE_SECONDS = lease_seconds
    work = RunJob._fix_and_publish

    async def logged(job, run):
        structlog.get_logger("app").info(TAKEN)
        try:
            await work(job, run)
        finally:
            structlog.get_logger("app").info(LEFT)

    RunJob._fix_and_publish = logged
