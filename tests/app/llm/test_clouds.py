"""The cloud providers, through their real SDKs and credential libraries."""

import asyncio
import os
import socket
import subprocess
import sys
import threading
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from unittest.mock import patch

import anthropic
import pytest
from pydantic import BaseModel

from app.agent import meter
from app.agent.loop import Agent
from app.agent.meter import MemoryBudget
from app.agent.tools import Tool
from app.doctor.model import check_model
from app.domain.fix import RunEnded
from app.domain.llm import Usage
from app.settings.limits import Limits
from app.settings.models import ModelSettings
from app.settings.operator import Settings, Variables
from app.wiring.fix import build_engine
from app.wiring.providers import build_tariff, choose_provider
from app.wiring.server import Wiring
from rules.secrets import MARK, Redactor
from tests.world.models import HttpError, call
from tests.world.models.azure import IDENTITY_HEADER, ScriptedAzure
from tests.world.models.bedrock import CONTAINER_TOKEN, ScriptedBedrock, keys_of
from tests.world.models.vertex import ScriptedVertex
from tests.world.server import stopped_in_background

CLOUDS = {"bedrock": ScriptedBedrock, "vertex": ScriptedVertex, "azure": ScriptedAzure}
DONE = call("answer", text="done")
PROFILE = "arn:aws:bedrock:eu-west-1:123456789012:inference-profile"


def on(*names):
    return pytest.mark.parametrize("cloud", names or CLOUDS, indirect=True)


class Text(BaseModel):
    text: str


