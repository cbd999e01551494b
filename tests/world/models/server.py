"""Plays the script: one turn for each valid request."""

import json
import threading
import uuid
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from types import ModuleType

from starlette.responses import JSONResponse, Response

from tests.world.models import anthropic_messages, openai_chat, openai_responses
from tests.world.models.conversation import (
    CHARACTERS_PER_TOKEN,
    Answer,
    InvalidRequestError,
    IssuedCall,
    Json,
    ModelRequest,
    Usage,
    count_tokens,
    require,
    without_cache_marks,
)
from tests.world.models.script import Delay, Gate, HttpError, Raw, Reply, Turn
from tests.world.server import Incoming, StandIn

WIRES = {
    "/v1/messages": anthropic_messages,
    "/v1/messages/count_tokens": anthropic_messages,
    "/v1/responses": openai_responses,
    "/openai/v1/responses": openai_responses,
    "/v1/chat/completions": openai_chat,
    "/openai/v1/chat/completions": openai_chat,
}
MIN_CACHED_TOKENS = 1024


class DeniedError(Exception):
    """The status and the message with which the vendor would refuse these credentials."""


class ScriptedModel(StandIn):
    def __init__(self, script: Iterable[Turn] = (), *, key: str = "scripted-model-key") -> None:
        super().__init__()
        self.key = key
        self.openai_url = f"{self.url}/v1"
        self.azure_url = f"{self.url}/openai/v1/"
        self.requests: list[ModelRequest] = []
        self._script = deque(script)
        self._cached_prompts: list[str] = []
        self._closing = threading.Event()

    def __exit__(self, *error: object) -> None:
        self._closing.set()
        super().__exit__(*error)

    def add(self, *turns: Turn) -> None:
        self._script.extend(turns)

    def assert_finished(self) -> None:
        self.assert_no_problems()
        if self._script:
            raise AssertionError(f"The script has turns left: {list(self._script)}")

    def wire_of(self, incoming: Incoming) -> ModuleType | None:
        return WIRES.get(incoming.path)

    def admit(self, incoming: Incoming) -> Json:
        """Checks the credentials, and gives the body as its wire format reads it."""
        if self.key not in _keys(incoming):
            raise DeniedError(401, "Invalid API key.")
        if incoming.path.startswith("/v1/messages"):
            has_version = "anthropic-version" in incoming.headers
            require(has_version, "anthropic-version: header is required")
        return json.loads(incoming.body)

    def failure(self, wire: ModuleType, error: HttpError) -> Response:
        return JSONResponse(wire.error_body(error), error.status, error.headers)

    def handle(self, incoming: Incoming) -> Response:
        wire = self.wire_of(incoming)
        if wire is None or incoming.method != "POST":
            return self.failure(anthropic_messages, HttpError(404, "Not found"))
        try:
            body = self.admit(incoming)
            if incoming.path.endswith("/count_tokens"):
                return JSONResponse({"input_tokens": count_tokens(incoming.body.decode())})
            request = wire.read(incoming, body)
        except DeniedError as error:
            return self._refuse(wire, *error.args)
        except InvalidRequestError as error:
            return self._refuse(wire, 400, str(error))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            return self._refuse(wire, 400, f"The request is malformed: {error!r}")
        request.path, request.headers = incoming.path, dict(incoming.headers)
        self.requests.append(request)
        try:
            turn = self._script.popleft()
        except IndexError:
            return self._refuse(wire, 400, f"The script ended before call {len(self.requests)}.")
        outcome = self._play(turn, request)
        if isinstance(outcome, HttpError):
            return self.failure(wire, outcome)
        if isinstance(outcome, Raw):
            body = outcome.body if isinstance(outcome.body, str) else json.dumps(outcome.body)
            return Response(body, media_type="application/json")
        answer = _within_limit(outcome, request.max_tokens, self._input_usage(request))
        request.usage = answer.usage
        return wire.write(request, answer)

    def _refuse(self, wire: ModuleType, status: int, complaint: str) -> Response:
        self.problems.append(complaint)
        return self.failure(wire, HttpError(status, complaint))

    def _play(self, turn: Turn, request: ModelRequest) -> Reply | Raw | HttpError:
        match turn:
            case Reply() | Raw() | HttpError():
                return turn
            case str():
                return Reply(turn)
            case Delay():
                self._closing.wait(turn.seconds)
                return self._play(turn.then, request)
            case Gate():
                turn.reached.set()
                while not (turn.released.wait(0.02) or self._closing.is_set()):
                    pass
                return self._play(turn.then, request)
        return self._play(turn(request), request)

    def _input_usage(self, request: ModelRequest) -> Usage:
        """A prompt is read from the cache as far as it repeats the whole of an earlier one."""
        parts = [request.body.get("tools"), request.system, *request.messages]
        prompt = json.dumps(without_cache_marks(parts))[:-1]
        total = count_tokens(prompt)
        if not request.caches or total < MIN_CACHED_TOKENS:
            return Usage(input=total)
        prefixes = (known for known in self._cached_prompts if prompt.startswith(known))
        read = count_tokens(max(prefixes, key=len, default=""))
        self._cached_prompts.append(prompt)
        if request.wire == "chat":
            return Usage(input=total - read, cache_read=read)
        return Usage(cache_read=read, cache_write=total - read)


def _keys(incoming: Incoming) -> tuple[str | None, ...]:
    if incoming.path.startswith("/v1/messages"):
        return incoming.bearer, incoming.headers.get("x-api-key")
    if incoming.path.startswith("/openai/"):
        return incoming.bearer, incoming.headers.get("api-key")
    return (incoming.bearer,)


def _within_limit(reply: Reply, max_tokens: int | None, estimate: Usage) -> Answer:
    """The reply as far as the output limit lets it get, and what that costs."""
    arguments = [
        call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)
        for call in reply.calls
    ]
    length = count_tokens(reply.text + "".join(arguments))
    usage = reply.usage or replace(estimate, output=length)
    limit = max_tokens or max(length, usage.output)
    cut = reply.ending == "cut_off" or max(length, usage.output) > limit
    room = limit * CHARACTERS_PER_TOKEN
    text, calls = reply.text[:room], []
    room -= len(text)
    for call, whole in zip(reply.calls, arguments, strict=True):
        if room > 0:
            calls.append(IssuedCall(uuid.uuid4().hex[:24], call.name, whole[:room]))
        room -= len(whole)
    return Answer(
        uuid.uuid4().hex[:24],
        text,
        calls,
        "cut_off" if cut else reply.ending,
        replace(usage, output=limit) if cut else usage,
        reply.thinks,
    )
