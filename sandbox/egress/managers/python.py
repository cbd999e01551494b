"""pip and uv, which are given the same indexes, whichever of them was configured."""

import configparser
import json
import netrc
import re
import tomllib
from collections.abc import Sequence
from dataclasses import replace

from sandbox.egress.managers.worker_config import WorkerConfig
from sandbox.egress.network import PackageSources
from sandbox.egress.registries import Registry, basic

_PYPI = Registry("https://pypi.org/simple")


def read_python(worker: WorkerConfig, configured: Sequence[Registry]) -> PackageSources:
    pip = _pip_options(worker)
    uv_default, uv_extra = _uv_indexes(worker)
    defaults = worker.registries(pip.get("index-url", "").split()) or uv_default or [_PYPI]
    extra = [worker.registry(each.url, each.authorization) for each in configured]
    extra += [*uv_extra, *worker.registries(pip.get("extra-index-url", "").split())]
    indexes = [_with_netrc(worker, index) for index in [*extra, *uv_default, *defaults]]
    default = defaults[0].url
    others = list(dict.fromkeys(index.url for index in indexes if index.url != default))
    plain = {index.origin.name for index in indexes if index.origin.scheme == "http"}
    pip_conf = (
        f"[global]\nindex-url = {default}\nextra-index-url = {' '.join(others)}\n"
        f"trusted-host = {' '.join(sorted(plain))}\ndisable-pip-version-check = true\n"
    )
    uv_toml = "".join(f"[[index]]\nurl = {json.dumps(url)}\n" for url in others)
    if default != _PYPI.url:
        uv_toml += f"[[index]]\nurl = {json.dumps(default)}\ndefault = true\n"
    files = {".config/pip/pip.conf": pip_conf, ".config/uv/uv.toml": uv_toml}
    return PackageSources(indexes, files, [pip["cert"]] if "cert" in pip else [])


def _pip_options(worker: WorkerConfig) -> dict[str, str]:
    options: dict[str, str] = {}
    for file in (
        *(worker.system / "etc/xdg/pip/pip.conf", worker.system / "etc/pip.conf"),
        *(worker.home / ".pip/pip.conf", worker.settings / "pip/pip.conf"),
        worker.variables.get("PIP_CONFIG_FILE"),
    ):
        parser = configparser.RawConfigParser()
        parser.read_string(worker.text(file))
        for section in filter(parser.has_section, ("global", "install")):
            options |= {key.replace("_", "-"): value for key, value in parser.items(section)}
    return options | worker.options("pip_")


def _uv_indexes(worker: WorkerConfig) -> tuple[list[Registry], list[Registry]]:
    """The default index, where one is set, and the others."""
    get = worker.variables.get
    defaults = _uv_entries(worker, get("UV_DEFAULT_INDEX") or get("UV_INDEX_URL", ""))
    extra = _uv_entries(worker, f"{get('UV_INDEX', '')} {get('UV_EXTRA_INDEX_URL', '')}")
    files = (worker.settings / "uv/uv.toml", worker.system / "etc/uv/uv.toml")
    for file in (get("UV_CONFIG_FILE"), *files):
        config = tomllib.loads(worker.text(file))
        for index in config.get("index", []):
            found = _uv_index(worker, index.get("name", ""), index["url"])
            (defaults if index.get("default") else extra).extend(found)
        defaults += worker.registries([config.get("index-url", "")])
        extra += worker.registries(config.get("extra-index-url", []))
    return defaults[:1], extra


def _uv_entries(worker: WorkerConfig, text: str) -> list[Registry]:
    """Parses words that are each an address, or `name=address`."""
    entries = re.findall(r"(?:([\w.-]+)=)?(\S+)", text)
    return [index for name, url in entries for index in _uv_index(worker, name, url)]


def _uv_index(worker: WorkerConfig, name: str, url: str) -> list[Registry]:
    prefix = "UV_INDEX_" + re.sub(r"\W", "_", name).upper()
    user, password = (worker.variables.get(f"{prefix}_{key}") for key in ("USERNAME", "PASSWORD"))
    return worker.registries([url], basic(user or "", password) if password else None)


def _with_netrc(worker: WorkerConfig, index: Registry) -> Registry:
    file = worker.variables.get("NETRC") or worker.home / ".netrc"
    if index.authorization or not worker.text(file):
        return index
    user, _, password = netrc.netrc(file).hosts.get(index.origin.host, ("", "", ""))
    return replace(index, authorization=basic(user, password)) if password else index
