"""Checks Slack: the tokens, the scopes, and the channels that the bot must be in."""

from collections.abc import AsyncIterator
from importlib.resources import files

import yaml
from slack_sdk.web.async_client import AsyncWebClient

from app.doctor.diagnostics import Diagnostic, failed, ok, warning
from app.errors import RefusedError
from app.settings.slack import SlackSettings
from app.slack.client import call, connect, pages
from app.wiring.server import Wiring

APPS = "https://api.slack.com/apps"
GREETING = "`autofix doctor --live` can post here."


async def check_slack(wiring: Wiring, live: bool) -> AsyncIterator[Diagnostic]:
    variables, settings = wiring.variables, wiring.settings.slack
    if variables.slack_bot_token is None:
        is_wanted = variables.slack_app_token or settings != SlackSettings()
        advice = "Create a Slack app from slack-manifest.yml, set SLACK_BOT_TOKEN, and restart."
        yield (failed if is_wanted else warning)("It is not connected.", advice, APPS)
        return
    client = connect(variables.slack_bot_token.get_secret_value(), variables.slack_api_url)
    try:
        bot = await call(client.auth_test)
    except RefusedError as refusal:
        advice = "Set SLACK_BOT_TOKEN to the app's Bot User OAuth Token, which starts with xoxb-."
        yield failed(str(refusal), advice, APPS)
        return
    held = {name.lower(): value for name, value in bot.headers.items()}.get("x-oauth-scopes", "")
    if missing := [scope for scope in _scopes() if scope not in held.replace(" ", "").split(",")]:
        advice = "Add them under OAuth & Permissions, and reinstall the app."
        yield failed(f"The bot lacks the scopes {', '.join(missing)}.", advice, APPS)
    else:
        yield ok(f"@{bot['user']} in {bot['team']} has every scope that it needs.")
    yield await _events(wiring, client)
    joined = await _channels(settings, client, bot["user"])
    yield joined
    if live and joined.state == "ok":
        channel = _named_channels(settings)[0]
        await call(client.chat_postMessage, channel=channel, text=GREETING)
        yield ok(f"A message was posted in {channel}.")


def _scopes() -> list[str]:
    manifest = yaml.safe_load(files("app.slack").joinpath("manifest.yml").read_bytes())
    return list(manifest["oauth_config"]["scopes"]["bot"])


async def _events(wiring: Wiring, client: AsyncWebClient) -> Diagnostic:
    advice = "Set SLACK_APP_TOKEN to an app-level token with the scope connections:write."
    if (token := wiring.variables.slack_app_token) is None:
        return warning("Mentions and buttons will get no answer.", advice, APPS)
    try:
        await call(client.apps_connections_open, app_token=token.get_secret_value())
    except RefusedError as refusal:
        return failed(str(refusal), advice, APPS)
    return ok("Socket Mode can be opened, for mentions and buttons.")


def _named_channels(settings: SlackSettings) -> list[str]:
    named = (settings.channel, *(route.channel for route in settings.routes), *settings.channels)
    return list(dict.fromkeys(filter(None, named)))


async def _channels(settings: SlackSettings, client: AsyncWebClient, bot: str) -> Diagnostic:
    if not (named := _named_channels(settings)):
        return warning("Incidents go to no channel.", "Set `slack.channel`.")
    listed = pages(client.users_conversations, "channels", types="public_channel,private_channel")
    joined = {channel[key] async for channel in listed for key in ("id", "name")}
    if absent := [name for name in named if name.removeprefix("#") not in joined]:
        advice = f"Check the name or ID in the settings, or say `/invite @{bot}` there."
        return failed(f"It is not in {', '.join(absent)}.", advice)
    return ok(f"It is in {', '.join(named)}.")
