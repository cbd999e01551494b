import os
import sys
from dataclasses import replace
from unittest.mock import AsyncMock, Mock

import pytest

from app.domain.fix import RunEnded
from app.domain.recipe import CiJob, Script, ServiceContainer, Toolchain, deferred, output_variable
from app.fix.environment import sweep_environments
from app.fix.environment.steps import without_root
from app.fix.replay import derive_recipe
from app.settings.repository import RepositoryConfig
from app.settings.sandbox import EnvironmentSettings
from sandbox.protocol import PatchError, Result
from tests.app.fix.environment.projects import (
    Progress,
    check,
    edit,
    prepare,
    recipe,
    repository,
    write,
)

FILES = {"source": "old\n", "other": "other\n", "requirements.txt": "one\n", ".gitignore": "dist\n"}
SOURCE_PATCH = edit("source", "old\n", "new\n")
INSTALL = "pip2 install -r requirements.txt"


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """Its `pip2` copies the requirements home, and its `uvx` fetches only when it is online."""
    tools = {
        "pip2": """#!/bin/sh
            [ -z "$PIP_NO_INDEX" ] || exec cmp "$3" ~/installed
            ! grep nonesuch "$3" || { echo No matching distribution; exit 1; }
            cp "$3" ~/installed; [ -z "$4" ] || cp source ~/package
            """,
        "uvx": """#!/bin/sh
            [ -n "$UV_OFFLINE" ] || touch ~/fetched
            ls ~/fetched && cat source && echo touched > source && echo litter > litter
            """,
    }
    monkeypatch.setenv("PATH", str(write(tmp_path / "tools", tools)), prepend=os.pathsep)
    return repository(tmp_path / "project", FILES)


async def test_what_set_up_exports_reaches_later_steps(sandbox, checkout):
    exporting = """
        printf '%s\\n' PLAIN=a=b 'LINES<<END' "it's" '$HOME' END OVER=step >> $GITHUB_ENV
        echo /some/bin >> $GITHUB_PATH
        echo version=7 >> $GITHUB_OUTPUT
    """
    version = deferred(output_variable("find", "version"))
    job = recipe(
        Script(run=exporting, id="find"),
        check=f"""echo "$PLAIN|$LINES|$OVER|$JOB|${{PATH%%:*}}|"'{version}'""",
        environment={"OVER": "job", "JOB": "$(false) " + deferred("GITHUB_WORKSPACE")},
    )
    async with prepare(sandbox, checkout, job) as environment:
        result = await check(environment)
    assert result.output == f"a=b|it's\n$HOME|step|$(false) {checkout}|/some/bin|7\n"


async def test_a_script_has_its_shell_and_its_input(sandbox, checkout):
    script = Script(run="print(input().upper())", shell="python3 {0}")
    async with prepare(sandbox, checkout, recipe()) as environment, environment.copy() as copy:
        command = replace(environment.steps.command(copy, script), stdin=b"hi\n")
        assert (await copy.run(command)).output == "HI\n"


