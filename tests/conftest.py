import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from app.settings.operator import Settings, Variables
from app.wiring.sandbox import build_sandbox


def pytest_configure():
    # Sandboxes take their python, pytest and ruff from PATH.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    _seed_property_tests()


def _seed_property_tests():
    """The same examples on every run, however busy the machine is."""
    untimed = {"deadline": None, "suppress_health_check": [HealthCheck.too_slow]}
    settings.register_profile("seeded", derandomize=True, **untimed)
    settings.load_profile("seeded")
    # Hypothesis also draws on the constants of whichever modules earlier tests have imported.
    providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture
def sandbox(tmp_path_factory):
    variables = Variables(data_dir=tmp_path_factory.mktemp("data"))
    return build_sandbox(Settings(), variables, local=True)
