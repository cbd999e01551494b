"""Cargo's registries, and the mirrors that replace them."""

import json
import tomllib
from pathlib import Path

from sandbox.egress.managers.worker import Worker, anonymous
from sandbox.egress.sources import Sources


def read_cargo(worker: Worker) -> Sources:
    home = Path(worker.variables.get("CARGO_HOME") or worker.home / ".cargo")
    config = tomllib.loads(worker.text(home / "config") or worker.text(home / "config.toml"))
    registries, lines = [], []
    for table, key in (("source", "registry"), ("registries", "index")):
        for name, entry in config.get(table, {}).items():
            address = entry.get(key, "")
            kind = "sparse+" if address.startswith("sparse+") else ""
            found = anonymous(address.removeprefix(kind))
            registries += found
            lines.append(f"[{table}.{json.dumps(name)}]")
            lines += [f"{key} = {json.dumps(kind + registry.url)}" for registry in found]
            if "replace-with" in entry:
                lines.append(f"replace-with = {json.dumps(entry['replace-with'])}")
    if "replace-with" not in config.get("source", {}).get("crates-io", {}):
        registries += anonymous("https://index.crates.io/")
    authority = config.get("http", {}).get("cainfo")
    files = {".cargo/config.toml": "\n".join(lines) + "\n"}
    return Sources(registries, files, [authority] if authority else [])
