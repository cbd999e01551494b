"""The channels of conda and mamba."""

import re
from typing import Any

import yaml

from sandbox.egress.managers.worker import Worker
from sandbox.egress.sources import Sources

_TOKEN = re.compile(r"(?<![^/])t/[^/]+/?")


def read_conda(worker: Worker) -> Sources:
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
        written[key] = [name for channel in config[key] for name in _as_written(worker, channel)]
    if not config.keys() & {"channel_alias", "default_channels"}:
        registries += worker.without_passwords("https://repo.anaconda.com")
    authorities = [config["ssl_verify"]] if isinstance(config.get("ssl_verify"), str) else []
    return Sources(registries, {".condarc": yaml.safe_dump(written)}, authorities)


def _as_written(worker: Worker, channel: str) -> list[str]:
    """A channel is a name or an address. A folder of the worker's is left out."""
    if "://" not in channel:
        return [_TOKEN.sub("", channel)]
    return [registry.url for registry in worker.without_passwords(channel)]
