"""A model that follows a script, in the wire formats of Anthropic and OpenAI.

script = [
    call("read_file", path="calc.py"),
    HttpError(529),
    lambda request: say("Found it." if "a - b" in request.tool_results[-1] else "No idea."),
]
with ScriptedModel(script) as model:
    client = anthropic.Anthropic(base_url=model.url, api_key=model.key)
    # or openai.OpenAI(base_url=model.openai_url, ...); for Azure, model.azure_url
    ...
    assert "calc.py" in model.requests[0].text
    model.assert_finished()  # every turn was used and no request was refused
"""

from tests.world.models.conversation import ModelRequest, Usage
from tests.world.models.script import (
    Delay,
    Gate,
    HttpError,
    Raw,
    Reply,
    ToolCall,
    Turn,
    call,
    cut_off,
    refuse,
    say,
)
from tests.world.models.server import ScriptedModel

__all__ = [
    "Delay",
    "Gate",
    "HttpError",
    "ModelRequest",
    "Raw",
    "Reply",
    "ScriptedModel",
    "ToolCall",
    "Turn",
    "Usage",
    "call",
    "cut_off",
    "refuse",
    "say",
]
