"""npm, pnpm and yarn, which are given the same registries, whichever of them was configured."""

import base64
import re
from collections.abc import Mapping

import yaml

from sandbox.egress.managers.worker_config import WorkerConfig, read_assignments, write_assignments
from sandbox.egress.network import PackageSources
from sandbox.egress.registries import Registry, basic

_NPM = Registry("https://registry.npmjs.org/")
_QUIET = {"audit": "false", "fund": "false", "update-notifier": "false"}


def read_npm(worker: WorkerConfig, configured: Mapping[str, Registry]) -> PackageSources:
    options = _npm_options(worker)
    scopes = {"": _NPM, **_yarn_scopes(worker)}
    for key, url in options.items():
        if found := re.fullmatch(r"(?:(@[^:]+):)?registry", key):
            scopes[found[1] or ""] = Registry.at(url)
    scopes = {scope: _with_credentials(each, options) for scope, each in scopes.items()}
    scopes |= configured
    scopes = {
        scope: worker.registry(each.url, each.authorization) for scope, each in scopes.items()
    }
    npmrc = {f"{scope}:registry".lstrip(":"): each.url for scope, each in scopes.items()} | _QUIET
    npmrc |= {"nodedir": options["nodedir"]} if "nodedir" in options else {}
    if any(each.path_token for each in scopes.values()):
        # Such a lockfile works with whichever address CI has for the registry.
        npmrc["omit-lockfile-registry-resolved"] = "true"
    files = {".npmrc": write_assignments(npmrc), ".yarnrc.yml": _yarn_settings(scopes)}
    return PackageSources(
        [*scopes.values()], files, [options["cafile"]] if "cafile" in options else []
    )


def _npm_options(worker: WorkerConfig) -> dict[str, str]:
    variables = worker.options("npm_config_")
    options: dict[str, str] = {}
    for file in (
        *(worker.system / prefix / "etc/npmrc" for prefix in ("", "usr", "usr/local")),
        *(variables.get("globalconfig"), worker.settings / "pnpm/rc"),
        variables.get("userconfig") or worker.home / ".npmrc",
    ):
        options |= read_assignments(worker.expanded_text(file))
    return options | variables


def _with_credentials(registry: Registry, options: Mapping[str, str]) -> Registry:
    """Adds, as npm does, the credentials for the longest prefix of the registry's address."""
    address = "//" + registry.url.partition("//")[2].rstrip("/")
    while len(address) > 2 and not registry.authorization:
        for prefix in (f"{address}/:", f"{address}:"):
            if token := options.get(f"{prefix}_authToken"):
                return Registry(registry.url, f"Bearer {token}")
            if encoded := options.get(f"{prefix}_auth"):
                return Registry(registry.url, f"Basic {encoded}")
            if password := options.get(f"{prefix}_password"):
                user = options.get(f"{prefix}username", "")
                return Registry(registry.url, basic(user, base64.b64decode(password).decode()))
        address = address.rpartition("/")[0]
    return registry


def _yarn_scopes(worker: WorkerConfig) -> dict[str, Registry]:
    classic = re.findall(
        r'(?m)^"?(?:(@[^:]+):)?registry"?\s+"?([^"\s]+)', worker.text(worker.home / ".yarnrc")
    )
    scopes = {scope: Registry.at(url) for scope, url in classic}
    config = yaml.safe_load(worker.expanded_text(worker.home / ".yarnrc.yml")) or {}
    named = {f"@{scope}": entry for scope, entry in config.get("npmScopes", {}).items()}
    for scope, entry in {"": config, **named}.items():
        if url := entry.get("npmRegistryServer"):
            token = entry.get("npmAuthToken")
            scopes[scope] = Registry.at(url, f"Bearer {token}" if token else None)
    return scopes


def _yarn_settings(scopes: Mapping[str, Registry]) -> str:
    servers = {scope[1:]: {"npmRegistryServer": each.url} for scope, each in scopes.items()}
    plain = [each.origin.host for each in scopes.values() if each.origin.scheme == "http"]
    return yaml.safe_dump({**servers.pop(""), "npmScopes": servers, "unsafeHttpWhitelist": plain})
