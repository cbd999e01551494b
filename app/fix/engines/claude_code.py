"""The operator's own Claude Code, run inside the sandbox behind the gateway."""

import json
import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from app.agent.gateway import Gateway
from app.agent.meter import Meter, Tariff
from app.agent.tools import describe
from app.domain.fix import Outcome, RunEnded
from app.domain.recipe import Script
from app.fix.engines.protocol import Answer, Assignment
from app.llm.anthropic_relay import AnthropicRelay
from rules.secrets import Redactor
from sandbox.protocol import FileError, Mount, Result, Stop, Workspace

MOST_TURNS = 100

_PROGRAM = "/opt/autofix-claude"
_REPORT = "/tmp/autofix-claude.json"
_PORT = 18_734
_FLAGS = (
    *("--print", "--output-format=json", "--no-session-persistence", f"--max-turns={MOST_TURNS}"),
    # The sandbox is the boundary, and nobody is there to ask.
    "--dangerously-skip-permissions",
    # Together these ignore the repository's settings, hooks, MCP servers and commands.
    *("--bare", "--setting-sources=", "--strict-mcp-config", "--disable-slash-commands"),
)
_VARIABLES = {
    "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{_PORT}",
    "ANTHROPIC_API_KEY": "held-by-the-gateway",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "2",
}


class _Report(BaseModel):
    subtype: str = ""
    result: str = ""
    structured_output: dict[str, Any] | None = None


@dataclass(frozen=True)
class ClaudeCodeEngine:
    program: Path
    relay: AnthropicRelay
    tariff: Tariff
    redactor: Redactor
    answer_tool = "StructuredOutput"

    @property
    def model_name(self) -> str:
        return self.relay.name

    async def work(self, assignment: Assignment, shape: type[Answer]) -> Answer:
        workspace, meter = assignment.workspace, Meter(self.tariff, assignment.budget)
        gateway = Gateway(self.relay, meter, self.redactor.redact, assignment.transcribe)
        command = replace(
            assignment.environment.steps.command(workspace, self._script(assignment, shape)),
            stdin=assignment.question.encode(errors="replace"),
            mounts=(Mount(self.program, _PROGRAM),),
        )
        async with gateway.serve() as socket:
            result = await workspace.run(replace(command, ports={_PORT: socket}))
        if gateway.ended:
            raise gateway.ended
        answer = await _answer(workspace, result, shape)
        await assignment.transcribe("assistant", self.redactor.redact(answer.model_dump_json()))
        return answer

    def _script(self, assignment: Assignment, shape: type[BaseModel]) -> Script:
        arguments = [
            _PROGRAM,
            *_FLAGS,
            f"--model={self.model_name}",
            f"--append-system-prompt={assignment.system}",
            f"--json-schema={json.dumps(describe(self.answer_tool, shape).schema)}",
        ]
        return assignment.environment.script(f"{shlex.join(arguments)} > {_REPORT}", **_VARIABLES)


async def _answer(workspace: Workspace, result: Result, shape: type[Answer]) -> Answer:
    if result.stopped:
        outcome = Outcome.TIMED_OUT if result.stopped is Stop.TIME else Outcome.FAILED
        raise RunEnded(outcome, f"Claude Code was stopped at the sandbox's {result.stopped} limit.")
    try:
        report = _Report.model_validate_json(await workspace.read(_REPORT))
    except (FileError, ValidationError):
        reason = f"Claude Code exited with {result.exit} and no report: {result.output[-300:]}"
        raise RunEnded(Outcome.FAILED, reason) from None
    if report.subtype == "error_max_turns":
        raise RunEnded(Outcome.REJECTED, f"The model found no answer in {MOST_TURNS} turns.")
    try:
        return shape.model_validate(report.structured_output)
    except ValidationError:
        reason = f"Claude Code gave no valid answer: {report.result[:300] or report.subtype}"
        raise RunEnded(Outcome.FAILED, reason) from None
