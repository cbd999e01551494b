"""Turns each step of a job into what a replay runs in its place."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from app.domain.recipe import Script, Toolchain, deferred, output_variable
from app.fix.replay.expressions import Contexts, evaluate_condition, fill
from app.fix.replay.files import ProjectFiles, UnreadableError, WorkLimit
from app.fix.replay.history import StepHistory, replace_runner_paths
from app.fix.replay.matrix import MatrixJob
from app.fix.replay.values import UNKNOWN, PartialContext
from app.fix.replay.versions import leading_version, spec_in_file, toolchain
from app.fix.replay.workflow import Action, ActionSubstitute, StepDefinition, find_substitute, read
from rules.logs.actions import LoggedStep

MAX_STEPS = 300
MAX_ACTION_DEPTH = 8
DEFAULT_SHELL = "bash -e {0}"

_SHELLS = {
    "": DEFAULT_SHELL,
    "bash": "bash --noprofile --norc -eo pipefail {0}",
    "sh": "sh -e {0}",
    "python": "python {0}",
}
_NO_SUBSTITUTE = "Autofix has no substitute for the action {}"
_SECRET = re.compile(r"\bsecrets\.(\w+)")
_UNNEEDED_SECRET = re.compile(
    r"GITHUB_TOKEN|CODECOV|COVERALLS|NPM_|NODE_AUTH|TURBO_|NX_CLOUD", re.IGNORECASE
)


@dataclass(frozen=True)
class PlannedStep:
    """A step with its `script`, with the `obstacle` to replaying it, or with nothing to do."""

    name: str
    script: Script | None = None
    obstacle: str = ""
    install: Script | None = None
    toolchain: Toolchain | None = None
    missing: tuple[str, ...] = ()
    """Secrets and variables that it used in CI and will not have."""
    listed_as_failed: bool = False
    logged_an_error: bool = False


@dataclass(frozen=True)
class _Scope:
    """What the steps of one job, or of one composite action, have in common."""

    contexts: Contexts
    defaults: StepDefinition
    env: Mapping[str, str] = field(default_factory=dict)
    steps: dict[str, object] = field(default_factory=dict)
    prefix: str = ""
    depth: int = 0


class Planner:
    def __init__(self, files: ProjectFiles, history: StepHistory, job: MatrixJob) -> None:
        self.environment: dict[str, str] = {}
        self.checkout_inputs: dict[str, str] = {}
        self._files = files
        self._history = history
        self._job = job
        self._exported: set[str] = set()
        self._steps = WorkLimit(MAX_STEPS)

    def plan(self) -> list[PlannedStep]:
        workflow, job = self._job.workflow, self._job.definition
        defaults = workflow.defaults.run.model_copy(
            update=job.defaults.run.model_dump(exclude_unset=True)
        )
        scope = _Scope(self._job.contexts, defaults)
        unknown: dict[str, str] = {}
        for block in (workflow.env, job.container.env, job.env):
            known = _filled(block, self._contexts(scope), {})
            unknown |= {key: value for key, value in block.items() if key not in known}
            self.environment |= known
        # The log shows, step by step, the variables that cannot be worked out here.
        steps = [step.model_copy(update={"env": unknown | step.env}) for step in job.steps]
        return list(self._walk(steps, scope))

    @property
    def checkout_path(self) -> str:
        """Where under GITHUB_WORKSPACE the job put the repository."""
        return _relative(self.checkout_inputs.get("path", ""))

    def _contexts(self, scope: _Scope) -> Contexts:
        env = {**self.environment, **{name: deferred(name) for name in self._exported}, **scope.env}
        steps = PartialContext(scope.steps, lambda _: None)
        return {**scope.contexts, "env": env, "steps": steps}

    def _walk(self, steps: list[StepDefinition], scope: _Scope) -> Iterator[PlannedStep]:
        for step in self._steps.take(steps):
            contexts = self._contexts(scope)
            run = fill(step.run, contexts) or step.run
            title = step.name or "Run " + (step.uses or run.strip().partition("\n")[0])
            name = fill(title, contexts) or title
            conclusion = None if scope.depth else self._history.take_conclusion(name)
            runs = conclusion == "failure" or evaluate_condition(step.condition, contexts)
            # Where the condition cannot be evaluated, the list of steps decides, and then the log.
            if runs is False or (runs is None and conclusion == "skipped"):
                continue
            logged = self._history.take_logged(step.uses, run)
            if runs is None and self._history.has_log and not logged:
                continue
            for planned in self._plan_step(step, name, scope, logged):
                yield replace(planned, listed_as_failed=conclusion == "failure")

    def _plan_step(
        self, step: StepDefinition, name: str, scope: _Scope, logged: LoggedStep | None
    ) -> list[PlannedStep]:
        env = _filled(step.env, self._contexts(scope), logged.env if logged else {})
        scope = replace(scope, env={**scope.env, **env})
        texts = [step.run, *step.env.values(), *self._job.definition.env.values()]
        secrets = _SECRET.findall(" ".join([*texts, *self._job.workflow.env.values()]))
        missing = [s for s in secrets if not _UNNEEDED_SECRET.search(s)]
        planned = PlannedStep(
            name,
            missing=(*missing, *sorted(step.env.keys() - env.keys())),
            logged_an_error=bool(logged and logged.failed),
        )
        if not step.uses:
            return [self._shell_step(step, planned, scope, logged)]
        inputs = _filled(step.inputs, self._contexts(scope), logged.inputs if logged else {})
        action = step.uses.partition("@")[0]
        if action.startswith("./"):
            return self._local_action(step, planned, scope, inputs)
        if action.lower() == "actions/checkout":
            return [self._checkout(planned, inputs)]
        if substitute := find_substitute(action, inputs):
            output = "\n".join(line.text for line in logged.output) if logged else ""
            inputs = substitute.inputs | inputs
            return [self._substitute(step, planned, scope, substitute, inputs, output)]
        scope.steps[step.id] = UNKNOWN
        return [replace(planned, obstacle=_NO_SUBSTITUTE.format(action))]

    def _shell_step(
        self, step: StepDefinition, planned: PlannedStep, scope: _Scope, logged: LoggedStep | None
    ) -> PlannedStep:
        contexts = self._contexts(scope)
        run = fill(step.run, contexts)
        if run is None and logged and logged.script:
            run = replace_runner_paths(logged.script)
        directory = fill(step.working_directory or scope.defaults.working_directory, contexts)
        shell = fill(step.shell or scope.defaults.shell, contexts)
        if run is None or directory is None or shell is None:
            return replace(planned, obstacle="it depends on a value that only GitHub had")
        shell = _SHELLS.get(shell, shell)
        if "{0}" not in shell or re.search(r"pwsh|powershell|cmd\.exe", shell, re.IGNORECASE):
            return replace(planned, obstacle=f"the shell {shell} is not available")
        name = scope.prefix + step.id if step.id else ""
        outputs = PartialContext({}, lambda output: deferred(output_variable(name, output)))
        scope.steps[step.id] = _succeeded(outputs)
        if "GITHUB_ENV" in run:
            self._exported.update(re.findall(r"\b(\w+)(?:=|<<)", run))
        optional = evaluate_condition(step.continue_on_error, contexts) is True
        script = Script(run=run.strip(), shell=shell, id=name, optional=optional)
        return replace(planned, script=self._in_directory(script, directory, scope))

    def _in_directory(self, script: Script, directory: str, scope: _Scope) -> Script:
        inside = posixpath.relpath("/" + _relative(directory), "/" + self.checkout_path)
        if inside.startswith("..") or "${{" in inside or directory.startswith(("/", "..")):
            run = f'cd "$GITHUB_WORKSPACE" && cd "{directory or "."}"\n{script.run}'
            return script.model_copy(update={"run": run, "environment": dict(scope.env)})
        return script.model_copy(update={"directory": inside, "environment": dict(scope.env)})

    def _checkout(self, planned: PlannedStep, inputs: dict[str, str]) -> PlannedStep:
        own = fill("${{ github.repository }}", self._job.contexts) or ""
        if (other := inputs.get("repository") or own).lower() != own.lower():
            return replace(planned, obstacle=f"it fetches another repository, {other}")
        self.checkout_inputs = inputs
        return planned

    def _substitute(
        self,
        step: StepDefinition,
        planned: PlannedStep,
        scope: _Scope,
        substitute: ActionSubstitute,
        inputs: dict[str, str],
        output: str,
    ) -> PlannedStep:
        contexts = {**scope.contexts, "inputs": inputs, "action": {"ref": step.uses.split("@")[-1]}}
        release = leading_version(fill(substitute.tool, contexts) or "")
        contexts |= {"pip": release and f"=={release}.*", "npm": release and f"@{release}"}

        def text(template: str) -> str:
            return (fill(template, contexts) or "").strip()

        self.environment |= _filled(substitute.env, contexts, {})
        scope.steps[step.id] = _succeeded(_filled(substitute.outputs, contexts, {}))
        if substitute.toolchain:
            path = self._in_checkout(text(substitute.version_file))
            spec = text(substitute.version) or spec_in_file(substitute.toolchain, self._files, path)
            planned = replace(planned, toolchain=toolchain(substitute.toolchain, spec, output))
        if install := text(substitute.install):
            planned = replace(planned, install=Script(run=install, shell=DEFAULT_SHELL))
        if run := text(substitute.run):
            directory = text(substitute.working_directory) or self.checkout_path
            script = self._in_directory(Script(run=run, shell=DEFAULT_SHELL), directory, scope)
            planned = replace(planned, script=script)
        return planned

    def _in_checkout(self, path: str) -> str:
        return _relative(path).removeprefix(self.checkout_path + "/")

    def _local_action(
        self, step: StepDefinition, planned: PlannedStep, scope: _Scope, inputs: dict[str, str]
    ) -> list[PlannedStep]:
        folder = self._in_checkout(step.uses)
        name = "action.yaml" if self._files.has(f"{folder}/action.yaml") else "action.yml"
        try:
            action = read(Action, self._files, f"{folder}/{name}")
        except UnreadableError as error:
            return [replace(planned, obstacle=str(error))]
        if action.runs.using != "composite" or scope.depth >= MAX_ACTION_DEPTH:
            return [replace(planned, obstacle=_NO_SUBSTITUTE.format(step.uses))]
        defaults = {key: parameter.default for key, parameter in action.inputs.items()}
        path = f"{deferred('GITHUB_WORKSPACE')}/{_relative(step.uses)}"
        github = scope.contexts["github"]
        if isinstance(github, PartialContext):
            github = PartialContext({**github.known, "action_path": path})
        unknown = dict.fromkeys(step.inputs.keys() - inputs.keys(), UNKNOWN)
        given = {**_filled(defaults, self._contexts(scope), {}), **unknown, **inputs}
        inner = _Scope(
            {**scope.contexts, "github": github, "inputs": given},
            StepDefinition(),
            env={**scope.env, "GITHUB_ACTION_PATH": path},
            prefix=f"{scope.prefix}{step.id}_",
            depth=scope.depth + 1,
        )
        inner_steps = list(self._walk(action.runs.steps, inner))
        outputs = {key: parameter.value for key, parameter in action.outputs.items()}
        scope.steps[step.id] = _succeeded(
            PartialContext(_filled(outputs, self._contexts(inner), {}))
        )
        return inner_steps


def _succeeded(outputs: object) -> dict[str, object]:
    return {"outputs": outputs, "outcome": "success", "conclusion": "success"}


def _filled(
    templates: Mapping[str, str], contexts: Contexts, logged: Mapping[str, str]
) -> dict[str, str]:
    """Fills in the templates. An unknown value comes from the log, or else is left out."""
    values = {}
    for key, template in templates.items():
        if (value := fill(template, contexts)) is not None:
            values[key] = value
        elif "***" not in logged.get(key, "***"):
            values[key] = replace_runner_paths(logged[key])
    return values


def _relative(path: str) -> str:
    return posixpath.normpath("./" + path.removeprefix(deferred("GITHUB_WORKSPACE")))
