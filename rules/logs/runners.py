"""Finds the steps that failed, from what each CI system prints around a step."""

import re
from dataclasses import dataclass, replace

from rules.logs import actions
from rules.logs.lines import Log
from rules.logs.signals import FAULTS

_CLEAN_UP = re.compile(
    r"upload|artifact|clean|tear-?down|\b(?:down|stop|kill|rm|logs|destroy|delete|prune)\b"
    r"|codecov|coveralls|report|notify|slack|comment|cache",
    re.IGNORECASE,
)
# A command that does work, unlike those with which a script winds down after a failure.
_PROGRAM = re.compile(
    r"(?!(?:exit|echo|set|trap|cat|tail|rm|kill|clean_?up|true|false)\b|\w+=\S*$"
    r"|docker\S* (?:compose )?(?:down|stop|rm|logs)\b)[a-z./]"
)
# After these, a prompt is a line of a diff, or Yarn's echo of a package's script.
_NOT_AN_ECHO = re.compile(r"[-?] |\+\+\+ |@@ |yarn run v")
_FEW_LINES = 3
_LEAD_UP = 100
_MAX_STEPS = 8
_TRAVIS_OPENING = 'The command "'
_TRAVIS_RESULT = re.compile(r'(?s)(.*?)" (?:failed and )?exited with (\d+)(?:\.| during .*)$')
_TRAVIS_GAVE_UP = ("No output has been received", "The job exceeded the", "The log length has")
_LONGEST_COMMAND = 100
_DOCKER_COMMAND = re.compile(
    r"""process "/bin/(?:ba)?sh -c (.+)" did not complete|The command '/bin/sh -c (.+)' returned"""
)


@dataclass(frozen=True, slots=True)
class FailedStep:
    """A failed step, as ranges of indexes into a log's lines."""

    output: range
    command: str | None = None
    before: range = range(0)
    """What led up to it, where that may explain more than the step's own output does."""
    after: range = range(0)
    """What the job printed in answer to the failure, such as a server's log."""


@dataclass(frozen=True, slots=True)
class _Runner:
    """A CI system that echoes each command and stops at the first that fails."""

    signatures: tuple[str, ...]
    prompt: str
    endings: tuple[str, ...]
    """Where the job's own commands end and its clean-up begins."""
    verdicts: tuple[str, ...] = ()
    """Where the runner, after the clean-up, says why the job failed."""


_RUNNERS = (
    _Runner(  # GitLab
        signatures=("Running with gitlab-runner", 'Executing "step_script"', "ERROR: Job failed"),
        prompt="$ ",
        endings=(
            "Running after_script",
            "Running after script",
            "Uploading artifacts for failed job",
            "Cleaning up project directory",
            "Cleaning up file based variables",
        ),
        verdicts=("ERROR: Job failed",),
    ),
    _Runner(  # Jenkins
        signatures=("Started by ", "[Pipeline] ", "Finished: FAILURE"),
        prompt="+ ",
        endings=("[Pipeline] { (Declarative: Post Actions)",),
        verdicts=("[Pipeline] End of Pipeline",),
    ),
    _Runner(  # Bitbucket
        signatures=("+ umask 000", "Build teardown", "Searching for test report files"),
        prompt="+ ",
        endings=(
            "Build teardown",
            "Skipping cache upload for failed step",
            "Searching for files matching artifact pattern",
            "Searching for test report files",
        ),
    ),
)


def failed_steps(log: Log) -> list[FailedStep]:
    """The steps that failed, the main one first. A log that shows no steps is one."""
    for reader in (_github_actions, _travis, _circleci, _by_prompt):
        if steps := reader(log):
            return steps[:_MAX_STEPS]
    docker = _DOCKER_COMMAND.search("\n".join(line[:2000] for line in log.lines[-20:]))
    return [FailedStep(log.whole, docker and (docker[1] or docker[2]))]


