"""The `az` tool: parses a call, checks it, and rebuilds it from the checked parts alone."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from itertools import takewhile
from math import prod
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from app.errors import RefusedError
from app.settings.tools import Subscription, granted
from app.tools.process import run_program
from app.tools.tool import (
    AccessCheck,
    CheckedCall,
    ToolContext,
    ToolSource,
    checked,
    choose,
    split_words,
)
from rules.compact.azure import Query, compact_azure

MAX_QUERY_GROWTH = 200

_CHAINS = ("pipe", "subexpression", "index_expression", "projection", "value_projection")
# The allowed commands. Each only sends GET requests, and none returns a credential.
_SHOW_AND_LIST = """
account, group, deployment group, vm, vm extension, vmss, disk, snapshot, identity
aks, aks nodepool, acr, container, containerapp, containerapp revision, containerapp env
postgres flexible-server, postgres flexible-server db, postgres flexible-server firewall-rule
postgres flexible-server parameter, mysql flexible-server, mysql flexible-server db
mysql flexible-server firewall-rule, mysql flexible-server parameter
sql server, sql db, sql server firewall-rule, cosmosdb, redis, storage account, keyvault
apim, apim api, apim api operation, apim product, appservice plan
servicebus namespace, servicebus queue, servicebus topic, servicebus topic subscription
eventhubs namespace, eventhubs eventhub, monitor metrics alert, monitor autoscale
monitor log-analytics workspace, network nsg, network nsg rule, network public-ip, network nic
network vnet, network vnet subnet, network vnet peering, network lb, network lb probe
network lb rule, network application-gateway, network application-gateway probe
network route-table, network route-table route, network nat gateway, network private-endpoint
network dns zone, network dns record-set a, network dns record-set cname
network private-dns zone, network private-dns record-set a, network private-dns link vnet
network traffic-manager profile
"""
_OTHERS = """
resource list, vm get-instance-view, vm list-ip-addresses, vm list-usage, vmss list-instances
vmss get-instance-view, aks get-upgrades, webapp list, webapp config show
webapp deployment slot list, functionapp list, postgres flexible-server replica list
storage account network-rule list, network dns record-set list
network private-dns record-set list, deployment operation group list
monitor activity-log list, monitor metrics list, monitor metrics list-definitions
"""
_GROUPS, _SINGLE = (re.split(r", |\n", text.strip()) for text in (_SHOW_AND_LIST, _OTHERS))
ALLOWED_COMMANDS = [f"{group} {verb}" for group in _GROUPS for verb in ("show", "list")] + _SINGLE
_PUBLISHING = (
    "also fetches publishing passwords. Use `{} list -g GROUP --query \"[?name=='NAME']\"`."
)
_ALTERNATIVES = {f"{kind} show": _PUBLISHING.format(kind) for kind in ("webapp", "functionapp")}
# No `@`, which makes az read a file, and no `/` or `..`, which would lead to another resource.
_SEGMENT = r"\w(?:[\w()-]|\.(?!\.))*"
_TEXT = r"\w[\w .,:+=/-]*"
_ID = rf"(?i:/subscriptions)/[0-9a-fA-F-]{{36}}(?:/{_SEGMENT})*"
_VALUES = (
    dict.fromkeys(
        (
            *("--name", "-n", "--resource-group", "-g", "--cluster-name", "--server-name", "-s"),
            *("--server", "--service-name", "--account-name", "--vm-name", "--nsg-name"),
            *("--vnet-name", "--lb-name", "--gateway-name", "--route-table-name", "--zone-name"),
            *("-z", "--namespace-name", "--topic-name", "--api-id", "--operation-id", "--slot"),
            *("--product-id", "--database-name", "--rule-name", "--instance-id", "--revision"),
            *("--workspace-name", "--nodepool-name", "--correlation-id"),
        ),
        _SEGMENT,
    )
    | dict.fromkeys(
        (
            *("--location", "-l", "--tag", "--status", "--offset", "--start-time", "--end-time"),
            *("--max-events", "--metric", "--metrics", "--interval", "--aggregation", "--top"),
        ),
        _TEXT,
    )
    | {"--resource-type": rf"{_SEGMENT}(/{_SEGMENT})*", "--resource": f"{_ID}|{_SEGMENT}"}
    | {"--ids": _ID, "--resource-id": _ID, "-d": _SEGMENT}
    | dict.fromkeys(("--show-details", "--include-default", "--all"), "true|false")
)
_NOT_PASSED_ON = ("--query", "--subscription", "--output", "-o", "--only-show-errors")
_ENVIRONMENT = {
    # Without a terminal, az would install and run a missing extension without asking.
    "AZURE_EXTENSION_USE_DYNAMIC_INSTALL": "no",
    "AZURE_CORE_COLLECT_TELEMETRY": "false",
    "AZURE_CORE_SURVEY_MESSAGE": "false",
    "AZURE_CORE_ERROR_RECOMMENDATION": "off",
    "AZURE_AUTO-UPGRADE_ENABLE": "false",
}


@dataclass(frozen=True)
class Azure(ToolSource):
    subscriptions: Mapping[str, Subscription]
    """With none, the caller's current subscription."""
    name = "az"

    @property
    def description(self) -> str:
        which = f" Choose with --subscription: {', '.join(self.subscriptions)}."
        return (
            "Read Azure: `show` and `list` for vm, vmss, aks, acr, postgres|mysql flexible-server, "
            "sql, redis, cosmosdb, storage account, apim, containerapp, servicebus, network ...; "
            "also vm get-instance-view, webapp list, resource list, monitor activity-log|metrics "
            "list. Example: `aks show -g GROUP -n NAME`. No keys or app settings. Output is "
            "summarised; --query gives exact fields."
        ) + (which if self.subscriptions else "")

    def check(self, arguments: str) -> CheckedCall:
        words = split_words(arguments, "az")
        path = list(takewhile(lambda word: not word.startswith("-"), words))
        command = " ".join(path)
        self._check_command(command)
        flags = _read_flags(words[len(path) :])
        kept = {flag: " ".join(flags.pop(flag)) for flag in _NOT_PASSED_ON if flag in flags}
        query = _compile_query(kept["--query"]) if "--query" in kept else None
        passed = [word for flag, values in flags.items() for word in (flag, *values)]
        variables = dict(_ENVIRONMENT)
        if subscription := self._subscription(kept.get("--subscription"), passed):
            passed += ["--subscription", subscription.id]
            if subscription.config_dir:
                variables["AZURE_CONFIG_DIR"] = str(subscription.config_dir)
        argv = ["az", *command.split(), *passed, "--output", "json", "--only-show-errors"]
        return CheckedCall(
            shlex.join(argv),
            partial(_run, argv, variables),
            partial(compact_azure, query=query),
            "narrow it with -g, or with --query",
        )

    def access_checks(self) -> Iterator[AccessCheck]:
        for name in self.subscriptions:
            yield AccessCheck(
                f"The subscription {name}",
                partial(self.fetch, "group", "list", "--subscription", name),
                f"Install az, and `az login` as a Reader of tools.subscriptions.{name}.",
            )

    def _check_command(self, command: str) -> None:
        if command in _ALTERNATIVES:
            raise RefusedError(f"`az {command}` {_ALTERNATIVES[command]}")
        if command == "account list" and self.subscriptions:
            raise RefusedError(f"Use --subscription with one of: {', '.join(self.subscriptions)}.")
        if command not in ALLOWED_COMMANDS:
            nearest = get_close_matches(command[:100], ALLOWED_COMMANDS, n=4, cutoff=0)
            raise RefusedError(
                f"`az {command}` is not allowed: only listed reads are, and none that returns a "
                f"key or a secret. Try one of these: {', '.join(nearest)}."
            )

    def _subscription(self, wanted: str | None, words: list[str]) -> Subscription | None:
        """Picks the subscription from `--subscription` and resources' ids, which az follows too."""
        named = [word.split("/")[2].lower() for word in words if re.fullmatch(_ID, word)]
        if not self.subscriptions:
            choose(wanted, [""], "--subscription")
            return None
        names = {subscription.id: name for name, subscription in self.subscriptions.items()}
        asked: list[str | None] = [*named, *filter(None, [wanted])]
        chosen = {
            choose(one and names.get(one.lower(), one), self.subscriptions, "--subscription")
            for one in asked or [None]
        }
        if len(chosen) > 1:
            raise RefusedError("Read one subscription at a time.")
        return self.subscriptions[chosen.pop()]


