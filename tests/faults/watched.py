"""`autofix`, with a log line as a worker takes up a run and lets go of it.

LEASE_SECONDS in the environment shortens the leases, so that a test need not wait out a real one.
"""

import os

import structlog

from app.store import leases

TAKEN, LEFT = "run taken up", "run let go"


def main():
    leases.LEASE_SECONDS = float(os.environ["LEASE_SECONDS"])  # before others import it
    from app.entrypoints.cli import main as autofix
    from app.runs.job import RunJob

    work = RunJob._fix_and_publish

    async def watched(job, run):
        structlog.get_logger("app").info(TAKEN)
        try:
            await work(job, run)
        finally:
            structlog.get_logger("app").info(LEFT)

    RunJob._fix_and_publish = watched
    autofix()
