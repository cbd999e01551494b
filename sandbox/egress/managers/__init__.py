"""Reads which registries the worker's package managers use, and writes that down for the sandbox.

What is written is built up from addresses, never copied, so no credential can come along.
"""

import configparser
import netrc
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree

import yaml

from sandbox.egress.managers.npm import read_npm
from sandbox.egress.managers.others import read_cargo, read_conda, read_go, read_maven
from sandbox.egress.managers.python import read_python
from sandbox.egress.managers.worker_config import WorkerConfig
from sandbox.egress.network import PackageSources
from sandbox.egress.registries import CA_VARIABLES, Registry
from sandbox.protocol import SandboxError

# The hosts that a public registry hands its downloads to, or that other clients know it by.
_COMPANIONS = {
    "pypi.org": ("files.pythonhosted.org",),
    "registry.npmjs.org": ("registry.yarnpkg.com", "repo.yarnpkg.com"),
    "index.crates.io": ("static.crates.io",),
    "proxy.golang.org": ("sum.golang.org",),
    "repo.maven.apache.org": ("repo1.maven.org",),
}
_PARSE_ERRORS = (
    *(ValueError, TypeError, LookupError, AttributeError, configparser.Error),
    *(yaml.YAMLError, ElementTree.ParseError, netrc.NetrcParseError),
)


def read_sources(
    environment: Mapping[str, str],
    *,
    python: Sequence[Registry] = (),
    npm: Mapping[str, Registry] | None = None,
    system: Path = Path("/"),
) -> PackageSources:
    """Reads the worker's registries, adding the operator's. `npm` is keyed by scope, or ""."""
    worker = WorkerConfig(environment, system)
    try:
        parts = [read_python(worker, python), read_npm(worker, npm or {})]
        parts += [read(worker) for read in (read_cargo, read_go, read_conda, read_maven)]
    except _PARSE_ERRORS:  # Their messages quote the file, which may hold a token.
        return PackageSources(problem=f"{worker.last_read} is not valid. Fix or remove it.")
    except SandboxError as error:
        return PackageSources(problem=str(error))
    registries = [registry for part in parts for registry in part.registries]
    hosts = sorted({registry.origin.host for registry in registries})
    companions = [other for host in hosts for other in _COMPANIONS.get(host, ())]
    authorities = [file for part in parts for file in part.authorities]
    return PackageSources(
        [*registries, *(Registry(f"https://{host}/") for host in companions)],
        {name: text for part in parts for name, text in part.home_files.items()},
        [*authorities, *(environment[name] for name in CA_VARIABLES if name in environment)],
    )
