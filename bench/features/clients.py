"""The App's other entry points: the API, the dashboard, the commands that call the API, and MCP."""

import asyncio
import time
from collections.abc import Callable
from datetime import timedelta

import httpx
from mcp import Client, StdioServerParameters

from app.domain.access import ApiToken
from app.store.access import TokenStore
from bench.features.inputs import FAILED_TEST, SERVICE_ERROR
from bench.features.office import PATIENCE_SECONDS, Office
from bench.features.timing import expect
from tests.scenarios.dashboard.team import in_store, press, signed_in

LISTS = ("runs", "services", "scorecard", "scorecard?days=180")
SHOP = "acme/shop"


class Clients:
    def __init__(self, office: Office) -> None:
        self._office, self._watch, stage = office, office.watch, office.stage
        scopes = ["read", "fix", "operate", "report"]
        token = ApiToken(name="bench", scopes=scopes, repositories=["acme/*"], service="api")
        secret = in_store(stage, lambda redis: TokenStore(redis).create(token))
        self._variables = {"AUTOFIX_URL": office.url, "AUTOFIX_TOKEN": secret}
        headers = {"Authorization": f"Bearer {secret}"}
        self._api = httpx.Client(base_url=office.url, headers=headers, timeout=PATIENCE_SECONDS)
        office.red_pull()
        self._incident = self._open_incident()

    def play(self) -> None:
        self._http()
        self._dashboard()
        self._command_line()
        self._mcp()

    def _http(self) -> None:
        case = self._watch.case
        case("HTTP: GET /metrics", self._load, self._api, "/metrics")
        for path in ("incidents", *LISTS, "flakes", "audit", "credit"):
            case(f"HTTP: GET /api/{path}", self._load, self._api, f"/api/{path}")
        incident = f"/api/incidents/{self._incident}"
        case("HTTP: GET /api/incidents/ID", self._load, self._api, incident)
        case("HTTP: a fix, to its pull request", self._fix, self._order_a_fix)
        case("HTTP: a failed deployment, to its issue", self._report, self._post, "/api/incidents")
        case("HTTP: a service's log, to its issue", self._report, self._post, "/api/logs")

    def _dashboard(self) -> None:
        case, office = self._watch.case, self._office
        everyones = httpx.Client(base_url=office.url, cookies={"autofix-session": office.cookie})
        for path in ("", "?cause=lint&kind=branch", "flaky", *LISTS):
            case(f"Dashboard: /{path}", self._load, everyones, f"/{path}")
        old = time.time() - timedelta(days=160).total_seconds()
        case("Dashboard: an old page", self._load, everyones, f"/?state=all&before={old:.0f}")
        alices, pages = signed_in(office.stage, "alice"), f"/incidents/{SHOP}"
        case("Dashboard: an incident", self._load, alices, f"{pages}/{self._incident}")
        case("Dashboard: the Fix button", self._fix, lambda id_: self._press(alices, id_))

    def _command_line(self) -> None:
        case = self._watch.case
        case("Command line: incidents list", self._say, SHOP, "incidents", "list")
        case("Command line: incidents show", self._say, "800", "incidents", "show", self._incident)
        case("Command line: incidents fix", self._fix, self._follow_a_fix)
        case("Command line: stats", self._say, "Opened", "stats")
        case("Command line: credit show", self._say, "Credit", "credit", "show")
        case("Command line: report", self._report, self._send)
        case("Command line: doctor", lambda: expect("✓ Sandbox", self._watch.command("doctor")))
        case("Command line: tokens", lambda: expect("bench", self._watch.command("tokens", "list")))

    def _mcp(self) -> None:
        case, log = self._watch.case, self._office.stage.folder / "mcp.log"
        log.write_text("".join(step.output for step in self._office.inputs.failing_steps()))
        case("MCP: triage", self._call, FAILED_TEST, "triage", {"path": str(log)})
        case("MCP: incidents", self._call, SHOP, "incidents", {})
        case("MCP: incident", self._call, FAILED_TEST, "incident", {"incident": self._incident})
        case("MCP: diagnose", self._call, "verdict", "diagnose", {"service": "api"})
        case("MCP: issue", self._ask_for_an_issue)
        case("MCP: fix", self._fix, lambda id_: self._call("fixed", "fix", {"incident": id_}))

    def _load(self, client: httpx.Client, path: str) -> None:
        with self._watch.running():
            answer = client.get(path)
        expect("200 OK", answer)

    def _say(self, wanted: str, *arguments: object) -> None:
        expect(wanted, self._watch.command(*arguments, env=self._variables))

    def _call(self, wanted: str, tool: str, arguments: dict[str, str]) -> None:
        """An agent starts the server once, so that is not timed."""
        program = str(self._office.stage.program)
        server = StdioServerParameters(command=program, args=["mcp"], env=self._variables)

        async def converse() -> object:
            async with Client(server) as client:
                with self._watch.running():
                    return await client.call_tool(tool, arguments)

        expect(wanted, asyncio.run(converse()))

    def _ask_for_an_issue(self) -> None:
        self._office.red_pull()
        self._call("/issues/", "issue", {"incident": self._open_incident()})

    def _open_incident(self) -> str:
        """That of the one open pull request."""
        listed = self._api.get("/api/incidents", params={"repository": SHOP, "kind": "pull"})
        return listed.json()["items"][0]["id"]

    def _fix(self, ask: Callable[[str], object]) -> None:
        pull = self._office.pull_to_fix()
        ask(self._open_incident())
        self._office.settle()
        expect("**Fixed.**", pull.app_comments[0].body)

    def _order_a_fix(self, incident: str) -> None:
        with self._watch.running():
            self._api.post(f"/api/incidents/{incident}/commands", json={"verb": "fix"})
            self._office.settle()

    def _press(self, browser: httpx.Client, incident: str) -> None:
        with self._watch.running():
            press(browser, f"/incidents/{SHOP}/{incident}", "fix")
            self._office.settle()

    def _follow_a_fix(self, incident: str) -> None:
        self._say("/pull/", "incidents", "fix", incident)

    def _report(self, send: Callable[..., None], *arguments: str) -> None:
        error = f"{self._office.new_name().title()}Error"
        log = self._office.inputs.service_log + SERVICE_ERROR
        send(*arguments, log.replace("ZeroDivisionError", error))
        self._office.settle()
        expect(error, [issue.title + issue.body for issue in self._office.repo.issues])

    def _post(self, path: str, log: str) -> None:
        with self._watch.running():
            expect("202", self._api.post(path, json={"service": "api", "log": log}))
            self._office.settle()

    def _send(self, log: str) -> None:
        file = self._office.stage.folder / "deployment.log"
        file.write_text(log)
        self._say("Reported", "report", "--service=api", "--stage=start", "--log", file)