async def test_a_job_that_installs_nothing_has_the_workers_packages(sandbox, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin", prepend=os.pathsep)
    workflow = "jobs: {test: {runs-on: self-hosted, steps: [run: python -m pytest]}}"
    checkout = repository(tmp_path / "project", {"ci.yml": workflow, "test_a.py": "def test(): 0"})
    job = CiJob(workflow_path="ci.yml", name="test", event="push")
    async with prepare(sandbox, checkout, derive_recipe(checkout, job, RepositoryConfig())) as made:
        assert "1 passed" in (await check(made)).output


@pytest.mark.parametrize(
    ("step", "ending"), [("false", "It printed nothing."), ("echo $PWD/a; false", "with:\na")]
)
async def test_a_failed_set_up_is_quoted_for_people(sandbox, checkout, step, ending):
    with pytest.raises(RunEnded) as ended:
        async with prepare(sandbox, checkout, recipe(step)):
            pass
    assert ended.value.reason.endswith(ending)


def test_only_the_root_itself_is_left_out():
    text = "/app/a.py:1 (file:///app/b.js) \x1b[1m/app/c in /app. src/app/d /app.js /apple"
    assert without_root(text, "/app") == "a.py:1 (b.js) \x1b[1mc in .. src/app/d /app.js /apple"


async def test_set_up_goes_on_without_root(sandbox, checkout):
    job = recipe("sudo apt-get install -y gettext && sudo -E X=1 touch made", check="ls made")
    async with prepare(sandbox, checkout, job) as environment:
        assert (await check(environment)).exit == 0


@pytest.mark.parametrize("setup", [INSTALL, "cp source built && echo more >> other"])
async def test_a_diff_is_the_patch_and_later_changes_alone(sandbox, checkout, setup):
    async with prepare(sandbox, checkout, recipe(setup)) as environment:
        async with environment.copy(SOURCE_PATCH) as copy:
            await environment.run(copy, Script(run="echo later > new; touch ~/mark"))
            diff = await copy.diff()
        async with environment.copy(SOURCE_PATCH) as copy:
            leftovers = await environment.run(copy, Script(run="ls new || ls ~/mark"))
    changes = [line for line in diff.splitlines() if line[0] in "+-" and line[1] not in "+-"]
    assert changes == ["+later", "-old", "+new"]
    assert leftovers.exit != 0


@pytest.mark.parametrize(
    ("setup", "made"), [("cp source dist", "dist"), (f"{INSTALL} .", "~/package")]
)
async def test_the_check_sees_patched_sources_that_set_up_copies(sandbox, checkout, setup, made):
    async with prepare(sandbox, checkout, recipe(setup, check=f"cat {made}")) as environment:
        assert (await check(environment, SOURCE_PATCH)).output == "new\n"
        assert (await check(environment)).output == "old\n"


async def test_only_a_change_of_dependencies_rebuilds(sandbox, checkout):
    journal, job = Progress(), recipe(INSTALL, check="cat ~/installed")
    async with prepare(sandbox, checkout, job, scope="a", journal=journal) as environment:
        await check(environment, SOURCE_PATCH)
        assert len(journal) == 1
        assert (
            await check(environment, edit("requirements.txt", "one\n", "two\n"))
        ).output == "two\n"
        with pytest.raises(PatchError, match=r"(?s)With this patch, set-up fails.*No matching"):
            await check(environment, edit("requirements.txt", "one\n", "nonesuch\n"))
    async with prepare(sandbox, checkout, job, scope="a") as environment:
        assert (await check(environment)).output == "one\n"


async def test_failed_set_up_names_the_step_and_its_output(sandbox, checkout):
    job = recipe(Script(run="exit 9", optional=True), "echo no compiler; exit 3")
    with pytest.raises(RunEnded, match=r"(?s)exit 3` exited 3.*\nno compiler") as ending:
        async with prepare(sandbox, checkout, job):
            pass
    assert ending.value.outcome == "not_reproducible"


async def test_a_host_that_an_online_command_was_refused_is_named(sandbox, checkout):
    refused = Result(1, "", 0, refused_hosts=("locks.invalid",))
    copy = Mock(root="/project", home="/home", run=AsyncMock(return_value=refused))
    async with prepare(sandbox, checkout, recipe()) as environment:
        await environment.run(copy, Script(run="uv lock"), online=True)
        assert environment.recipe.not_replayed[0].startswith("locks.invalid was refused")


async def test_set_up_that_hangs_times_out(sandbox, checkout):
    with pytest.raises(RunEnded, match="reached the time limit") as ending:
        async with prepare(sandbox, checkout, recipe("sleep 60"), seconds=0.3):
            pass
    assert ending.value.outcome == "timed_out"


async def test_an_install_that_is_the_incident_fails_before_and_passes_offline_after(
    sandbox, checkout
):
    write(checkout, {"requirements.txt": "nonesuch\n"})
    async with prepare(sandbox, checkout, recipe(check=INSTALL)) as environment:
        before = await check(environment)
        beside_the_point = await check(environment, SOURCE_PATCH)
        after = await check(environment, edit("requirements.txt", "nonesuch\n", "one\n"))
    assert "No matching distribution" in before.output
    assert (before.exit, beside_the_point.exit, after.exit) == (1, 1, 0)


async def test_warming_keeps_downloads_and_undoes_changes(sandbox, checkout):
    async with prepare(sandbox, checkout, recipe(check="ls; uvx tool")) as environment:
        result = await check(environment)
    assert (result.exit, result.output.split()[-1]) == (0, "old")
    assert "litter" not in result.output


async def steps_and_output(sandbox, checkout, job, **how):
    journal = Progress()
    async with prepare(sandbox, checkout, job, journal=journal, **how) as environment:
        return len(journal), (await check(environment)).output


async def test_a_warm_cache_runs_only_what_changed(sandbox, checkout):
    job = recipe(INSTALL, "cp source dist; echo edit >> other", check="cat ~/installed dist other")

    async def run():
        return await steps_and_output(sandbox, checkout, job, scope="a")

    assert await run() == (2, "one\nold\nother\nedit\n")
    assert await run() == (0, "one\nold\nother\nedit\n")
    write(checkout, {"source": "new\n"})
    assert await run() == (1, "one\nnew\nother\nedit\n")
    write(checkout, {"requirements.txt": "two\n"})
    assert await run() == (2, "two\nnew\nother\nedit\n")


async def test_uncommitted_changes_do_not_come_back_from_the_cache(sandbox, checkout):
    job = recipe(INSTALL, check="cat source")
    write(checkout, {"source": "uncommitted\n"})
    assert await steps_and_output(sandbox, checkout, job, scope="a") == (1, "uncommitted\n")
    write(checkout, {"source": "old\n"})
    assert await steps_and_output(sandbox, checkout, job, scope="a") == (0, "old\n")


async def test_a_cached_install_of_the_project_follows_the_commit(sandbox, checkout):
    job = recipe(f"{INSTALL} .", check="cat ~/package")
    assert await steps_and_output(sandbox, checkout, job, scope="a") == (1, "old\n")
    assert await steps_and_output(sandbox, checkout, job, scope="a") == (0, "old\n")
    checkout = repository(checkout.with_name("next"), FILES | {"source": "new\n"})
    assert await steps_and_output(sandbox, checkout, job, scope="a") == (1, "new\n")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"scope": "a"}, {"scope": "b"}),
        ({}, {}),
        ({"scope": "a", "from_fork": True}, {"scope": "a"}),
        ({"scope": "a"}, {"scope": "a", "from_fork": True}),
        ({"scope": "a"}, {"scope": "a", "cache_hours": 1e-9}),
        ({"scope": "a", "cache_gb": 1e-9}, {"scope": "a"}),
    ],
)
async def test_what_is_not_shared(sandbox, checkout, first, second):
    await steps_and_output(sandbox, checkout, recipe(INSTALL), **first)
    assert await steps_and_output(sandbox, checkout, recipe(INSTALL), **second) == (1, "")


