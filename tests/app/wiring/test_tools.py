import json
import subprocess
import sys

import pytest

from app.errors import RefusedError
from app.settings.loading import SettingsError, load_yaml
from app.settings.operator import Settings, Variables
from app.settings.tools import ToolGrant, ToolTokens
from app.tools.tool import ToolContext
from app.wiring.tools import TOOLS, build_tools
from rules.secrets import Redactor

EVERYTHING = b"""
tools:
  clusters: {dev: {context: aks-dev}, prod: {context: aks-prod}}
  subscriptions:
    dev: {id: 00000000-0000-0000-0000-00000000000a}
    prod: {id: 00000000-0000-0000-0000-00000000000b}
  bitbucket: {repositories: acme/*}
  jira: {url: "https://acme.example"}
  confluence: {url: "https://acme.example/wiki"}
  hosts: "*.example.com"
  internal_hosts: [db.corp, "[fd12::1]:8080"]
services:
  api: {repository: acme/shop, docker: api}
"""


def tools(grant, content=EVERYTHING, **options):
    settings = load_yaml(Settings, content, "autofix.yml")
    built = build_tools(settings, Variables(), Redactor(), grant, **options)
    return {tool.name: tool for tool in built}


def test_a_tool_needs_both_settings_and_a_grant():
    assert (
        tools(ToolGrant())
        == tools(ToolGrant(), local=True)
        == tools(ToolGrant.everything(), b"")
        == {}
    )
    assert set(tools(ToolGrant.everything(), b"", local=True)) == {"kubectl", "az"}


@pytest.mark.parametrize("name", TOOLS)
def test_an_entry_builds_its_tool_and_its_grant_gives_no_other(name, tmp_path):
    entry, everything = TOOLS[name], ToolGrant.everything()
    settings, variables = load_yaml(Settings, EVERYTHING, ""), Variables(data_dir=tmp_path)
    context = ToolContext(settings, variables, Redactor(), everything, False, None, object())
    assert entry.build(context).name == name
    grant = ToolGrant(**everything.model_dump(include={entry.grant or ""}))
    assert list(tools(grant, find_repo=object())) == ([name] if entry.grant else [])


def test_only_the_modules_of_granted_and_configured_tools_are_imported():
    code = """
import sys
from app.settings.operator import Settings, Variables
from app.settings.tools import ToolGrant
from app.wiring.tools import TOOLS, build_tools
settings = Settings(tools={"jira": {"url": "https://acme.example"}, "clusters": {"dev": {}}})
build_tools(settings, Variables(), None, ToolGrant(jira=True, confluence=True, repositories="*"))
print(*(name for name, entry in TOOLS.items() if entry.module in sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "jira\n"


@pytest.mark.parametrize("token", ToolTokens.model_fields)
def test_a_tools_token_is_known_to_the_redactor(token, monkeypatch):
    monkeypatch.setenv(f"AUTOFIX_{token.upper()}", "plain-looking")
    assert "plain-looking" in Variables().secrets()


def test_all_descriptions_are_small():
    descriptions = {name: tool.description for name, tool in tools(ToolGrant.everything()).items()}
    assert set(descriptions) == {
        "kubectl",
        "az",
        "bitbucket",
        "http",
        "jira",
        "confluence",
        "diagnose",
    }
    assert len(json.dumps(descriptions)) < 2200


@pytest.mark.parametrize(
    ("name", "granted", "withheld"),
    [
        ("kubectl", "get pods", "get pods --context prod"),
        ("az", "vm list", "vm list --subscription prod"),
        ("bitbucket", "pipelines acme/shop-web", "pipelines acme/payroll"),
        ("bitbucket", "pipelines ACME/shop", "pipelines other/shop"),
        ("http", "dev.example.com", "prod.example.com"),
        ("http", "'http://[fd12::1]:8080/'", "evil.example"),
    ],
)
def test_a_grant_narrows_and_never_widens(name, granted, withheld):
    grant = ToolGrant(
        clusters="dev",
        subscriptions="d*",
        bitbucket=["acme/shop*", "other/shop"],
        hosts=["dev.example.com", "evil.example", "[fd12::1]:8080"],
    )
    tool = tools(grant)[name]
    assert tool.check(granted).shown
    assert "prod" not in tool.description
    with pytest.raises(RefusedError):
        tool.check(withheld)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("hosts: https://api.example.com/", "a host, such as"),
        ("hosts: '*'", "a host, such as"),
        ("kinds: secrets", "a plural and its group"),
    ],
)
def test_wrong_settings_are_explained(line, advice):
    with pytest.raises(SettingsError, match=f"line 2.*{advice}"):
        tools(ToolGrant(), f"tools:\n  {line}".encode())


def test_a_tool_in_a_terminal_loads_no_provider(tmp_path, monkeypatch):
    monkeypatch.setenv("AUTOFIX_DATA_DIR", str(tmp_path))
    code = """
import asyncio, sys
from app.wiring.terminal import terminal_tool
asyncio.run(terminal_tool("kubectl").__aenter__())
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"app.wiring.providers", "app.domain.fix"}.isdisjoint(loaded)
