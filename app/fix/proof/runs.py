"""The commands of one proof, and the account of them that people read."""

from collections.abc import Mapping

from app.domain.fixing import Journal, ProofEntry, Step
from app.domain.recipe import Script
from app.fix.environment import Environment
from app.fix.environment.steps import without_root
from app.fix.proof.observing import Observation, new_seed, observe
from rules.secrets import Redactor

_HEAD_CHARS = 2_000
_TAIL_CHARS = 10_000


class Runs:
    def __init__(self, environment: Environment, journal: Journal, redactor: Redactor) -> None:
        self._environment = environment
        self._journal = journal
        self._redactor = redactor
        self._done: list[tuple[Script, str, Observation]] = []
        self._seed = new_seed()
        self.entries: list[ProofEntry] = []

    @property
    def builds(self) -> bool:
        """Whether set-up builds the project before the command runs."""
        return bool(self._environment.builds)

    def known(self, run: Observation) -> Observation:
        """Takes in a run on the unpatched code."""
        self._done.append((run.script, "", run))
        self._seed = run.seed
        self.show(run, patched=False)
        return run

    def reseed(self) -> None:
        """Runs share their seed until this is called, so that luck cannot tell them apart."""
        self._seed = new_seed()

    async def once(self, script: Script, patch: str, what: str, *, patched: bool) -> Observation:
        """Never the same command on the same files twice."""
        for done_script, done_patch, run in self._done:
            if (done_script, done_patch) == (script, patch):
                return run
        await self.tell(f"Running {script.run} {what}")
        run = await self.again(script, patch)
        self._done.append((script, patch, run))
        self.show(run, patched=patched)
        return run

    async def again(
        self, script: Script, patch: str, files: Mapping[str, str] | None = None
    ) -> Observation:
        return await observe(
            self._environment,
            script,
            patch=patch,
            files=files,
            seed=self._seed,
            redactor=self._redactor,
        )

    async def tell(self, note: str) -> None:
        await self._journal.progress(Step.PROVE, self._redactor.redact(note))

    def show(self, run: Observation, *, patched: bool, note: str = "") -> None:
        self.entries.append(
            ProofEntry(
                command=self._redactor.redact(
                    f"{run.script.run}  # {note}" if note else run.script.run
                ),
                when="after" if patched else "before",
                exit=run.exit,
                output=_shortened(without_root(run.output, run.root)),
            )
        )


def _shortened(output: str) -> str:
    left_out = len(output) - _HEAD_CHARS - _TAIL_CHARS
    if left_out <= 0:
        return output
    return f"{output[:_HEAD_CHARS]}\n[{left_out:,} characters left out]\n{output[-_TAIL_CHARS:]}"
