"""The manual's settings load, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
import yaml

from app.settings.loading import load_yaml
from app.settings.operator import Settings
from app.settings.repository import RepositoryConfig

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
NOT_SETTINGS = ("receivers:", "rules:\n  - id:")  # A collector's file, and the catalog's.

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_settings_examples_load(page):
    for example in re.findall(r"(?ms)^```yaml\n(.*?)```", page.read_text()):
        if not example.startswith(NOT_SETTINGS):
            keys = set(yaml.safe_load(example) or ())
            model = Settings if keys <= set(Settings.model_fields) else RepositoryConfig
            load_yaml(model, example.encode(), page.name)


@pytest.mark.parametrize("page", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_the_files_that_contributors_are_sent_to_exist(page):
    named = re.findall(r"`((?:\w+/)+(?:[a-z_]+\.(?:py|yml|md))?)`", prose(ROOT / page))
    missing = {name for name in named if not any((ROOT / at / name).exists() for at in ("", "app"))}
    assert named
    assert missing - {"app/tools/pager.py"} == set()


@every_page
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
