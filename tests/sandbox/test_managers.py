import tomllib

import pytest
from pydantic import ValidationError

from app.settings.loading import SettingsError
from app.settings.operator import Settings, Variables
from app.wiring.sandbox import build_sandbox
from sandbox.egress.registries import Registry, basic, credentials_for
from sandbox.protocol import SandboxError
from tests.sandbox.support import network, write

CONFIGURED = {
    ".config/pip/pip.conf": "\ufeff[global]\r\nindex_url = https://me:canary%21@py.test/simple\r\n",
    ".config/uv/uv.toml": '[[index]]\nname = "my-uv"\nurl = "https://uv.test/simple"\n',
    ".netrc": "machine netrc.test login me password canary\ndefault login me password other\n",
    ".npmrc": "registry = https://npm.test/all/\r\n//npm.test/:_authToken=${NPM_TOKEN}\r\n"
    "; @old:registry=https://old.test\r\n",
    ".yarnrc.yml": "npmScopes:\n"
    " acme: {npmRegistryServer: 'https://yarn.test', npmAuthToken: canary}",
    ".cargo/config.toml": '[source.crates-io]\nreplace-with = "m"\n[source.m]\n'
    'registry = "sparse+https://me:canary@cargo.test/"\n[registry]\ntoken = "canary"\n',
    ".config/go/env": "GOPROXY=https://me:canary@go.test,direct\n",
    ".condarc": "channel_alias: https://conda.test/t/canary\nchannels: [conda-forge]\n",
    ".m2/settings.xml": '<settings xmlns="urn:m"><servers><password>canary</password></servers>'
    "<mirrors><mirror><url>https://maven.test/</url><mirrorOf>*</mirrorOf></mirror></mirrors>"
    "</settings>",
}
VARIABLES = {
    "NPM_TOKEN": "canary",
    "UV_INDEX_MY_UV_USERNAME": "me",
    "UV_INDEX_MY_UV_PASSWORD": "canary",
    "PIP_EXTRA_INDEX_URL": "https://netrc.test/simple file:///wheels",
}


def credentials(sources):
    return {registry.origin.host: registry.authorization for registry in sources.registries}


def test_public_registries_are_the_default(tmp_path):
    found = credentials(network(tmp_path).sources)
    assert {"files.pythonhosted.org", "registry.npmjs.org", "static.crates.io"} < found.keys()
    assert {"proxy.golang.org", "conda.anaconda.org", "repo.maven.apache.org"} < found.keys()
    assert set(found.values()) == {None}


def test_configured_registries_replace_them_and_credentials_stay_outside(tmp_path):
    sources = network(write(tmp_path, CONFIGURED), variables=VARIABLES).sources
    assert credentials(sources) == {
        "py.test": basic("me", "canary!"),
        "uv.test": basic("me", "canary"),
        "netrc.test": basic("me", "canary"),
        "npm.test": "Bearer canary",
        "yarn.test": "Bearer canary",
        **dict.fromkeys(["cargo.test", "go.test", "conda.test", "maven.test"]),
    }
    inside = "".join(sources.home_files.values())
    assert all(host in inside for host in credentials(sources))
    assert "canary" not in inside + repr(sources)
    assert tomllib.loads(sources.home_files[".cargo/config.toml"])["source"] == {
        "crates-io": {"replace-with": "m"},
        "m": {"registry": "sparse+https://cargo.test/"},
    }


def test_a_token_alone_opens_private_packages_on_the_public_registry(tmp_path):
    write(tmp_path, {".npmrc": "//registry.npmjs.org/:_authToken=canary\n"})
    assert credentials(network(tmp_path).sources)["registry.npmjs.org"] == "Bearer canary"


def test_settings_for_a_part_leave_the_rest_working(tmp_path):
    files = {
        ".m2/settings.xml": CONFIGURED[".m2/settings.xml"].replace("*", "snapshots"),
        ".yarnrc.yml": "npmRegistryServer: ${UNSET:-https://yarn.test}",
    }
    variables = {"GOPRIVATE": "git.test/*", "UV_DEFAULT_INDEX": "own=https://uv.test/simple"}
    sources = network(write(tmp_path, files), variables=variables).sources
    assert {"repo.maven.apache.org", "yarn.test", "uv.test"} < credentials(sources).keys()
    assert sources.home_files[".config/go/env"].endswith("\nGONOSUMDB=git.test/*\n")


@pytest.mark.parametrize("name", [".pip/pip.conf", ".cargo/config.toml", ".m2/settings.xml"])
def test_a_broken_file_is_named_and_not_quoted_on_going_online(tmp_path, name):
    broken = network(write(tmp_path, {name: "canary ["}))
    with pytest.raises(SandboxError) as raised:
        broken.proxy(tmp_path)
    assert str(raised.value) == f"{tmp_path / name} is not valid. Fix or remove it."


@pytest.mark.parametrize(
    ("target", "sent"),
    [
        ("/api/v4/projects/1/packages/pypi/simple/demo/", True),
        ("/api/v4/projects/1/packages/pypi/files/abc/demo-1.0.tar.gz", True),
        ("/feeds/7/download/demo-1.0-py3-none-any.whl", True),
        ("/npm/@acme%2fdemo", True),
        ("/npm/-/npm/v1/tokens", False),
        ("/api/v4/projects/1/variables", False),
        ("/api/v4/projects/1/variables?x=demo-1.0.whl", False),
        ("/api/v4/projects/1/repository/archive.tar.gz", False),
        ("/acme/other/-/archive/main/other-1.tar.gz", False),
        ("/api/v4/projects/1/packages/pypi/../../variables", False),
        ("/api/v4/projects/1/packages/pypi/%2e%2e/%2e%2e/variables", False),
    ],
)
def test_credentials_go_only_with_requests_for_packages(target, sent):
    folders = ("api/v4/projects/1/packages/pypi/simple", "npm/")
    registries = [Registry(f"https://git.test/{folder}", "Bearer x") for folder in folders]
    assert bool(credentials_for(target, registries)) is sent


def test_the_settings_add_registries_whose_tokens_a_fork_does_not_get(tmp_path, monkeypatch):
    registry = {"kind": "npm", "scope": "@a", "url": "https://npm.test", "token_variable": "TOKEN"}
    settings = Settings(sandbox={"registries": [registry], "allowed_hosts": "Example.test"})
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("TOKEN", raising=False)
    with pytest.raises(SettingsError, match="TOKEN is not set"):
        build_sandbox(settings, Variables(), local=False)
    monkeypatch.setenv("TOKEN", "canary\n")
    for allowed, expected in ((True, "Bearer canary"), (False, None)):
        sandbox = build_sandbox(settings, Variables(), local=False, registry_credentials=allowed)
        assert credentials(sandbox.network.sources)["npm.test"] == expected


@pytest.mark.parametrize(
    "host", ["https://a.test", "*", "*.com", "a.test:99999", "a.test/path", "a" * 64]
)
def test_a_host_must_look_like_one(host):
    with pytest.raises(ValidationError, match="write a host as"):
        Settings(sandbox={"allowed_hosts": [host]})
