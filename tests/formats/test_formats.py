import hashlib
import inspect
import json
import re
from pathlib import Path
from unittest.mock import Mock

import pytest
from redis import Redis

import app
from app.domain.incidents import MergeQueueEntry, Scope
from app.settings.repository import RepositoryConfig
from app.store.connection import connect
from app.store.format import FORMAT, KEY, check_format
from app.store.repository import RepositoryStore
from app.store.server import own_redis
from tests.formats import kinds, snapshots
from tests.stage import Stage


def as_far_as(saved, answer):
    """The answer, less any fields that were added after the store was saved."""
    if isinstance(saved, dict) and isinstance(answer, dict):
        return {key: as_far_as(saved[key], answer[key]) for key in saved.keys() & answer.keys()}
    if isinstance(saved, list) and isinstance(answer, list) and len(saved) == len(answer):
        return list(map(as_far_as, saved, answer))
    return answer


def saved_in(version):
    return json.loads(Path(__file__).with_name(f"format-{version}.json").read_text())


def declared_by(store):
    """Its values, flags and indexes, with one of each kind whose key takes arguments."""
    for _, member in inspect.getmembers(store):
        if inspect.ismethod(member) and not inspect.iscoroutinefunction(member):
            signature = inspect.signature(member)
            if getattr(signature.return_annotation, "__module__", "") == "app.store.tables":
                yield member(*(Mock() for _ in signature.parameters))
        elif hasattr(member, "key"):
            yield member


@pytest.fixture
async def migrated(tmp_path):
    """The repository of format 1's store, with keys added that its story did not leave."""
    added = {
        "queued-behind:aaa": ["zset", {"7 bbb ccc": 1.0, "8 ddd eee": 2.0}],
        "workflows:aaa": ["string", '{"ci.yml": "fff"}'],
        "heads-read-until": ["string", "1798900356.0"],
        "rerun:5": ["string", "2"],
        "rerun:6": ["string", ""],
        "issue-begun:config": ["string", ""],
    }
    async with own_redis(tmp_path) as url:
        store = RepositoryStore(connect(url), 7000000002)
        added = {f"{store.prefix}note:{name}": value for name, value in added.items()}
        with Redis.from_url(url) as redis:
            snapshots.restore(redis, saved_in(1)["keys"] | added)
        await check_format(store.redis)
        yield store
        await store.redis.aclose(close_connection_pool=True)


every_format = pytest.mark.parametrize("version", range(1, FORMAT + 1))


def test_the_current_formats_store_has_every_kind_of_key_and_no_other():
    keys, needed = saved_in(FORMAT)["keys"], (*kinds.RECORDS, *kinds.PLAIN)
    known = (*needed, *kinds.VALUES, *kinds.FLEETING)
    assert [key for key in keys if not kinds.matching(known, key)] == []
    assert set(needed) - {kind for key in keys for kind in kinds.matching(needed, key)} == set()


def test_a_released_formats_store_is_never_rewritten():
    saved = Path(__file__).with_name("format-1.json").read_bytes()
    assert hashlib.sha256(saved).hexdigest().startswith("8387757a2b4f7948")


def test_every_table_in_the_source_is_a_kind():
    source = "".join(map(Path.read_text, Path(app.__file__).parent.rglob("*.py")))
    models = set(re.findall(r'\bTable\(\s*[\w.]+,\s*f"[^"]+",\s*(\w+)', source))
    assert "Incident" in models
    assert models <= {getattr(model, "__name__", "") for model in kinds.RECORDS.values()}


def test_everything_that_a_repositorys_store_declares_is_a_kind():
    declared = list(declared_by(RepositoryStore(None, 1)))
    assert len({each.key for each in declared}) == len(declared) > 20
    for each in declared:
        listed = [kinds.VALUES[pattern] for pattern in kinds.matching(kinds.VALUES, each.key)]
        assert listed == [getattr(each, "kind", type(each))], each.key


def test_a_key_that_never_expires_has_its_reason():
    lasting = saved_in(FORMAT)["never_expiring"]
    assert [key for key in lasting if not kinds.matching(kinds.NEVER_EXPIRING, key)] == []


@every_format
def test_every_saved_record_is_read_without_loss(version):
    for key, (kind, value) in saved_in(version)["keys"].items():
        for stored, read in kinds.records_in(key, kind, value):
            assert as_far_as(stored, read) == stored, key


@every_format
def test_the_api_says_the_same_of_a_saved_store(version, tmp_path):
    saved = saved_in(version)
    with Stage(tmp_path) as stage:
        stage.serve("--role", "web")
        snapshots.restore(stage.redis, saved["keys"])
        get = snapshots.api(stage, "reader")
        for path, answer in saved["answers"].items():
            assert as_far_as(answer, get(path)) == answer, path
        assert "saved" in snapshots.autofix(stage, "tokens", "list").stdout
        assert stage.redis.get(KEY) == str(FORMAT).encode()


async def test_format_1s_values_are_read_with_their_types(migrated):
    merged = "13d80b644d6021cfd1a64064dc29f273b824ee39"
    failed = "63602116f13cfb3d82af80a793b9f35ea9275abf"
    assert await migrated.queued_behind("aaa").all() == [
        MergeQueueEntry(pull=7, head="bbb", commit="ccc"),
        MergeQueueEntry(pull=8, head="ddd", commit="eee"),
    ]
    assert await migrated.pulls_with_head(merged).all() == [2]
    assert await migrated.fix_merged_as(merged).get() == "e1d98db647ee"
    assert await migrated.triage_config(failed).get() == RepositoryConfig()
    assert await migrated.workflow_hashes("aaa").get() == {"ci.yml": "fff"}
    assert await migrated.pulls_read_until.get() == 1798900356
    assert [await migrated.attempt_to_rerun(run).get() for run in (5, 6)] == [2, None]
    assert "adds the discount" in await migrated.finished_step("e1d98db647ee", "diagnose-1").get()


async def test_format_1s_flags_are_found_under_the_same_keys(migrated):
    approval = await migrated.approvals.get("5a062dc6121f6f86a086d50ab1f75b2eeaa9db25")
    board = await migrated.incidents.board(
        Scope(kind="environment", name="production", service="api")
    )
    for flag in (
        migrated.has_merged_fixes,
        migrated.job_failed_lately("discounts", "test"),
        migrated.pull_has_failed("tax"),
        migrated.command_handled("comment:7000000011"),
        migrated.issue_being_opened("flaky"),
        migrated.gate_commented(approval.waiting[0]),
        migrated.deployment_handled("api", board.results["deployment:production"]),
    ):
        assert await flag.is_set(), flag.key
    assert not await migrated.issue_being_opened("config").is_set()


async def test_format_1s_results_get_their_kind(migrated):
    incidents = await migrated.incidents.still_open()
    assert {each.source.name: each.source.kind for each in incidents} == {
        "test": "check",
        "Deployment to production": "deployment",
        "The log of api": "logged_error",
    }
