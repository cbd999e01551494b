"""The App: its credentials, permissions, installations and webhook."""

from collections.abc import AsyncIterator, Iterator
from http import HTTPStatus

from pydantic import ValidationError

from app.doctor.checks import Check, CheckState
from app.errors import RefusedError
from app.github import api
from app.github.api import missing_permissions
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
from app.settings.operator import NOT_THE_API
from app.settings.tools import covers
from app.wiring.server import Wiring
from app.wiring.settings import names_an_app

TUNNEL = (
    "Put a reverse proxy in front of this server or, to try it out, a tunnel such as "
    "`cloudflared tunnel --url http://localhost:8000`."
)


async def check_github(wiring: Wiring, live: bool) -> AsyncIterator[Check]:
    variables = wiring.variables
    if not names_an_app(variables):
        cure = "Run `autofix serve`, and open the link that it prints."
        yield Check(CheckState.FAILED, "There is no GitHub App yet.", cure)
        return
    wiring.webhook_secret()
    async with api.connect(variables.github_api_url) as client:
        github = wiring.github_app(client)
        try:
            app = await github.read.registration()
        except api.GitHubRefusedError as refusal:
            cure = (
                "Check that AUTOFIX_GITHUB_APP_ID and AUTOFIX_GITHUB_PRIVATE_KEY are of one App, "
                f"that it is on {variables.github_url}, and that this machine's clock is right."
            )
            yield Check(CheckState.FAILED, str(refusal), cure)
            return
        except ValidationError:
            raise RefusedError(NOT_THE_API) from None
        page = app.settings_url(variables.github_url)
        installations = await github.read.installations()
        yield _permissions(app, page)
        for check in _installations(app, installations, allowed_accounts(wiring.settings, app)):
            yield check
        yield await _webhook(github.read, wiring.settings.public_url, page)
        if not (variables.github_client_id and variables.github_client_secret):
            cure = "Set AUTOFIX_GITHUB_CLIENT_ID and AUTOFIX_GITHUB_CLIENT_SECRET."
            yield Check(CheckState.WARNING, "Nobody can sign in to the dashboard.", cure, page)
        if live and (active := [each for each in installations if not each.suspended_at]):
            yield await _round_trip(github, active[0])


def _permissions(app: Registration, page: str) -> Check:
    manifest = read_manifest()
    # GitHub subscribes an App that writes checks to their event, without always saying so.
    unheard = set(manifest["default_events"]) - {*app.events, "check_run"}
    missing = [
        *missing_permissions(manifest["default_permissions"], app.permissions),
        *(f"the event `{event}`" for event in sorted(unheard)),
    ]
    if missing:
        cure = "Add them in the App's settings. Each installation must then accept them."
        return Check(
            CheckState.FAILED,
            f"{app.name} lacks {', '.join(missing)}.",
            cure,
            f"{page}/permissions",
        )
    return Check(CheckState.OK, f"{app.name} has every permission and event that it needs.")


def _installations(
    app: Registration, installations: list[AppInstallation], allowed: list[str]
) -> Iterator[Check]:
    if not installations:
        cure = "Install it on the repositories that it should watch."
        yield Check(
            CheckState.FAILED, f"{app.name} is not installed anywhere.", cure, app.install_url
        )
    for each in installations:
        if not covers(allowed, each.login):
            problem = f"It is installed on {each.login}, which gets triage but no fixes."
            yield Check(CheckState.WARNING, problem, "To allow them, list it under `accounts`.")
        elif each.suspended_at:
            yield Check(
                CheckState.FAILED, f"{each.login} has suspended it.", "Unsuspend it.", each.html_url
            )
        elif pending := missing_permissions(app.permissions, each.permissions):
            problem = f"{each.login} has not accepted {', '.join(pending)}."
            yield Check(CheckState.FAILED, problem, "An owner must accept them.", each.html_url)
        else:
            yield Check(CheckState.OK, f"It is installed on {each.login}.")


async def _webhook(record: AppReader, public_url: str | None, page: str) -> Check:
    url = await record.webhook_url()
    if not url or url == read_manifest()["hook_attributes"]["url"]:
        address = public_url or "ADDRESS"
        cure = (
            f"{'' if public_url else f'{TUNNEL} Set `public_url` to its address. '}In the App's "
            f"settings, make the webhook active, with `{address}{WEBHOOK_PATH}`, and add the "
            f"callback URL `{address}{SIGN_IN_CALLBACK}`."
        )
        return Check(
            CheckState.FAILED, "GitHub has no public address to send events to.", cure, page
        )
    last = await record.last_delivery()
    if last and last.status_code == HTTPStatus.UNAUTHORIZED:
        cure = "Make the App's webhook secret the same as AUTOFIX_GITHUB_WEBHOOK_SECRET."
        return Check(CheckState.FAILED, f"{url} refused the last delivery's signature.", cure, page)
    if last and HTTPStatus.OK <= last.status_code < HTTPStatus.MULTIPLE_CHOICES:
        return Check(CheckState.OK, f"The last delivery reached {url}.")
    # Only a warning: it may date from before this server was started.
    problem = f"Nothing has been sent to {url} lately."
    if last:
        answer = f"the answer {last.status_code}" if last.status_code else "no answer"
        problem = f"The last delivery to {url} got {answer}."
    cure = f"Check that the webhook is active, and that it leads to this server's {WEBHOOK_PATH}."
    return Check(CheckState.WARNING, problem, cure, f"{page}/advanced")


async def _round_trip(github: GitHubApp, installation: AppInstallation) -> Check:
    repository = await github.any_repository(installation.id)
    if repository is None:
        problem = f"{installation.login} has given it no repository."
        return Check(CheckState.FAILED, problem, "Choose some.", installation.html_url)
    async with github.temporary_api(repository, Purpose.READ) as lent:
        await Reader(lent).file("README.md")
    return Check(
        CheckState.OK, f"A token was minted, read {repository.full_name}, and was revoked."
    )
