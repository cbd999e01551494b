"""Builds the App's clients. A process that only takes webhooks imports none of the workers'."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar
from urllib.parse import unquote, urlsplit

from redis.asyncio import Redis
from redis.exceptions import RedisError

from app.github.webhooks import DeliveryReader
from app.settings.loading import SettingsError
from app.settings.operator import Settings, Variables
from app.store.connection import connect, reconnecting
from app.store.format import check_format
from app.store.server import own_redis
from app.wiring.settings import read_settings, read_variables
from app.wiring.telemetry import configure_logs
from rules.secrets import Redactor

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
    from githubkit import GitHub

    from app.context import AppContext
    from app.github.tokens import GitHubApp
    from app.worker.dispatch import Worker

Value = TypeVar("Value")


@dataclass(frozen=True)
class Wiring:
    variables: Variables
    settings: Settings
    redactor: Redactor

    @classmethod
    def from_environment(cls) -> Self:
        variables = read_variables()
        redactor = Redactor(variables.secrets())
        configure_logs(redactor)
        return cls(variables, read_settings(variables), redactor)

    def reloaded(self) -> Self:
        """Reads the variables and settings again, with what set-up has stored meanwhile."""
        variables = read_variables()
        for secret in variables.secrets():
            self.redactor.add(secret)
        return type(self)(variables, read_settings(variables), self.redactor)

    def github_app(self, client: "GitHub[Any]") -> "GitHubApp":
        from app.github.tokens import GitHubApp

        return GitHubApp(client, self._app_id(), self._private_key(), self.redactor)

    def webhook_secret(self) -> bytes:
        secret = _required(self.variables.github_webhook_secret, "AUTOFIX_GITHUB_WEBHOOK_SECRET")
        return secret.get_secret_value().encode()

    def delivery_reader(self) -> DeliveryReader:
        return DeliveryReader(self._app_id(), self.redactor)

    @asynccontextmanager
    async def redis(self) -> AsyncIterator[Redis]:
        async with AsyncExitStack() as stack:
            if self.variables.redis_url:
                url = self.variables.redis_url.get_secret_value()
            else:
                url = await stack.enter_async_context(own_redis(self.variables.data_dir / "redis"))
            try:
                self.redactor.add(unquote(urlsplit(url).password or ""))
                redis = connect(url)
            except ValueError as error:
                raise SettingsError(f"AUTOFIX_REDIS_URL is wrong: {error}") from None
            stack.push_async_callback(redis.aclose, close_connection_pool=True)
            with suppress(RedisError):  # It may come up later; the server asks again.
                await check_format(redis)
            yield redis

    @asynccontextmanager
    async def worker(self, redis: Redis) -> AsyncIterator["Worker"]:
        """Builds a worker. Start it in the block: only child tasks share githubkit's pool."""
        from app.chat.context import ChatResources
        from app.wiring.fix import open_fix_resources
        from app.wiring.investigator import build_investigator, build_pipelines
        from app.wiring.tools import build_tools
        from app.worker.dispatch import Worker

        settings, variables, redactor = self.settings, self.variables, self.redactor
        if variables.slack_app_token and not variables.slack_bot_token:
            raise SettingsError("SLACK_APP_TOKEN needs SLACK_BOT_TOKEN too. See docs/slack.md.")
        async with aclosing(reconnecting(redis)) as redis, self.app_context(redis) as app:
            yield Worker(
                app=app,
                delivery_reader=self.delivery_reader(),
                fix_resources=partial(open_fix_resources, settings, variables, redactor),
                chat_resources=ChatResources(
                    investigator=build_investigator(settings, variables, redactor),
                    tools=partial(build_tools, settings, variables, redactor, redis=redis),
                    pipelines=build_pipelines(settings, variables),
                ),
                environments=variables.environments_folder,
            )

    @asynccontextmanager
    async def app_context(self, redis: Redis) -> AsyncIterator["AppContext"]:
        from app.context import AppContext
        from app.github import api
        from app.slack import client as slack_api

        variables, redactor = self.variables, self.redactor
        scratch = variables.data_dir / "checkouts"
        await asyncio.to_thread(scratch.mkdir, mode=0o700, parents=True, exist_ok=True)
        slack = None
        if token := variables.slack_bot_token:
            web = slack_api.connect(token.get_secret_value(), variables.slack_api_url)
            slack = slack_api.Slack(web, redactor)
        async with api.connect(variables.github_api_url) as client:
            github = self.github_app(client)
            yield AppContext(self.settings, redis, github, slack, redactor, scratch)

    def _app_id(self) -> str:
        return _required(self.variables.github_app_id, "AUTOFIX_GITHUB_APP_ID")

    def _private_key(self) -> "RSAPrivateKey":
        from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
        from cryptography.hazmat.primitives.serialization import load_pem_private_key

        name = "AUTOFIX_GITHUB_PRIVATE_KEY"
        # A file of variables has one line for each, so people write \n for the line breaks.
        pem = _required(self.variables.github_private_key, name).get_secret_value()
        try:
            key = load_pem_private_key(pem.replace("\\n", "\n").encode(), password=None)
        except (TypeError, ValueError):
            key = None
        if not isinstance(key, RSAPrivateKey):
            raise SettingsError(f"{name} must hold the text of the App's .pem file, not its path.")
        return key


def _required(value: Value | None, name: str) -> Value:
    if value is None:
        raise SettingsError(f"{name} is not set. docs/setup.md says how to create the GitHub App.")
    return value