async def test_a_sweep_deletes_what_is_too_old_or_belongs_to_nobody(sandbox, checkout):
    async def is_gone(scope):
        return scope == "gone"

    async def left_by_sweep(**settings):
        await sweep_environments(EnvironmentSettings(**settings), folder, is_gone)
        return len(list(folder.iterdir()))

    folder, job = checkout.parent / "cache", recipe(INSTALL)
    for scope in ("gone", "kept"):
        await steps_and_output(sandbox, checkout, job, scope=scope)
    async with prepare(sandbox, checkout, job, scope="gone"):
        assert await left_by_sweep() == 2
    assert await left_by_sweep() == 1
    assert await steps_and_output(sandbox, checkout, job, scope="kept") == (0, "")
    assert await left_by_sweep(cache_hours=1e-9) == 0


@pytest.mark.parametrize(
    ("wanted", "used", "notes"),
    [
        ("77.1", "77.1.5", []),
        (">=77.10", "78.0.0", []),
        ("77.4", "77.3.0", ["The job used golangci-lint 77.4, and the replay 77.3.0."]),
    ],
)
async def test_toolchains_come_from_the_operators_folder(sandbox, checkout, wanted, used, notes):
    installed = {
        f"golangci-lint/{version}/bin/golangci-lint": f"#!/bin/sh\necho {version}"
        for version in ("77.1.5", "77.3.0", "78.0.0")
    }
    folder = write(checkout.parent / "toolchains", installed)
    job = recipe(
        check="golangci-lint", toolchains=[Toolchain(name="golangci-lint", version=wanted)]
    )
    async with prepare(sandbox, checkout, job, toolchains=folder, conda_forge=False) as environment:
        assert (await check(environment)).output == f"{used}\n"
        assert environment.recipe.not_replayed == notes


