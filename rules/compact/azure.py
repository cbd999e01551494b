"""Compacts Azure resources of any type. The more there are, the fewer fields are kept."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from rules.compact.outline import in_trouble, minified, outline, pruned, troubled_first
from rules.compact.secrets import hide_in_json, hide_in_text, parse_json
from rules.secrets import Redactor

SHORT_CHARS = 350
MAX_SUMMARY_CHARS = 7700
MAX_LISTED = 300
"""More would hardly ever fit."""

Query = Callable[[Any], Any]

# Paths are matched as `.outer.inner`, in lower case. Noise is never shown unless asked for.
_NOISE = re.compile(
    r"\.(etag|systemdata|resourceguid|vmid|uniqueid|tenantid|principalid|keydata|identityprofile"
    r"|possibleoutbound\w+|hostnamesslstates|enabledhostnames|azureportalfqdn|customproperties"
    r"|claims|encryption|keycreationtime|ipfamilies|\w+cidrs|typehandlerversion)$"
    r"|^\.id$|\..+\.(resourcegroup|location)$|\.status(es)?\.time$"
)
_CORE = re.compile(
    r"^\.(name|type|resourcegroup|location|sku(\.name)?|statusofprimary|primaryendpoints\.blob)$"
    r"|^(\.properties)?\.\w*(state(\.code)?|status|ipaddress(es)?|ips|fqdn|domainname|hostname)$"
    r"|\.vmsize$"
)
_FACTS = re.compile(
    r"(state|status|statuses|health)(of\w+)?(\.(code|message|value|\w*status))?$|error|reason|fail"
    r"|\.(sku|tags|highavailability|\w*endpoints|\w*rules|value|timeseries)(\.|$)"
    r"|(?<!container)size(gb|bytes)?$|version$|(?<!mac)address(es|prefix|prefixes|space)?$|ips?$"
    r"|fqdns?$|hostnames?$|(?<!portal)(?<!regional)(?<!scm)(?<!managementapi)url$|endpoint$|port$"
    r"|(?<!instance)count$|cidr$|\.(name|image|offer|kind|path|zones|tier|capacity)$|message$"
    r"|publicnetworkaccess|defaultaction|loginserver|expir|networkplugin$|allocationmethod$"
    r"|^\.(enabled|replicationrole|\w*timestamp|caller|operationname\.value|serverfarmid|resourceid)$"
)
_SECONDARY = re.compile(
    r"\.(minorversion|\w*agentversion|nodeimageversion|currentorchestratorversion|platformversion"
    r"|publicipaddressversion|imagereference\.version|osdisk\.name|extensionhandlers\..*"
    r"|managedoutboundips\..*|hostnameconfigurations\.hostname|dnsserviceip|(enable|auto)\w+)$"
)
_RESOURCE_ID = re.compile(r"(?i)/subscriptions/[^/]+/resourcegroups/[^/]+/providers/[^/]+/")
_RULE_FIELDS = (
    *("priority", "name", "access", "direction", "protocol"),
    *("sourceAddressPrefix", "sourceAddressPrefixes", "destinationAddressPrefix"),
    *("destinationAddressPrefixes", "destinationPortRange", "destinationPortRanges"),
)


def compact_azure(output: str, redactor: Redactor, query: Query | None = None) -> str:
    document = parse_json(output)
    if document is None:
        return redactor.redact(hide_in_text(output))
    if query:
        return minified(query(hide_in_json(document, redactor)))
    heading = ""
    if isinstance(document, list) and len(document) > MAX_LISTED:
        heading = f"[cut: {MAX_LISTED} of {len(document)} items; narrow it with -g or --query]\n"
        with suppress(RecursionError):  # Only hiding cuts off what is nested too deeply.
            document = troubled_first(document)
        document = document[:MAX_LISTED]
    hidden = hide_in_json(document, redactor)
    return heading + min(_summary(pruned(hidden)), minified(hidden), key=len)


def _summary(document: Any) -> str:
    resources = troubled_first(document) if isinstance(document, list) else [document]
    if not resources:
        return "[]"
    if not all(isinstance(resource, dict) for resource in resources):
        return minified(document)
    mixed = len({str(resource.get("type")) for resource in resources}) > 1
    resources = [_name_first(resource, with_type=mixed) for resource in resources]
    everything = _as_table([_choose(resource, "", None) for resource in resources])
    if len(everything) <= SHORT_CHARS * min(len(resources), 2):
        return everything
    for wanted in (_is_fact, _is_core):
        chosen = [_choose(resource, "", wanted) for resource in resources]
        # For an unusual type, too few fields would be left.
        if all(set(fields or ()) <= {"name", "resourceGroup", "location"} for fields in chosen):
            text = everything
            break
        if len(text := _as_table(chosen)) <= MAX_SUMMARY_CHARS or len(resources) == 1:
            break
    return f"{text}\n[more fields: --query]"


def _name_first(resource: dict[str, Any], *, with_type: bool) -> dict[str, Any]:
    """Puts the name and any trouble first. Where there is no name, the `id` serves as one."""
    if "name" not in resource and "id" in resource:
        resource = {"name": resource["id"], **resource}
    order = sorted(resource, key=lambda key: (key != "name", not in_trouble(resource[key], key)))
    return {key: resource[key] for key in order if with_type or key != "type"}


@lru_cache(maxsize=4096)
def _is_noise(path: str) -> bool:
    return bool(_NOISE.search(path))


@lru_cache(maxsize=4096)
def _is_core(path: str) -> bool:
    return bool(_CORE.search(path))


@lru_cache(maxsize=4096)
def _is_fact(path: str) -> bool:
    return bool((_FACTS.search(path) or _CORE.search(path)) and not _SECONDARY.search(path))


def _choose(value: Any, path: str, wanted: Callable[[str], bool] | None) -> Any:
    """Keeps the wanted fields, and all of any part that reports trouble."""
    if _is_noise(path) and not in_trouble(value):
        return None
    if isinstance(value, list):
        return pruned([_choose(item, path, wanted) for item in value])
    if isinstance(value, dict):
        if brief := _well_known(value):
            return brief if wanted is not _is_core or in_trouble(value) else None
        if path and any(isinstance(v, str) and in_trouble(v, key) for key, v in value.items()):
            wanted = None
        fields = {key: _choose(v, f"{path}.{key.lower()}", wanted) for key, v in value.items()}
        return pruned(fields)
    if wanted and not wanted(path) and not in_trouble(value, path):
        return None
    return _RESOURCE_ID.sub("", value) if isinstance(value, str) else value


def _well_known(value: dict[str, Any]) -> str | None:
    """A status of an instance view, a security rule or a metric's point, in one phrase."""
    numbers = [str(number) for number in value.values() if isinstance(number, int | float)]
    if "timeStamp" in value and len(numbers) == len(value) - 1:
        return " ".join([outline(value["timeStamp"]), *numbers])
    if "displayStatus" in value and "code" in value:
        if in_trouble(value):
            return f"{value['code']} ({value.get('message', value['displayStatus'])})"
        return str(value["code"])
    if {"priority", "access", "direction"} <= set(value) and not in_trouble(value):
        return " ".join(outline(value[key]) for key in _RULE_FIELDS if key in value)
    return None


def _as_table(resources: list[Any]) -> str:
    """Writes several resources as a table, with what all its rows share said once."""
    if len(resources) == 1 or not all(isinstance(resource, dict) for resource in resources):
        return "\n".join(map(outline, resources))
    rows = [_flattened(resource) for resource in resources]
    shared = {key: cell for key, cell in rows[0].items() if all(r.get(key) == cell for r in rows)}
    titles = list(dict.fromkeys(key for row in rows for key in row if key not in shared))
    lines = [f"{len(rows)} items, any in trouble first. All have: {outline(shared) or '-'}"]
    lines += ["|".join(titles), *("|".join(row.get(key, "") for key in titles) for row in rows)]
    return "\n".join(lines)


def _flattened(fields: dict[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in fields.items():
        if isinstance(value, dict) and key != "tags":
            flat |= _flattened(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = outline(value)
    return flat
