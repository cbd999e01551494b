import os

import pytest

from app.settings.loading import SettingsError
from app.settings.operator import origin, web_address
from app.wiring.settings import read_settings, read_variables, store_credentials

STORED = {
    "github_app_id": 7,
    "github_client_secret": "stored-secret",
    "github_private_key": "-----BEGIN A KEY-----\nab+/c=\n-----END A KEY-----\n",
    "public_url": "https://stored.example",
}


@pytest.fixture(autouse=True)
def environment(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "environ", {"AUTOFIX_DATA_DIR": str(tmp_path)})
    return os.environ


@pytest.fixture
def stored(tmp_path):
    store_credentials(tmp_path / "github-app.env", STORED)
    return tmp_path / "github-app.env"


def test_stored_credentials_are_private_and_read_back(stored):
    assert stored.stat().st_mode & 0o777 == 0o600
    assert len(stored.read_text().splitlines()) == len(STORED)
    variables = read_variables()
    key = variables.github_private_key.get_secret_value().replace("\\n", "\n")
    assert (variables.github_app_id, key) == ("7", STORED["github_private_key"].strip())
    assert "stored-secret" in variables.secrets()


@pytest.mark.usefixtures("stored")
def test_an_app_in_the_environment_takes_nothing_from_the_stored_one(environment):
    environment["AUTOFIX_GITHUB_APP_ID"] = "8"
    assert (read_variables().github_app_id, read_variables().github_client_secret) == ("8", None)


@pytest.mark.usefixtures("stored")
def test_the_public_address_in_the_settings_comes_first(tmp_path):
    assert read_settings(read_variables()).public_url == "https://stored.example"
    (tmp_path / "autofix.yml").write_text("public_url: Autofix.example/")
    assert read_settings(read_variables()).public_url == "https://autofix.example"


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("AUTOFIX_GITHUB_APPID", "1", "Did you mean AUTOFIX_GITHUB_APP_ID"),
        ("AUTOFIX_REDIS_URI", "redis://", "Did you mean AUTOFIX_REDIS_URL"),
        ("AUTOFIX_ANTHROPIC_API_KEY", "key", "Did you mean ANTHROPIC_API_KEY"),
        ("AUTOFIX_PUBLIC_URL", "https://example.com/autofix", "AUTOFIX_PUBLIC_URL: write an"),
    ],
)
def test_a_wrong_variable_is_named(environment, name, value, message):
    environment[name] = value
    with pytest.raises(SettingsError, match=message):
        read_variables()


def test_a_value_that_no_shell_has_tidied_means_the_same(environment, tmp_path):
    environment["HOME"], environment["AUTOFIX_DATA_DIR"] = str(tmp_path), "~/autofix"
    environment["AUTOFIX_GITHUB_WEBHOOK_SECRET"] = "from-a-file\n"
    variables = read_variables()
    assert (variables.data_dir, variables.secrets()) == (tmp_path / "autofix", ["from-a-file"])


def test_other_variables_with_the_prefix_are_left_alone(environment):
    others = "HOST URL TOKEN PORT REDIS_PORT REDIS_SERVICE_HOST WEB_PORT_80_TCP TEST_IMAGE"
    environment.update({f"AUTOFIX_{name}": "x" for name in others.split()})
    assert read_variables().redis_url is None


@pytest.mark.parametrize("typed", ["", "ftp://a.example", "https://me@a.example", "a.example\nX=1"])
def test_what_is_no_origin(typed):
    with pytest.raises(ValueError, match="no path"):
        origin(typed)


@pytest.mark.parametrize(
    ("api", "web"),
    [
        ("https://api.github.com", "https://github.com"),
        ("https://api.acme.ghe.com/", "https://acme.ghe.com"),
        ("https://api.acme.example/api/v3", "https://api.acme.example"),
    ],
)
def test_the_web_address_follows_from_the_apis(api, web):
    assert web_address(api) == web


def test_a_misspelt_provider_is_named_but_a_model_may_hold_a_colon(tmp_path):
    file = tmp_path / "autofix.yml"
    file.write_text("model: {allowed: ['ft:gpt-4.1:acme', 'qwen3:32b', 'vertex:claude-opus-5-6']}")
    assert len(read_settings(read_variables()).model.allowed) == 3
    file.write_text("services: {api: {repository: acme/api, model: 'bedrok:us.claude'}}")
    with pytest.raises(SettingsError, match=r"Did you mean bedrock:us\.claude\?"):
        read_settings(read_variables())
