"""Cargo, conda, Go and Maven: the managers whose passwords the proxy does not add."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import yaml

from sandbox.egress.managers.worker_config import WorkerConfig, read_assignments, write_assignments
from sandbox.egress.network import PackageSources
from sandbox.egress.ports import PROXY_PORT
from sandbox.egress.registries import Registry

_CONDA_TOKEN = re.compile(r"(?<![^/])t/[^/]+/?")


def read_cargo(worker: WorkerConfig) -> PackageSources:
    home = Path(worker.variables.get("CARGO_HOME") or worker.home / ".cargo")
    config = tomllib.loads(worker.text(home / "config") or worker.text(home / "config.toml"))
    registries, lines = [], []
    for table, key in (("source", "registry"), ("registries", "index")):
        for name, entry in config.get(table, {}).items():
            address = entry.get(key, "")
            kind = "sparse+" if address.startswith("sparse+") else ""
            found = worker.without_passwords(address.removeprefix(kind))
            # A git index repeats a token from its address, where the proxy cannot take it out.
            registries += found if kind else [Registry(registry.url) for registry in found]
            lines.append(f"[{table}.{json.dumps(name)}]")
            lines += [f"{key} = {json.dumps(kind + registry.url)}" for registry in found]
            if "replace-with" in entry:
                lines.append(f"replace-with = {json.dumps(entry['replace-with'])}")
    if "replace-with" not in config.get("source", {}).get("crates-io", {}):
        registries += worker.without_passwords("https://index.crates.io/")
    authority = config.get("http", {}).get("cainfo")
    files = {".cargo/config.toml": "\n".join(lines) + "\n"}
    return PackageSources(registries, files, [authority] if authority else [])


def read_conda(worker: WorkerConfig) -> PackageSources:
    config: dict[str, Any] = {}
    for file in (
        *(worker.system / "etc/conda/.condarc", worker.home / ".condarc"),
        *(worker.home / ".mambarc", worker.variables.get("CONDARC")),
    ):
        config |= yaml.safe_load(worker.text(file)) or {}
    registries = worker.without_passwords(
        config.get("channel_alias") or "https://conda.anaconda.org"
    )
    written: dict[str, object] = {"channel_alias": registries[0].url} if registries else {}
    for key in filter(config.get, ("channels", "default_channels")):
        registries += worker.without_passwords(*config[key])
        written[key] = [name for channel in config[key] for name in _conda_channel(worker, channel)]
    if not config.keys() & {"channel_alias", "default_channels"}:
        registries += worker.without_passwords("https://repo.anaconda.com")
    authorities = [config["ssl_verify"]] if isinstance(config.get("ssl_verify"), str) else []
    return PackageSources(registries, {".condarc": yaml.safe_dump(written)}, authorities)


def read_go(worker: WorkerConfig) -> PackageSources:
    options = read_assignments(worker.text(worker.settings / "go/env")) | worker.variables
    proxies = worker.without_passwords(
        *re.split("[,|]", options.get("GOPROXY", "https://proxy.golang.org"))
    )
    written = {"GOPROXY": ",".join(proxy.url for proxy in proxies) or "off"}
    if "GOSUMDB" in options:
        # An address after the name may hold credentials, and Go asks the proxies first anyway.
        written["GOSUMDB"] = options["GOSUMDB"].partition(" ")[0]
    # GOPRIVATE itself would also send Go past the proxies, to hosts that it cannot reach.
    if unchecked := options.get("GONOSUMDB") or options.get("GOPRIVATE"):
        written["GONOSUMDB"] = unchecked
    return PackageSources(proxies, {".config/go/env": write_assignments(written)})


def read_maven(worker: WorkerConfig) -> PackageSources:
    settings = ElementTree.fromstring(worker.text(worker.home / ".m2/settings.xml") or "<none/>")
    mirrors = [
        (registry, mirror.findtext("{*}mirrorOf", ""))
        for mirror in settings.iterfind(".//{*}mirror")
        for registry in worker.without_passwords(mirror.findtext("{*}url", "").strip())
    ]
    registries = [registry for registry, _ in mirrors]
    if not any(_covers_central(mirrored) for _, mirrored in mirrors):
        registries += worker.without_passwords("https://repo.maven.apache.org/")
    written = "".join(
        f"<mirror><id>mirror-{number}</id><url>{escape(registry.url)}</url>"
        f"<mirrorOf>{escape(mirrored)}</mirrorOf></mirror>"
        for number, (registry, mirrored) in enumerate(mirrors)
    )
    # Maven takes no notice of HTTPS_PROXY.
    proxies = "".join(
        f"<proxy><id>{scheme}</id><protocol>{scheme}</protocol>"
        f"<host>127.0.0.1</host><port>{PROXY_PORT}</port></proxy>"
        for scheme in ("https", "http")
    )
    text = f"<settings><mirrors>{written}</mirrors><proxies>{proxies}</proxies></settings>\n"
    return PackageSources(registries, {".m2/settings.xml": text})


def _conda_channel(worker: WorkerConfig, channel: str) -> list[str]:
    """A channel's name or address, without credentials. A local folder is left out."""
    if "://" not in channel:
        return [_CONDA_TOKEN.sub("", channel)]
    return [registry.url for registry in worker.without_passwords(channel)]


def _covers_central(mirrored: str) -> bool:
    names = {name.strip() for name in mirrored.split(",")}
    return "!central" not in names and bool(names & {"*", "external:*", "central"})
