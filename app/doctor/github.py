"""Checks the GitHub App: its credentials, permissions, installations and webhook."""

from collections.abc import AsyncIterator, Iterator
from http import HTTPStatus

from pydantic import ValidationError

from app.doctor.diagnostics import Diagnostic, failed, ok, warning
from app.errors import RefusedError
from app.github import api
from app.github.reader import Reader
from app.github.registration import (
    SIGN_IN_CALLBACK,
    WEBHOOK_PATH,
    AppInstallation,
    AppReader,
    Registration,
    read_manifest,
)
from app.github.tokens import GitHubApp, Purpose
from app.runs.admission import allowed_accounts
from app.settings.operator import WRONG_API_URL
from app.settings.tools import covers
from app.wiring.server import Wiring

TUNNEL = (
    "Put a reverse proxy in front of this server or, to try it out, a tunnel such as "
    "`cloudflared tunnel --url http://localhost:8000`."
)


async def check_github(wiring: Wiring, live: bool) -> AsyncIterator[Diagnostic]:
    variables = wiring.variables
    if not variables.names_an_app():
        advice = "Run `autofix serve`, and open the link that it prints."
        yield failed("There is no GitHub App yet.", advice)
        return
    wiring.webhook_secret()
    async with api.connect(variables.github_api_url) as client:
        github = wiring.github_app(client)
        try:
            app = await github.read.registration()
        except api.GitHubRefusedError as refusal:
            advice = (
                "Check that AUTOFIX_GITHUB_APP_ID and AUTOFIX_GITHUB_PRIVATE_KEY are of one App, "
                f"that it is on {variables.github_url}, and that this machine's clock is right."
            )
            yield failed(str(refusal), advice)
            return
        except ValidationError:
            raise RefusedError(WRONG_API_URL) from None
        page = app.settings_url(variables.github_url)
        installations = await github.read.installations()
        yield _permissions(app, page)
        for check in _installations(app, installations, allowed_accounts(wiring.settings, app)):
            yield check
        yield await _webhook(github.read, wiring.settings.public_url, page)
        if not (variables.github_client_id and variables.github_client_secret):
            advice = "Set AUTOFIX_GITHUB_CLIENT_ID and AUTOFIX_GITHUB_CLIENT_SECRET."
            yield warning("Nobody can sign in to the dashboard.", advice, page)
        if live and (active := [each for each in installations if not each.suspended_at]):
            yield await _try_token(github, active[0])


def _permissions(app: Registration, page: str) -> Diagnostic:
    manifest = read_manifest()
    # GitHub subscribes an App that writes checks to their event, without always saying so.
    unsubscribed = set(manifest["default_events"]) - {*app.events, "check_run"}
    missing = [
        *api.missing_permissions(manifest["default_permissions"], app.permissions),
        *(f"the event `{event}`" for event in sorted(unsubscribed)),
    ]
    if missing:
        advice = "Add them in the App's settings. Each installation must then accept them."
        return failed(f"{app.name} lacks {', '.join(missing)}.", advice, f"{page}/permissions")
    return ok(f"{app.name} has every permission and event that it needs.")


def _installations(
    app: Registration, installations: list[AppInstallation], allowed: list[str]
) -> Iterator[Diagnostic]:
    if not installations:
        advice = "Install it on the repositories that it should watch."
        yield failed(f"{app.name} is not installed anywhere.", advice, app.install_url)
    for each in installations:
        if not covers(allowed, each.login):
            problem = f"It is installed on {each.login}, which gets triage but no fixes."
            yield warning(problem, "To allow them, list it under `accounts`.")
        elif each.suspended_at:
            yield failed(f"{each.login} has suspended it.", "Unsuspend it.", each.html_url)
        elif pending := api.missing_permissions(app.permissions, each.permissions):
            problem = f"{each.login} has not accepted {', '.join(pending)}."
            yield failed(problem, "An owner must accept them.", each.html_url)
        else:
            yield ok(f"It is installed on {each.login}.")


async def _webhook(reader: AppReader, public_url: str | None, page: str) -> Diagnostic:
    url = await reader.webhook_url()
    if not url or url == read_manifest()["hook_attributes"]["url"]:
        address = public_url or "ADDRESS"
        advice = (
            f"{'' if public_url else f'{TUNNEL} Set `public_url` to its address. '}In the App's "
            f"settings, make the webhook active, with `{address}{WEBHOOK_PATH}`, and add the "
            f"callback URL `{address}{SIGN_IN_CALLBACK}`."
        )
        return failed("GitHub has no public address to send events to.", advice, page)
    last = await reader.last_delivery()
    if last and last.status_code == HTTPStatus.UNAUTHORIZED:
        advice = "Make the App's webhook secret the same as AUTOFIX_GITHUB_WEBHOOK_SECRET."
        return failed(f"{url} refused the last delivery's signature.", advice, page)
    if last and HTTPStatus.OK <= last.status_code < HTTPStatus.MULTIPLE_CHOICES:
        return ok(f"The last delivery reached {url}.")
    # Only a warning: it may date from before this server was started.
    problem = f"Nothing has been sent to {url} lately."
    if last:
        answer = f"the answer {last.status_code}" if last.status_code else "no answer"
        problem = f"The last delivery to {url} got {answer}."
    advice = f"Check that the webhook is active, and that it leads to this server's {WEBHOOK_PATH}."
    return warning(problem, advice, f"{page}/advanced")


async def _try_token(github: GitHubApp, installation: AppInstallation) -> Diagnostic:
    repository = await github.any_repository(installation.id)
    if repository is None:
        problem = f"{installation.login} has given it no repository."
        return failed(problem, "Give it access to a repository.", installation.html_url)
    async with github.temporary_api(repository, Purpose.READ) as token_api:
        await Reader(token_api).file("README.md")
    return ok(f"A token was minted, read {repository.full_name}, and was revoked.")
