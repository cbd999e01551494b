import json
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from app.settings.operator import Settings
from app.settings.repository import RepositoryConfig
from app.settings.schema import json_schema

SCHEMAS = Path(__file__).parents[3] / "schemas"


@pytest.mark.parametrize(
    ("name", "model"), [("operator", Settings), ("repository", RepositoryConfig)]
)
def test_the_published_schema_is_current(name, model):
    published = json.loads((SCHEMAS / f"{name}.json").read_text())
    Draft202012Validator.check_schema(published)
    assert published == json_schema(model), f"Run: autofix schema {name} >schemas/{name}.json"


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ("setup: npm ci", True),
        ("setup: [npm ci, npm run build]", True),
        ("automatic: remedies", True),
        ("limits:\n  # incident_usd: 1", True),
        ("limits: {incident_usd: -1}", False),
        ("automatic: everything", False),
        ("tset: pytest", False),
    ],
)
def test_an_editor_accepts_what_the_loader_does(text, valid):
    validator = Draft202012Validator(json_schema(RepositoryConfig))
    assert validator.is_valid(yaml.safe_load(text)) is valid


def test_a_key_is_described_by_its_docstring():
    assert json_schema(Settings)["properties"]["public_url"]["description"].startswith("Where")
