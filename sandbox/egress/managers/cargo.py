"""Cargo's registries, and the mirrors that replace them."""

import json
import tomllib
from pathlib import Path

from sandbox.egress.managers.worker import Worker
from sandbox.egress.registries import Registry
from sandbox.egress.sources import Sources


def read_cargo(worker: Worker) -> Sources:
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
    return Sources(registries, files, [authority] if authority else [])
