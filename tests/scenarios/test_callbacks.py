"""GitHub sends people back only to an address that the App lists, letter for letter."""

import httpx

from app.github.registration import SIGN_IN_CALLBACK
from tests.scenarios.test_setup import PUBLIC, browser_of, create_on_github, fresh, link_of  # noqa: F401


def sign_in_through_a_proxy(server):
    """The proxy ends TLS for PUBLIC, and the server is not told."""
    with httpx.Client(base_url=server.url, timeout=60) as proxy:
        begun = proxy.get("/sign-in", headers={"Host": httpx.URL(PUBLIC).host})
        back = httpx.get(begun.headers["location"]).headers["location"]
        cookie = begun.headers["set-cookie"].partition(";")[0]
        headers = {"Host": httpx.URL(back).host, "Cookie": cookie}
        return proxy.get(httpx.URL(back).raw_path.decode(), headers=headers)


def test_an_app_made_by_hand_needs_no_public_url(unstarted, repo):
    server = unstarted.serve("--role", "web")
    unstarted.github.app.callback_urls = [PUBLIC + SIGN_IN_CALLBACK]
    assert sign_in_through_a_proxy(server).headers.get("location") == "/"


def test_a_callback_that_the_app_lacks_is_named(unstarted):
    unstarted.settings["public_url"] = PUBLIC
    answer = sign_in_through_a_proxy(unstarted.serve("--role", "web"))
    assert answer.status_code == 403
    assert PUBLIC + SIGN_IN_CALLBACK in answer.text


def test_set_up_lists_the_address_in_the_settings_whatever_is_typed(fresh):  # noqa: F811
    fresh.settings["public_url"] = PUBLIC
    server = fresh.serve("--role", "web")
    with browser_of(server) as browser:
        browser.get(link_of(server).removeprefix(PUBLIC)).raise_for_status()
        create_on_github(fresh, browser, public_url="hooks.acme.test")
    assert fresh.github.app.callback_urls[0] == PUBLIC + SIGN_IN_CALLBACK