def build(context: ToolContext) -> Azure | None:
    """Builds the tool, on the caller's current subscription where none is configured."""
    configured, patterns = context.settings.tools.subscriptions, context.grant.subscriptions
    subscriptions = granted(configured, patterns)
    return Azure(subscriptions) if subscriptions or (not configured and "*" in patterns) else None


def _read_flags(words: list[str]) -> dict[str, list[str]]:
    """Reads flags by their exact names: az would take any unambiguous prefix, such as `--deb`."""
    flags: dict[str, list[str]] = {}
    for word in words:
        given: str | None = word
        if word.startswith("-"):
            flag, given = _split_flag(word)
            if flag not in _VALUES and flag not in _NOT_PASSED_ON:
                raise RefusedError(
                    f"{flag} is not allowed. Use -g, -n, --ids, --subscription, --query, or a "
                    "parent's name in full, such as --cluster-name."
                )
            flags[flag] = []
        if given is not None:
            if flag in _VALUES:
                checked(given, _VALUES[flag], f"{flag} a plain name, id or number")
            flags[flag].append(given)
    return flags


def _split_flag(word: str) -> tuple[str, str | None]:
    if word.startswith("--"):
        flag, equals, value = word.partition("=")
        return flag, value if equals else None
    return word[:2], word[2:].removeprefix("=") or None


