import html
import re
import shutil

import httpx
import pytest

from app.github.registration import SIGN_IN_CALLBACK
from tests.scenarios.shop import FILES, FIRST_REPORT, fail, open_pull, writes
from tests.world.github.manifests import CONFIRM
from tests.world.server import wait_until

PUBLIC = "https://autofix.acme.test"


@pytest.fixture
def fresh(unstarted):
    """A stage on which Autofix knows only where GitHub is."""
    kept = ("PATH", "HOME", "AUTOFIX_DATA_DIR", "AUTOFIX_GITHUB_API_URL")
    unstarted.variables = {name: unstarted.variables[name] for name in kept}
    unstarted.settings = {}
    return unstarted


def link_of(server):
    return re.search(r'"link": "([^"]+)"', server.log.read_text())[1]


def browser_of(server):
    return httpx.Client(base_url=server.url, follow_redirects=True, timeout=60)


def create_on_github(stage, browser, **choices):
    """Gives the address that GitHub sends the browser back to."""
    page = browser.get("/setup/review", params=choices).text
    target, manifest = (
        html.unescape(re.search(f'{key}="(.*?)"', page)[1]) for key in ("action", "value")
    )
    browser.post(target, data={"manifest": manifest}).raise_for_status()
    return httpx.post(stage.github.url + CONFIRM).headers["location"]


def test_the_server_becomes_the_app_with_no_restart(fresh):
    server = fresh.serve()
    with browser_of(server) as browser:
        assert [browser.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
        browser.get(link_of(server)).raise_for_status()
        back = create_on_github(
            fresh, browser, organisation="@acme", public_url="autofix.acme.test/"
        )
        page = browser.get(back).text
    manifest = fresh.github.manifests.manifest
    assert manifest["hook_attributes"] == {"url": f"{PUBLIC}/webhooks/github", "active": True}
    assert manifest["callback_urls"] == [PUBLIC + SIGN_IN_CALLBACK, server.url + SIGN_IN_CALLBACK]
    assert "is not installed anywhere" in page
    assert "Set ANTHROPIC_API_KEY or OPENAI_API_KEY" in page
    assert (fresh.data / "github-app.env").stat().st_mode & 0o777 == 0o600

    wait_until(lambda: httpx.get(f"{server.url}/readyz", timeout=60).is_success, "the App")
    repo = fresh.github.create_repository("acme/shop", FILES)
    fail(open_pull(repo).start_run())
    assert writes(fresh) == FIRST_REPORT
    secrets = (fresh.github.app.webhook_secret, fresh.github.sign_in.client_secret, "PRIVATE KEY")
    assert not any(secret in page + fresh.logs for secret in secrets)

    assert server.stop() == 0
    assert '"link"' not in fresh.serve().log.read_text()


def test_only_the_holder_of_the_link_can_claim_the_server(fresh):
    server = fresh.serve("--role", "web")
    with browser_of(server) as operator, browser_of(server) as stranger:
        assert stranger.get("/setup/start/guéss").status_code == 403
        assert operator.get(link_of(server)).status_code == 200
        assert operator.get(link_of(server)).status_code == 200
        back = create_on_github(fresh, operator)
        for address in ("/", link_of(server), "/setup/review", back):
            assert stranger.get(address).status_code == 403
        assert operator.get(re.sub(r"state=\w+", "state=planted", back)).status_code == 400
        assert "GitHub answered 404" in operator.get(back.replace("code=", "code=x")).text
        refused = operator.get("/setup/review", params={"organisation": '"><b>'})
        assert (refused.status_code, '"><b>' in refused.text) == (400, False)
        refused = operator.get("/setup/review", params={"public_url": "http://localhost:8000"})
        assert "GitHub cannot reach" in refused.text
        assert not (fresh.data / "github-app.env").exists()

        page = operator.get(back).text
    assert fresh.github.manifests.manifest["hook_attributes"]["active"] is False
    assert "GitHub has no public address" in page
    assert "cloudflared tunnel" in page


@pytest.mark.heavy
def test_in_chromium(fresh):
    from playwright.sync_api import expect, sync_playwright

    server, github, complaints = fresh.serve(), fresh.github, []
    github.manifests.on_install = lambda: github.create_repository("acme/shop", FILES)
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 900, "height": 700})
        page.on("console", lambda message: complaints.append(message.text))
        # On another site than GitHub's, so that the browser is as wary with cookies as it will be.
        page.goto(link_of(server).replace("127.0.0.1", "localhost"))
        page.screenshot(path=fresh.folder / "choose.png")
        page.get_by_label("GitHub organisation").fill("acme")
        page.get_by_label("Public address").fill(PUBLIC)
        page.keyboard.press("Enter")
        expect(page.get_by_text(f"{PUBLIC}/webhooks/github")).to_be_visible()
        page.screenshot(path=fresh.folder / "review.png")
        page.get_by_role("button", name="Create it on GitHub").click()
        page.get_by_role("button", name="Create GitHub App for acme").click(timeout=60_000)
        expect(page.get_by_text("is not installed anywhere")).to_be_visible()
        page.screenshot(path=fresh.folder / "missing.png", full_page=True)
        with page.context.expect_page() as installing:
            page.get_by_role("link", name="Install it on GitHub").click()
        installing.value.get_by_text("Installed").wait_for()
        page.get_by_role("link", name="Check again").click(timeout=60_000)
        expect(page.get_by_text("It is installed on acme.")).to_be_visible()
        page.emulate_media(color_scheme="dark")
        page.set_viewport_size({"width": 390, "height": 700})
        page.screenshot(path=fresh.folder / "phone.png", full_page=True)
    assert complaints == []
    fail(open_pull(github.site.repositories["acme/shop"]).start_run())
    assert writes(fresh) == FIRST_REPORT
