from contextlib import AsyncExitStack

import pytest

from app.domain.recipe import Recipe, ServiceContainer, Toolchain
from app.fix.environment.cache import Cache
from app.fix.environment.toolchains import Toolchains
from app.settings.sandbox import EnvironmentSettings
from tests.app.fix.environment.projects import check, prepare, recipe, repository


@pytest.mark.parametrize(
    ("wanted", "image"),
    [
        ({"python": "3.12", "node": ""}, "docker.io/library/python:3.12"),
        ({"python": "", "go": ""}, "docker.io/library/golang"),
        ({}, None),
    ],
)
async def test_the_main_toolchain_chooses_the_image(tmp_path, wanted, image):
    job = Recipe(toolchains=[Toolchain(name=name, version=v) for name, v in wanted.items()])
    settings = EnvironmentSettings(conda_forge=False)
    toolchains = Toolchains(settings, Cache(tmp_path, 0), uses_images=True)
    options = await toolchains.options(job, AsyncExitStack())
    assert (options.image, options.mounts) == (image, ())


@pytest.mark.heavy
async def test_a_version_that_the_worker_lacks_comes_from_conda_forge(sandbox, tmp_path):
    job = recipe(
        check="psql -h localhost -U postgres -tAc 'show server_version'",
        services=[ServiceContainer(name="postgres", port=5432, version="14")],
    )
    async with prepare(sandbox, repository(tmp_path / "project", {"a": ""}), job) as environment:
        assert (await check(environment)).output.startswith("14.")
        assert environment.recipe.not_replayed == []