@pytest.fixture
def cloud(request, tmp_path, monkeypatch):
    """A platform's stand-in. The environment leads only to it, and nothing else can be dialled."""
    resolve = socket.getaddrinfo

    def loopback_only(host, *more, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            pytest.fail(f"{host} is not a stand-in.")
        return resolve(host, *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setattr(meter, "RETRY_SECONDS", (0,))
    with stopped_in_background(CLOUDS[request.param](tmp_path)) as cloud:
        own = {"HOME": str(tmp_path), "PATH": str(tmp_path)}
        with patch.dict(os.environ, cloud.variables | own, clear=True):
            yield cloud


def provider_of(model):
    return choose_provider(ModelSettings(default=model), Variables(), None)


@asynccontextmanager
async def connected(model, redactor):
    """An agent whose one tool repeats a text."""

    async def echo(arguments):
        return arguments.text

    async def transcribe(role, text):
        pass

    provider = provider_of(model)
    paying = meter.Meter(build_tariff(ModelSettings(), provider), MemoryBudget(Limits()))
    client = provider.connect(redactor)
    try:
        yield Agent(client, paying, [Tool("echo", Text, echo)], redactor.redact, transcribe)
    finally:
        await client.close()


async def ask(cloud, *script, model=None):
    """Plays the script to its end, and gives what was spent."""
    cloud.add(*script)
    async with connected(model or cloud.model, Redactor()) as agent:
        assert (await agent.ask("Be brief.", "Which text?", Text)).text == "done"
    cloud.assert_finished()
    return await agent.meter.budget.spent()


async def failure(cloud, *script, **options):
    with pytest.raises(RunEnded) as ended:
        await ask(cloud, *script, **options)
    return f"{ended.value.outcome}: {ended.value.reason}"


@on()
async def test_tools_thinking_and_caching_work_with_one_token(cloud):
    long = replace(call("echo", text="ab" * 4000), thinks=True)
    spent = await ask(cloud, long, replace(call("echo", text="c"), thinks=True), DONE)
    last = cloud.requests[-1]
    assert (last.model, len(cloud.tokens)) == (cloud.model.partition(":")[2], 1)
    assert last.tool_results == ["ab" * 4000, "c"]
    assert sum(kind in last.text.split() for kind in ("thinking", "reasoning")) == 1
    assert last.usage.cache_read > 2000
    used = (request.usage for request in cloud.requests)
    usages = (Usage(u.all_input, u.output, u.cache_read, u.cache_write) for u in used)
    assert spent == pytest.approx(sum(map(provider_of(cloud.model).list_price, usages)))


@on()
async def test_a_token_near_its_end_is_renewed_while_the_event_loop_runs(cloud, monkeypatch):
    loop, issue, was_running = asyncio.get_running_loop(), cloud.issue, []

    def issue_once_the_loop_has_turned():
        loop.call_soon_threadsafe((turned := threading.Event()).set)
        was_running.append(turned.wait(5))
        return issue()

    def expire(request):
        cloud.expire_tokens()
        return call("echo", text="a")

    monkeypatch.setattr(cloud, "issue", issue_once_the_loop_has_turned)
    cloud.lifetime = 60
    await ask(cloud, expire, DONE)
    assert set(was_running) == {True}


@on()
async def test_a_token_is_redacted_while_any_run_holds_it(cloud, monkeypatch):
    token, redactor = cloud.issue(), Redactor()
    monkeypatch.setattr(cloud, "issue", lambda: token)
    held = keys_of(token)[1] if isinstance(cloud, ScriptedBedrock) else token
    cloud.add(call("echo", text=f"{token} {held}"), DONE)
    async with connected(cloud.model, redactor) as first:
        async with connected(cloud.model, redactor) as second:
            await first.model.sign_in()
            await second.ask("Be brief.", "Which text?", Text)
        assert cloud.requests[-1].tool_results == [f"{MARK} {MARK}"]
        assert redactor.holds_secret(token)
    assert not redactor.holds_secret(token)


@on()
@pytest.mark.parametrize("padding", [0, 255])
async def test_an_error_that_quotes_the_token_shows_no_part_of_it(cloud, padding):
    def quote_token(request):
        return HttpError(400, f"{'.' * padding} {next(iter(cloud.tokens))}")

    reason = await failure(cloud, quote_token)
    assert "answered 400" in reason
    assert next(iter(cloud.tokens))[:6] not in reason


@pytest.mark.parametrize(
    ("cloud", "secret"),
    [("bedrock", CONTAINER_TOKEN), ("azure", IDENTITY_HEADER)],
    indirect=["cloud"],
)
def test_a_platforms_secrets_in_the_environment_are_redacted(cloud, secret):
    assert Redactor(Variables().secrets()).redact(f"a {secret}") == f"a {MARK}"


@pytest.mark.parametrize(
    ("cloud", "errors", "outcome", "words"),
    [
        ("bedrock", [HttpError(429, "Too many tokens, please wait.")] * 2, "rate_limited", "wait"),
        ("bedrock", [HttpError(400, code="ServiceQuotaExceededException")] * 2, "rate_limited", ""),
        ("bedrock", [HttpError(424), HttpError(503)], "failed", "answered 503"),
        (
            "bedrock",
            [HttpError(400, "Input is too long for requested model.")],
            "failed",
            "context",
        ),
        ("bedrock", [HttpError(403, "Denied: INVALID_PAYMENT_INSTRUMENT")], "no_credit", ""),
        ("bedrock", [HttpError(403)], "failed", "allow bedrock:InvokeModel"),
        ("vertex", [HttpError(429, "Quota exceeded.")] * 2, "rate_limited", "RESOURCE_EXHAUSTED"),
        ("vertex", [HttpError(413, "Prompt is too long")], "failed", "context"),
        ("vertex", [HttpError(403, code="BILLING_DISABLED")], "no_credit", ""),
        ("vertex", [HttpError(403)], "failed", "role Vertex AI User"),
        ("azure", [HttpError(429, code="429")] * 2, "rate_limited", ""),
        ("azure", [HttpError(400, code="context_length_exceeded")], "failed", "context"),
        ("azure", [HttpError(404, code="DeploymentNotFound")], "failed", "a deployment named"),
        ("azure", [HttpError(401, code="PermissionDenied")], "failed", "OpenAI User"),
    ],
    indirect=["cloud"],
)
async def test_a_platforms_error_is_named(cloud, errors, outcome, words):
    reason = await failure(cloud, *errors)
    assert (reason.partition(":")[0], words in reason) == (outcome, True)
    cloud.assert_finished()


@pytest.mark.parametrize(
    ("cloud", "changes", "words"),
    [
        ("bedrock", {"AWS_REGION": None}, "Set AWS_REGION"),
        ("bedrock", {"AWS_CONTAINER_CREDENTIALS_FULL_URI": None}, "has no credentials. Give"),
        ("bedrock", {"AWS_PROFILE": "absent"}, "(absent) could not be found. Give"),
        ("bedrock", {"ANTHROPIC_BEDROCK_BASE_URL": "localhost"}, "must be an address"),
        ("vertex", {"CLOUD_ML_REGION": ""}, "Set CLOUD_ML_REGION"),
        ("vertex", {"GOOGLE_APPLICATION_CREDENTIALS": "absent.json"}, "not found. Give"),
        ("azure", {"AZURE_OPENAI_ENDPOINT": None}, "Set AZURE_OPENAI_ENDPOINT"),
        ("azure", {"AZURE_OPENAI_ENDPOINT": "acme.example"}, "must be an address"),
        ("azure", {"AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential"}, "run `az login`"),
    ],
    indirect=["cloud"],
)
async def test_what_is_missing_is_named(cloud, changes, words):
    for name, value in changes.items():
        os.environ.pop(name) if value is None else os.environ.update({name: value})
    assert words in await failure(cloud)


@on()
def test_a_missing_extra_is_named(cloud, monkeypatch):
    provider = provider_of(cloud.model)
    monkeypatch.setitem(sys.modules, provider.library, None)
    with pytest.raises(RunEnded, match=rf"pip install .*\[{cloud.model.partition(':')[0]}\]"):
        provider_of(cloud.model)


@on("vertex", "azure")
async def test_doctor_signs_in_without_calling_the_model(cloud):
    async def last_check():
        wiring = Wiring(Variables(), Settings(model={"default": cloud.model}), Redactor())
        async with aclosing(check_model(wiring, False)) as checks:
            return [f"{check.state}: {check.message}" async for check in checks][-1]

    assert (await last_check()).startswith("ok: There are credentials for")
    cloud.issuing = False
    assert (await last_check()).startswith("failed: Autofix cannot sign in to")
    assert cloud.requests == []


@on()
def test_claude_code_is_refused(cloud):
    settings = ModelSettings(default=cloud.model, engine="claude-code")
    with pytest.raises(RunEnded, match=r"Set model\.engine to builtin"):
        build_engine(settings, Variables(), Redactor(), None, None)


@on("bedrock")
async def test_expired_keys_are_named_and_a_renewed_file_needs_no_restart(cloud):
    def save_keys():
        key_id, secret_key = keys_of(token := cloud.issue())
        (cloud.folder / "aws-credentials").write_text(
            f"[default]\naws_access_key_id={key_id}\naws_secret_access_key={secret_key}\n"
            f"aws_session_token={token}\n"
        )

    save_keys()
    cloud.expire_tokens()
    assert "credentials have not expired" in await failure(cloud)
    cloud.problems.clear()
    save_keys()
    await ask(cloud, DONE)


@on("bedrock")
async def test_an_arn_is_signed_and_the_region_may_come_from_the_profile(cloud):
    (cloud.folder / "aws-config").write_text(f"[default]\nregion={os.environ.pop('AWS_REGION')}")
    os.environ["AWS_BEARER_TOKEN_BEDROCK"] = ""
    await ask(cloud, DONE, model=f"bedrock:{PROFILE}/eu.anthropic.claude-sonnet-5-6")
    assert cloud.requests[0].model == f"{PROFILE}/eu.anthropic.claude-sonnet-5-6"


@on("bedrock")
async def test_a_bedrock_api_key_replaces_the_chain(cloud):
    os.environ["AWS_BEARER_TOKEN_BEDROCK"] = cloud.key
    await ask(cloud, DONE)
    assert cloud.tokens == {}


@on("bedrock")
async def test_a_signature_for_another_region_is_refused(cloud):
    os.environ["AWS_REGION"] = "us-east-1"
    assert "signature we calculated does not match" in await failure(cloud)


@on("vertex")
async def test_the_project_comes_from_the_key_file_or_a_variable(cloud):
    cloud.write_key_file(project_id=None)
    assert "Set GOOGLE_CLOUD_PROJECT" in await failure(cloud)
    os.environ["GOOGLE_CLOUD_PROJECT"] = "acme-ci"
    await ask(cloud, DONE)


@on("vertex")
async def test_an_issuer_that_is_down_is_tried_again_at_no_cost(cloud, monkeypatch):
    resolve, outages = socket.getaddrinfo, [socket.gaierror("The resolver is down.")]

    def fail_once(*arguments, **options):
        if outages:
            raise outages.pop()
        return resolve(*arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", fail_once)
    assert await ask(cloud, DONE) < 0.01
    assert outages == []


@on("azure")
@pytest.mark.parametrize("path", ["/", "/openai/v1", "/openai/responses?api-version=preview"])
async def test_an_azure_endpoint_may_be_copied_with_its_path(cloud, path):
    os.environ["AZURE_OPENAI_ENDPOINT"] += path
    await ask(cloud, DONE)


@on("azure")
async def test_a_sovereign_cloud_has_its_own_audience(cloud):
    os.environ["AZURE_OPENAI_ENDPOINT"] = "https://acme.openai.azure.us/"
    async with connected(cloud.model, Redactor()) as agent:
        await agent.model.sign_in()
    assert list(cloud.audiences.values()) == ["https://cognitiveservices.azure.us"]


@on("bedrock", "vertex")
def test_the_default_endpoint_is_the_sdks_own(cloud):
    is_bedrock = isinstance(cloud, ScriptedBedrock)
    sdk = anthropic.AsyncAnthropicBedrock if is_bedrock else anthropic.AsyncAnthropicVertex
    del os.environ["ANTHROPIC_BEDROCK_BASE_URL" if is_bedrock else "ANTHROPIC_VERTEX_BASE_URL"]
    for region in ("global", "us", "eu", "us-east5"):
        os.environ["CLOUD_ML_REGION"] = region
        model, _ = provider_of(cloud.model).open()
        assert model.client.base_url == sdk().base_url


@pytest.mark.parametrize(
    ("model", "region", "usd"),
    [
        ("bedrock:global.anthropic.claude-sonnet-5-6", None, 2),
        ("bedrock:us.anthropic.claude-sonnet-5-6", None, 2.2),
        (f"bedrock:{PROFILE}/eu.anthropic.claude-sonnet-5-6", None, 2.2),
        ("vertex:claude-sonnet-5-6", "global", 2),
        ("vertex:claude-sonnet-4-5@20250929", "europe-west1", 3.3),
        ("azure:gpt-6.2-sol", None, 2),
    ],
)
def test_a_model_has_its_platforms_price(model, region, usd):
    assert 1000 * price_of(model, region)(Usage(1000)) == pytest.approx(usd)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("bedrock:arn:aws:bedrock:eu-west-1:1:application-inference-profile/a1", "model.prices"),
        ("bedrock:us.anthropic.claude-unheard-of", "model.prices"),
        ("bedrock:claude-sonnet-5-6", "not Bedrock's ID"),
        ("vertex:claude-unheard-of", "model.prices"),
        ("vertex:gemini-2.5-pro", "not Vertex AI's ID"),
        ("azure:our-deployment", "model.prices"),
    ],
)
def test_an_unknown_model_is_refused(model, words):
    with pytest.raises(RunEnded, match=words):
        price_of(model, "global")


def price_of(model, region):
    variables = Variables.model_construct(
        cloud_ml_region=region, azure_openai_endpoint="https://acme.example"
    )
    settings = ModelSettings(default=model)
    return build_tariff(settings, choose_provider(settings, variables, None)).pricing


def test_the_table_imports_no_sdk():
    heavy = {"anthropic", "openai", "boto3", "google.auth", "azure", "genai_prices", "httpx2"}
    code = f"import sys, app.wiring.providers; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
