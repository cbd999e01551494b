"""The one place that decides what GitHub may see of a running service's evidence.

Everything in a service's scope counts as such evidence. A public repository gets a view without it.
"""

from dataclasses import dataclass

from app.context import RepoContext
from app.domain.cases import Case
from app.domain.fix import FixResult, patch_hash
from app.domain.incidents import Incident, Scope
from app.domain.runs import Run
from app.report.public_view import public_case, public_incident, public_result, public_run


@dataclass(frozen=True)
class Disclosure:
    repo: RepoContext

    async def cases(self, cases: list[Case]) -> list[Case]:
        if not await self._hides(*(case.incident.scope for case in cases)):
            return cases
        return [public_case(case) if case.incident.scope.service else case for case in cases]

    async def incidents(self, incidents: list[Incident]) -> list[Incident]:
        if not await self._hides(*(incident.scope for incident in incidents)):
            return incidents
        return [public_incident(each) if each.scope.service else each for each in incidents]

    async def runs(self, runs: list[Run]) -> list[Run]:
        if not await self._hides(*(run.scope for run in runs)):
            return runs
        return [public_run(run) if run.scope.service else run for run in runs]

    async def result(self, run: Run, result: FixResult) -> FixResult:
        """What may be shown of a result. A release covers the patch, but not its explanation."""
        return public_result(result) if await self._hides(run.scope) else result

    async def holds_back_patch(self, run: Run) -> bool:
        is_released = run.result is not None and run.released == patch_hash(run.result.patch)
        return not is_released and await self._hides(run.scope)

    async def _hides(self, *scopes: Scope) -> bool:
        """Whether a service is concerned and the repository is public at this moment."""
        concerns_a_service = any(scope.service for scope in scopes)
        return concerns_a_service and await self.repo.read.is_public()
