import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.scenarios.dashboard.team import HTML
from tests.scenarios.shop import failing_test, fix_discount
from tests.world.models import Gate

pytestmark = pytest.mark.heavy
PATIENCE_MS = 90_000


@pytest.fixture
def page(stage):
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, complaints = chromium.new_page(base_url=stage.servers[0].url), []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("console", lambda said: "Policy" in said.text and complaints.append(said.text))
        yield page
        chromium.close()
    assert complaints == []


def sign_in(stage, page, login):
    stage.github.sign_in.at_the_browser = login
    page.goto("/")
    page.get_by_role("link", name="Sign in with GitHub").click()


def test_a_fix_is_started_by_keyboard_and_followed_live(stage, team, page):
    team.break_main()
    script = fix_discount()
    gates = [Gate(script[0]), Gate(script[-1])]
    stage.model.add(gates[0], *script[1:-1], gates[1])
    sign_in(stage, page, team.writer)
    page.get_by_role("link", name="test_discount").click()
    page.get_by_label("A hint").fill("Mind the sign.")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")

    step = page.locator("[aria-current=step]")
    expect(step).to_have_text("Diagnose", timeout=PATIENCE_MS)
    page.evaluate("window.isSamePage = true")
    gates[0].release()
    expect(step).to_have_text("Fix", timeout=PATIENCE_MS)
    expect(page.locator("#turns")).to_contain_text("adds the discount")
    turns = page.locator("#turns > li").evaluate_all("all => all.map(turn => turn.dataset.id)")
    assert (page.evaluate("window.isSamePage"), len(set(turns))) == (True, len(turns))
    gates[1].release()
    expect(page.get_by_role("link", name="Pull request #")).to_be_visible(timeout=PATIENCE_MS)
    expect(page.locator(".lines .good")).to_have_text("+    return sum(prices) - discount")


def test_a_stranger_is_refused(stage, team, page):
    incident = team.break_main()
    sign_in(stage, page, "mallory")
    expect(page.get_by_text("mallory has access to no repository")).to_be_visible()
    assert page.goto(team.page_of(incident)).status == 401


def test_a_log_full_of_html_is_shown_as_text(stage, team, page):
    team.break_main(failing_test(error=f"ValueError: {HTML}"))
    sign_in(stage, page, team.reader)
    page.get_by_role("link", name="test_discount").click()
    expect(page.locator(".lines")).to_contain_text(HTML)
    assert (page.locator("main img, main script").count(), page.title() == "1") == (0, False)
