"""The `propose` tool: checks and records a restart or a rerun, and carries nothing out."""

import shlex
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial

from app.domain.proposals import ProposedAction, Rerun, Restart, cooldown_error, environment_of
from app.errors import RefusedError, UnavailableError
from app.settings.proposals import ApprovalMode, ProposalPolicy
from app.settings.services import REPOSITORY_NAME
from app.settings.slack import Channel
from app.settings.tools import covers
from app.tools.kubectl.flags import NAME, read_flags
from app.tools.kubectl.kinds import resolve_kind
from app.tools.tool import CallFailedError, CheckedCall, ToolSource, checked, choose, split_words

PROPOSE = "propose"
WORKLOADS = ("deployments.apps", "statefulsets.apps", "daemonsets.apps")

_RESTART = "`restart KIND/NAME -n NAMESPACE --context CLUSTER`"


@dataclass
class ProposalTool(ToolSource):
    environments: Mapping[str, ProposalPolicy]
    channel: Channel
    read_rerun: Mapping[str, Callable[[str, int], Awaitable[Rerun]]]
    """By system. Each takes a repository and a run."""
    is_cooling_down: Callable[[ProposedAction], Awaitable[bool]]
    proposed: ProposedAction | None = None
    name = PROPOSE

    @property
    def allowed(self) -> list[ProposalPolicy]:
        return [
            environment
            for name, environment in self.environments.items()
            if environment.mode is not ApprovalMode.OFF and covers(self.channel.actions, name)
        ]

    @property
    def description(self) -> str:
        clusters = ", ".join(self._clusters)
        forms = [f"{_RESTART} (in {clusters} only)"] if clusters else []
        forms += [f"`rerun {system} REPO RUN`" for system in self._systems]
        return (
            f"Propose one action: {' or '.join(forms)}. Only where the asker wants it, or your "
            "evidence shows that it is likely to help. After your answer it is put to an approver, "
            "or carried out where the team allows that."
        )

    @property
    def _clusters(self) -> list[str]:
        return sorted({one.restart.cluster for one in self.allowed if one.restart})

    @property
    def _systems(self) -> list[str]:
        return sorted({rule.system for one in self.allowed for rule in one.rerun})

    def check(self, arguments: str) -> CheckedCall:
        words = split_words(arguments, self.name)
        read: Callable[[], Awaitable[ProposedAction]]
        match words:
            case ["restart", *rest] if self._clusters:
                read = partial(_ready, self._restart(rest))
            case ["rerun", system, repository, run] if system in self._systems:
                read = self._rerun(system, repository, run)
            case _:
                raise RefusedError(self.description)
        return CheckedCall(shlex.join([self.name, *words]), partial(self._propose, read))

    def _restart(self, words: list[str]) -> Restart:
        plain, flags = read_flags(words)
        kind, _, name = "/".join(plain).partition("/")
        if flags.keys() - {"context"} != {"namespace"} or resolve_kind(kind) not in WORKLOADS:
            raise RefusedError(f"Write {_RESTART}, for a deployment, statefulset or daemonset.")
        return Restart(
            cluster=choose(flags.get("context"), self._clusters, "--context"),
            namespace=flags["namespace"],
            workload=f"{resolve_kind(kind)}/{checked(name, NAME, 'the name of one workload')}",
        )

    def _rerun(self, system: str, repository: str, run: str) -> Callable[[], Awaitable[Rerun]]:
        granted = self.channel.repositories if system == "github" else self.channel.bitbucket
        listed = [rule.repository for one in self.allowed for rule in one.rerun]
        checked(repository, REPOSITORY_NAME, "owner/name")
        if not (covers(granted, repository) and covers(listed, repository)):
            raise RefusedError(f"Nothing in {repository} may be rerun from this channel.")
        number = int(checked(run.removeprefix("#"), r"\d{1,19}", "a run's number"))
        return partial(self.read_rerun[system], repository, number)

    async def _propose(self, read: Callable[[], Awaitable[ProposedAction]]) -> str:
        try:
            action = await read()
            environment = self.environments[environment_of(action, self.environments, self.channel)]
            is_automatic = environment.mode is ApprovalMode.AUTO
            if is_automatic and await self.is_cooling_down(action):
                raise cooldown_error(environment)
        except (RefusedError, UnavailableError) as error:
            raise CallFailedError(str(error)) from None
        if self.proposed not in (None, action):
            raise CallFailedError(
                f"You have already proposed to {self.proposed}. Only one action is allowed."
            )
        self.proposed = action
        then = "be carried out" if is_automatic else "be put to its approvers"
        return f"Nothing is done yet. After your answer, this will {then}: {action}."


async def _ready(action: ProposedAction) -> ProposedAction:
    return action