async def test_a_jobs_python_has_a_pip_of_its_own(sandbox, checkout):
    job = recipe(check="pip --version; pip3 list", toolchains=[Toolchain(name="python")])
    async with prepare(sandbox, checkout, job) as environment:
        result = await check(environment)
    assert (result.exit, "/.job/python/" in result.output) == (0, True)
    assert "pytest" not in result.output


@pytest.mark.heavy
async def test_what_was_compiled_for_one_commit_never_answers_for_another(sandbox, tmp_path):
    def source(word):
        return f'#[test]\nfn says() {{ panic!("{word}") }}\n'

    manifest = '[package]\nname = "a"\nversion = "1.0.0"\n'
    checkout = repository(tmp_path / "project", {"Cargo.toml": manifest, "src/lib.rs": ""})
    job = recipe(check="cargo test", toolchains=[Toolchain(name="rust")])
    for word in ("first", "second"):
        write(checkout, {"src/lib.rs": source(word)})
        os.utime(checkout / "src/lib.rs", (0, 0))
        async with prepare(sandbox, checkout, job, scope="a") as environment:
            assert word in (await check(environment)).output
            patch = edit("src/lib.rs", source(word), source("patched"))
            assert "patched" in (await check(environment, patch)).output


async def test_redis_is_fresh_on_loopback(sandbox, checkout):
    job = recipe(
        check="redis-cli -p 6390 incr runs", services=[ServiceContainer(name="redis", port=6390)]
    )
    async with prepare(sandbox, checkout, job) as environment:
        assert [(await check(environment)).output for _ in range(2)] == ["1\n", "1\n"]


@pytest.mark.heavy
async def test_postgres_starts_from_what_set_up_left(sandbox, checkout):
    psql = "psql postgres://app:secret@localhost:5544/shop -qtAc"
    variables = {"POSTGRES_USER": "app", "POSTGRES_DB": "shop", "POSTGRES_PASSWORD": "secret"}
    job = recipe(
        f"{psql} 'create table runs (n int)'",
        check=f"{psql} 'insert into runs values (1); select count(*) from runs'; uvx >/dev/null",
        services=[ServiceContainer(name="postgres", port=5544, environment=variables)],
    )
    for _ in ("cold", "warm"):
        async with prepare(sandbox, checkout, job, scope="a") as environment:
            assert [(await check(environment)).output for _ in range(2)] == ["1\n", "1\n"]


@pytest.mark.heavy
async def test_pip_installs_the_patched_project_offline(sandbox, tmp_path):
    project = '[project]\nname = "calc"\nversion = "1"\ndependencies = ["six"]\n'
    files = {"pyproject.toml": project, "src/calc.py": "print('old')\n"}
    job = recipe(check="pip install -q . && python -m calc", toolchains=[Toolchain(name="python")])
    async with prepare(sandbox, repository(tmp_path / "project", files), job) as environment:
        result = await check(environment, edit("src/calc.py", "print('old')\n", "print('new')\n"))
    assert (result.exit, result.output.split()[-1]) == (0, "new")


@pytest.mark.heavy
async def test_a_local_pip_install_adds_to_the_callers_python(sandbox, tmp_path):
    files = {"test_a.py": "import cowsay\n\n\ndef test_a():\n    assert cowsay\n"}
    job = recipe("pip install cowsay", check="pytest -q")
    async with prepare(sandbox, repository(tmp_path / "project", files), job) as environment:
        assert "1 passed" in (await check(environment)).output


async def test_a_jobs_java_options_do_not_displace_the_proxys(sandbox, checkout):
    setup = 'echo "$JAVA_TOOL_OPTIONS" >~/online'
    job = recipe(setup, check='cat ~/online; echo "$JAVA_TOOL_OPTIONS"')
    job = job.model_copy(update={"environment": {"JAVA_TOOL_OPTIONS": "-Xmx1g"}})
    async with prepare(sandbox, checkout, job) as environment:
        online, offline = (await check(environment)).output.splitlines()
    assert online.startswith("-Xmx1g -Djavax.net.ssl.trustStore=")
    assert offline == "-Xmx1g"
