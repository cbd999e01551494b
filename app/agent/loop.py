"""The one model loop: ask, run the tools that the model calls, and repeat until it answers."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any, TypeVar

from pydantic import BaseModel

from app.agent.meter import REQUEST_OVERHEAD_TOKENS, ContextFull, Meter, Refusal
from app.agent.tools import Tool, ToolError, cut, describe, parse
from app.domain.fix import Outcome, RunEnded
from app.domain.llm import MessageHistory, Model, Reply, StopReason, ToolCall, ToolResult

ANSWER_TOOL = "answer"
MAX_INVALID_REPLIES = 3
TURN_OVERHEAD_TOKENS = 50

_DROPPED = "[This output was dropped to make room. Call the tool again if you need it.]"
_CUT_OFF = "Your reply was cut off at the length limit, so nothing was done. Take a smaller step."
_NO_ANSWER = f"Carry on with the tools, or finish by calling `{ANSWER_TOOL}`."
_JSON_OBJECT = re.compile(r"^\{.*\}", re.DOTALL | re.MULTILINE)

Answer = TypeVar("Answer", bound=BaseModel)


@dataclass(frozen=True)
class Agent:
    """Puts questions to a model that has tools, within a budget."""

    model: Model
    meter: Meter
    tools: Sequence[Tool[Any]]
    redact: Callable[[str], str]
    transcribe: Callable[[str, str], Awaitable[None]]
    """Takes a role and a redacted text."""
    max_calls: int = 100
    max_result_chars: int = 16_000

    async def ask(self, system: str, question: str, shape: type[Answer]) -> Answer:
        """Returns an answer of the given shape, or raises RunEnded."""
        specs = [describe(tool.name, tool.arguments) for tool in self.tools]
        conversation = MessageHistory(
            self._sendable(system), [*specs, describe(ANSWER_TOOL, shape)]
        )
        await self._add_user_text(conversation, question)
        calls = invalid_replies = 0
        while invalid_replies < MAX_INVALID_REPLIES:
            reply = await self._reply(conversation)
            try:
                if answer := _answer_in(reply, shape):
                    return answer
            except ToolError as error:
                invalid_replies += 1
                await self._reject(conversation, reply, str(error))
                continue
            invalid_replies = 0
            calls += len(reply.calls)
            if calls > self.max_calls:
                reason = f"The model found no answer in {self.max_calls} tool calls."
                raise RunEnded(Outcome.REJECTED, reason)
            for _, batch in groupby(reply.calls, self._batch_of):
                conversation.turns += await asyncio.gather(*map(self._run, batch))
        how = "was cut off" if reply.stop_reason is StopReason.CUT_OFF else "gave no valid answer"
        raise RunEnded(Outcome.FAILED, f"The model {how} {MAX_INVALID_REPLIES} times in a row.")

    async def _reply(self, conversation: MessageHistory) -> Reply:
        send = partial(self.model.reply, conversation)
        try:
            reply = await self.meter.call(_max_input_tokens(conversation), send)
        except ContextFull:
            if not _drop_older_results(conversation):
                raise
            return await self._reply(conversation)
        conversation.turns.append(reply)
        said = [reply.text, *(f"{call.name} {call.arguments}" for call in reply.calls)]
        await self.transcribe("assistant", self.redact("\n".join(filter(None, said))))
        if reply.stop_reason is StopReason.REFUSED:
            raise Refusal
        return reply

    async def _add_user_text(self, conversation: MessageHistory, text: str) -> None:
        text = self._sendable(text)
        conversation.turns.append(text)
        await self.transcribe("user", text)

    async def _reject(self, conversation: MessageHistory, reply: Reply, reason: str) -> None:
        """Tells the model why its reply was of no use."""
        if not reply.calls:
            await self._add_user_text(conversation, reason)
            return
        # Every call needs a result, and some servers refuse a user's message right after one.
        text = self._sendable(f"Not done. {reason}")
        conversation.turns += [ToolResult(call.id, text, True) for call in reply.calls]
        await self.transcribe("user", text)

    def _sendable(self, text: str) -> str:
        """Redacts the text, and replaces what UTF-8 cannot encode."""
        return self.redact(text).encode(errors="replace").decode()

    def _batch_of(self, call: ToolCall) -> object:
        """A key that groups neighbouring calls which may run at once."""
        return any(tool.independent and tool.name == call.name for tool in self.tools) or object()

    async def _run(self, call: ToolCall) -> ToolResult:
        tool = next((tool for tool in self.tools if tool.name == call.name), None)
        try:
            if tool is None:
                raise ToolError(f"There is no tool named {call.name}.")
            text, failed = await tool.run(parse(tool.arguments, call.arguments)), False
        except ToolError as error:
            text, failed = str(error), True
        # Cutting first could leave half a secret, which the redactor would not know.
        text = cut(self._sendable(text), self.max_result_chars) or "(no output)"
        await self.transcribe("tool", text)
        return ToolResult(call.id, text, failed)


def _answer_in(reply: Reply, shape: type[Answer]) -> Answer | None:
    """The final answer, or None if the reply calls tools. Raises ToolError for an invalid one."""
    if reply.stop_reason is StopReason.CUT_OFF:
        raise ToolError(_CUT_OFF)
    if not reply.calls:
        if written := _JSON_OBJECT.search(reply.text):
            return parse(shape, written[0])
        raise ToolError(_NO_ANSWER)
    if all(call.name != ANSWER_TOOL for call in reply.calls):
        return None
    if len(reply.calls) > 1:
        raise ToolError(f"Call `{ANSWER_TOOL}` alone, once you have seen the other calls' results.")
    return parse(shape, reply.calls[0].arguments)


def _max_input_tokens(conversation: MessageHistory) -> int:
    """An upper bound: the provider's last count, plus one token for each byte added since."""
    tokens = REQUEST_OVERHEAD_TOKENS
    for turn in reversed(conversation.turns):
        if isinstance(turn, Reply) and turn.usage:
            return tokens + turn.usage.input_tokens + turn.usage.output_tokens
        tokens += len(str(turn).encode()) + TURN_OVERHEAD_TOKENS
    tools = json.dumps([asdict(tool) for tool in conversation.tools])
    return tokens + len(conversation.system.encode()) + len(tools)


def _drop_older_results(conversation: MessageHistory) -> bool:
    """Drops the older half of the tool output that is left. False where there is none."""
    results = [
        (index, turn)
        for index, turn in enumerate(conversation.turns)
        if isinstance(turn, ToolResult) and len(turn.text) > len(_DROPPED)
    ]
    for index, result in results[: (len(results) + 1) // 2]:
        conversation.turns[index] = replace(result, text=_DROPPED)
    conversation.turns = [
        replace(turn, outdated=True) if isinstance(turn, Reply) else turn
        for turn in conversation.turns
    ]
    return bool(results)
