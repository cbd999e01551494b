import pytest

from app.settings.loading import SettingsError, load_yaml
from app.settings.operator import Settings
from app.settings.services import UnknownServiceError, require_service


def with_service(fields):
    text = f"limits: {{daily_usd: 9}}\nservices:\n  api: {{repository: Acme/Shop, {fields}}}\n"
    return load_yaml(Settings, text.encode(), "autofix.yml")


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ("folder: ../other", "inside the repository"),
        ("podman: --privileged", "a name of letters"),
        ("podman: a, docker: a", "only one of"),
        ("kubernetes: {workload: api}", "such as deployment/api"),
        ("kubernetes: {workload: pod/a, cluster: prd}", "prd, is not under tools.clusters"),
        ("log_hosts: 'https://ci.example.com'", "should be a host"),
    ],
)
def test_a_wrong_service_is_refused(fields, complaint):
    with pytest.raises(SettingsError, match=complaint):
        with_service(fields)


def test_a_service_changes_only_the_limits_that_it_names():
    settings = with_service("limits: {incident_usd: 5}")
    assert settings.limits_of("api") == settings.limits.model_copy(update={"incident_usd": 5})
    assert settings.limits_of("acme/other") == settings.limits


def test_only_a_repository_with_no_service_is_one():
    services = with_service("owner: U01234").services
    assert require_service(services, "acme/other").repository == "acme/other"
    with pytest.raises(UnknownServiceError, match="Did you mean api"):
        require_service(services, "acme/shop")
