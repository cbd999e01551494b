"""What a check finds, and how one that breaks off is reported."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from enum import StrEnum

from app.domain.fixing import RunEnded
from app.errors import RefusedError, UnavailableError
from app.settings.loading import SettingsError
from app.wiring.server import Wiring
from sandbox.protocol import SandboxError

PATIENCE_SECONDS = 180


class CheckState(StrEnum):
    OK = "ok"
    WARNING = "warning"
    """Autofix works, but not all of it."""
    FAILED = "failed"


@dataclass(frozen=True)
class Check:
    state: CheckState
    message: str
    cure: str = ""
    link: str = ""
    """The page on which to mend it."""


@dataclass(frozen=True)
class Component:
    name: str
    checks: Callable[[Wiring, bool], AsyncIterator[Check]]
    """Takes whether it may spend money and post."""

    async def examine(self, wiring: Wiring, *, live: bool = False) -> list[Check]:
        found = []
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                async for check in self.checks(wiring, live):
                    found.append(check)  # noqa: PERF401 - those before a fault are kept
        except (RefusedError, RunEnded, SandboxError, SettingsError, UnavailableError) as error:
            found.append(Check(CheckState.FAILED, wiring.redactor.redact(str(error))))
        except TimeoutError:
            found.append(Check(CheckState.FAILED, f"There was no answer in {PATIENCE_SECONDS} s."))
        except OSError as error:
            found.append(Check(CheckState.FAILED, f"The system refused: {error}."))
        return found
