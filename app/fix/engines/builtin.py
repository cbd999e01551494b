"""Autofix's own loop, which runs in the app and sends commands into the sandbox."""

from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from pydantic import BaseModel, Field

from app.agent.loop import ANSWER_TOOL, Agent
from app.agent.meter import Meter, Tariff
from app.agent.tools import Tool, ToolError
from app.domain.fix import Step
from app.domain.llm import Model
from app.fix.engines.files import numbered_lines, read_text, replace_once
from app.fix.engines.protocol import Answer, Assignment
from rules.logs.terminal import clean_terminal
from rules.secrets import MARK, Redactor
from sandbox.protocol import FileError

MOST_READ_CHARS = 15_000


@dataclass(frozen=True)
class BuiltinEngine:
    model: Model
    tariff: Tariff
    redactor: Redactor
    answer_tool = ANSWER_TOOL

    @property
    def model_name(self) -> str:
        return self.model.name

    async def work(self, assignment: Assignment, shape: type[Answer]) -> Answer:
        agent = Agent(
            self.model,
            Meter(self.tariff, assignment.budget),
            _Toolbox(assignment, self.redactor).tools(),
            self.redactor.redact,
            assignment.transcribe,
        )
        return await agent.ask(assignment.system, assignment.question, shape)


class Shell(BaseModel):
    """Runs a bash command at the repository's root. Files last between calls; processes do not."""

    command: str
    seconds: float = Field(120, gt=0)


class Read(BaseModel):
    """Shows a file with line numbers, from line `start` to line `end`."""

    path: str
    start: int = Field(1, ge=1)
    end: int | None = None


class Edit(BaseModel):
    """Replaces `old`, which must occur exactly once in the file, with `new`."""

    path: str
    old: str = Field(min_length=1)
    new: str


class Write(BaseModel):
    """Creates or overwrites a file."""

    path: str
    content: str


@dataclass(frozen=True)
class _Toolbox:
    assignment: Assignment
    redactor: Redactor

    def tools(self) -> list[Tool[Any]]:
        read_only: list[Tool[Any]] = [
            Tool("shell", Shell, self._shell),
            Tool("read", Read, self._read, independent=True),
        ]
        if self.assignment.step is Step.DIAGNOSE:
            return read_only
        return [*read_only, Tool("edit", Edit, self._edit), Tool("write", Write, self._write)]

    async def _shell(self, call: Shell) -> str:
        await self._progress(f"$ {call.command}")
        if "\0" in call.command:
            raise ToolError("A command cannot hold a NUL character.")
        environment, workspace = self.assignment.environment, self.assignment.workspace
        script = environment.script(call.command)
        result = await environment.run(workspace, script, seconds=call.seconds)
        ending = (
            f"stopped at the {result.stopped} limit" if result.stopped else f"exit {result.exit}"
        )
        return f"{clean_terminal(result.output).rstrip()}\n[{ending}]".lstrip("\n")

    async def _read(self, call: Read) -> str:
        await self._progress(f"Reading {call.path}")
        text = await self._load(call.path)
        if "\0" in text:
            raise ToolError(f"{call.path} is a binary file.")
        return numbered_lines(self.redactor.redact(text), MOST_READ_CHARS, call.start, call.end)

    async def _edit(self, call: Edit) -> str:
        await self._progress(f"Editing {call.path}")
        text = await self._load(call.path)
        edited = replace_once(text, call.old, call.new, self.redactor)
        await self._store(call.path, edited)
        return f"Edited {call.path}."

    async def _write(self, call: Write) -> str:
        await self._progress(f"Writing {call.path}")
        if MARK in call.content:
            raise ToolError(f"{MARK} stands for hidden text. Use `edit`, which keeps that text.")
        await self._store(call.path, call.content)
        return f"Wrote {call.path}."

    async def _load(self, path: str) -> str:
        try:
            return await read_text(self.assignment.workspace, path)
        except FileError as error:
            raise ToolError(str(error)) from error

    async def _store(self, path: str, text: str) -> None:
        try:
            await self.assignment.workspace.write(path, text.encode(errors="surrogateescape"))
        except FileError as error:
            raise ToolError(str(error)) from error

    async def _progress(self, note: str) -> None:
        note = shorten(self.redactor.redact(note), 100, placeholder=" ...")
        await self.assignment.journal.progress(self.assignment.step, note)