def _github_actions(log: Log) -> list[FailedStep]:
    if "##[error]" not in log:
        return []
    sections = [section for section in actions.sections(log) if section.output]
    failed = [section for section in sections if actions.has_failed(log, section)]
    failed = failed or [section for section in sections if section.errors]
    real = failed[:1] + [section for section in failed[1:] if not _is_clean_up(log, section)]
    # The log does not mark a step that was allowed to fail, but such a step seldom runs tests.
    real.sort(key=lambda section: not _reports_fault(log, section))
    return [_actions_step(log, section) for section in real]


def _actions_step(log: Log, section: actions.StepSection) -> FailedStep:
    output = actions.until_stopped(log, section)
    is_silent = len(output) <= _FEW_LINES and not log.signals(output[:-1])
    before = _lead_up(log, section.header) if is_silent else range(0)
    return FailedStep(output, actions.script(log, section), before)


def _lead_up(log: Log, header: range) -> range:
    """A step's script and, as it may only be a gate, any complaint that came shortly before it."""
    complaints = log.signals(range(header.start)[-_LEAD_UP:])
    return range(min(complaints, default=header.start), header.stop)


def _is_clean_up(log: Log, section: actions.StepSection) -> bool:
    if not section.header:
        return True
    title = log.lines[section.header.start]
    return bool(_CLEAN_UP.search(title)) and not _reports_fault(log, section)


def _reports_fault(log: Log, section: actions.StepSection) -> bool:
    signals = log.signals(actions.until_stopped(log, section))
    return any(log.kind(index) in FAULTS for index in signals)


def _travis(log: Log) -> list[FailedStep]:
    """Finds each failed command: Travis goes on after one, and reports the result of each."""
    steps = []
    start = 0
    for index in log.containing(_TRAVIS_OPENING):
        result = _travis_result(log, index)
        if result is None:
            continue
        command, status = result.groups()
        if status != "0":
            prompt = "$ " + command.removeprefix("eval ").partition("\n")[0][:40].strip()
            first = max(log.starting_with(prompt, within=range(start, index)), default=start)
            steps.append(FailedStep(range(first, index + 1), command, range(first)))
        start = index + 1
    rest = log.whole[start:]
    if start and rest and (not steps or log.starting_with(*_TRAVIS_GAVE_UP, within=rest)):
        return [*steps, FailedStep(rest, before=range(start))]
    if steps:
        steps[-1] = replace(steps[-1], after=log.whole[steps[-1].output.stop :])
    return steps


def _travis_result(log: Log, index: int) -> re.Match[str] | None:
    """Matches a command's result, which runs over as many lines as the command has."""
    for last in log.whole[index : index + _LONGEST_COMMAND]:
        if last > index and _TRAVIS_OPENING in log.lines[last]:
            break
        if " exited with " in log.lines[last]:
            sentence = log.text(range(index, last + 1)).partition(_TRAVIS_OPENING)[2]
            return _TRAVIS_RESULT.match(sentence)
    return None


def _circleci(log: Log) -> list[FailedStep]:
    ends = log.starting_with("Exited with code", "Too long with no output")
    shebangs = log.starting_with("#!/", within=range(min(ends, default=0)))
    if not shebangs:
        return []
    # The script is echoed after its #! line, and nothing marks where its output begins.
    first = shebangs[-1] + 1
    return [FailedStep(range(first, ends[0] + 1), log.lines[first], range(first))]


def _by_prompt(log: Log) -> list[FailedStep]:
    runner = next((runner for runner in _RUNNERS if log.starting_with(*runner.signatures)), None)
    if runner is None:
        return []
    stop = min(log.starting_with(*runner.endings), default=0) or len(log.lines)
    verdicts = log.starting_with(*runner.verdicts, within=log.whole[stop:])
    verdict_steps = [FailedStep(log.whole[index:]) for index in verdicts[:1]]
    return [_last_command(log, runner.prompt, stop), *verdict_steps]


def _last_command(log: Log, prompt: str, stop: int) -> FailedStep:
    for index in reversed(log.starting_with(prompt, within=range(stop))):
        command = log.lines[index].removeprefix(prompt)
        if _PROGRAM.match(command) and not _NOT_AN_ECHO.match(log.lines[max(index - 1, 0)]):
            return FailedStep(range(index, stop), command, range(index))
    return FailedStep(range(stop))
