import hashlib
import json
import re
from pathlib import Path

import pytest

import app
from app.store.format import FORMAT, KEY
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


every_format = pytest.mark.parametrize("version", range(1, FORMAT + 1))


def test_the_current_formats_store_has_every_kind_of_key_and_no_other():
    keys, needed = saved_in(FORMAT)["keys"], (*kinds.RECORDS, *kinds.PLAIN)
    assert [key for key in keys if not kinds.matching((*needed, *kinds.FLEETING), key)] == []
    assert set(needed) - {kind for key in keys for kind in kinds.matching(needed, key)} == set()


def test_a_released_formats_store_is_never_rewritten():
    saved = Path(__file__).with_name("format-1.json").read_bytes()
    assert hashlib.sha256(saved).hexdigest().startswith("8387757a2b4f7948")


def test_every_table_in_the_source_is_a_kind():
    source = "".join(map(Path.read_text, Path(app.__file__).parent.rglob("*.py")))
    models = set(re.findall(r'\bTable\(\s*[\w.]+,\s*f"[^"]+",\s*(\w+)', source))
    assert "Incident" in models
    assert models <= {getattr(model, "__name__", "") for model in kinds.RECORDS.values()}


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
