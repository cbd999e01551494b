"""Whatever is asked: no fault, nothing of another repository's, and text stays text."""

import socket
from urllib.parse import quote

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.scenarios.dashboard.team import HTML, csrf_of, signed_in
from tests.scenarios.shop import failing_test

NAMES = ("repository", "state", "cause", "before", "limit", "days", "after", "verb", "button", HTML)
VALUES = (HTML, "all", "-1", "1e999", "9" * 30, "1-0", "*", "\0", "../..", "apply", "release:")
LISTS = ("/", "/runs", "/scorecard", "/api/incidents", "/api/runs", "/api/flakes", "/api/services")


def test_no_request_causes_a_fault_a_leak_or_markup(stage, team, neighbours):
    own, other = team.break_main(), neighbours.break_main(failing_test("test_secret_plan"))
    wanda = signed_in(stage, team.writer)
    wanda.headers.update(team.api.headers)
    csrf = csrf_of(wanda)
    values = st.sampled_from([*VALUES, own, other, neighbours.repo.full_name]) | st.text(max_size=9)
    fields = st.dictionaries(st.sampled_from(NAMES), values, max_size=2)
    details = ("/api/incidents/{}", "/api/incidents/{}/commands", "/api/runs/{}")
    pages = (team.page_of("{}"), neighbours.page_of("{}"))

    @settings(max_examples=80)
    @given(st.sampled_from(LISTS + details + pages), values, fields, st.none() | fields)
    def ask(path, name, query, body):
        sent = (
            {"json": body} if path.startswith("/api/") else {"data": {"csrf": csrf, **(body or {})}}
        )
        method, address = "GET" if body is None else "POST", path.format(quote(name, safe=""))
        answer = wanda.request(method, address, params=query, **sent)
        assert answer.status_code < 500
        assert "test_secret_plan" not in answer.text
        assert "<script>" not in answer.text or "html" not in answer.headers["content-type"]

    ask()


def test_a_caller_that_hangs_up_is_no_error(stage, team):
    url = team.api.base_url
    with socket.create_connection((url.host, url.port)) as caller:
        head = f"POST /api/incidents/0/commands HTTP/1.1\r\nHost: {url.host}\r\nContent-Length: 9"
        token = f"Authorization: Bearer {team.token}"
        caller.sendall(f"{head}\r\n{token}\r\nExpect: 100-continue\r\n\r\n".encode())
        assert caller.recv(100).startswith(b"HTTP/1.1 100")  # The body is being waited for.
    team.api.get("/runs").raise_for_status()
    assert "ClientDisconnect" not in stage.logs