async def _run(argv: list[str], variables: dict[str, str]) -> str:
    # az reads settings from the folder that it starts in, which may be anyone's repository.
    output, _ = await run_program(argv, variables, folder="/")
    return output


def _compile_query(expression: str) -> Query:
    """Compiles `--query`, to be applied after redaction: az would apply it to the secrets too."""
    try:
        compiled = jmespath.compile(expression)
        growth = _growth(compiled.parsed)
    except (JMESPathError, RecursionError) as error:
        raise RefusedError(f"Write --query in JMESPath, as in [].name. {error}") from None
    if growth > MAX_QUERY_GROWTH:
        raise RefusedError("--query copies its input too many times. Select each field once.")

    def query(document: Any) -> Any:
        try:
            return compiled.search(document)
        except (JMESPathError, TypeError, ValueError) as error:
            return f"--query failed: {error}"

    return query


def _growth(node: dict[str, Any]) -> int:
    """How many copies of its input an expression can make: `[@,@]|[@,@]` makes four."""
    if node["type"] == "literal":  # A list that is spelt out can be projected over like any other.
        return 1 if isinstance(node["value"], str) else 1 + json.dumps(node["value"]).count(",")
    children = [_growth(child) for child in node["children"] if isinstance(child, dict)]
    if node["type"] == "filter_projection":
        return children[0] * max(children[1:])
    if node["type"] == "function_expression":
        # These can multiply: one by its separator, the other by escaping quotes.
        if node["value"] == "join" and [one["type"] for one in node["children"][:1]] != ["literal"]:
            raise RefusedError("Give `join` its separator in quotes, as in join(',', [].name).")
        return prod(children) * (4 if node["value"] in ("join", "to_string") else 1)
    return prod(children) if node["type"] in _CHAINS else max(1, sum(children))
