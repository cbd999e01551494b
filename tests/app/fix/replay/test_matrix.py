import pytest

from app.fix.replay.files import ProjectFiles
from app.fix.replay.matrix import continues_on_error, list_jobs
from app.fix.replay.values import PartialContext

WORKFLOW = """
jobs:
  lint:
    steps: [{run: ruff check, continue-on-error: true}]
  test:
    continue-on-error: ${{ matrix.experimental }}
    strategy:
      matrix:
        node: [20, 22]
        include: [{node: 24, experimental: true}]
  same:
    name: build ${{ matrix.os }}
    continue-on-error: ${{ matrix.beta }}
    strategy: {matrix: {os: [linux], beta: [true, false]}}
  audit:
    continue-on-error: ${{ github.event_name == 'push' }}
  generated:
    continue-on-error: ${{ matrix.flaky }}
    strategy: {matrix: "${{ fromJSON(needs.plan.outputs.matrix) }}"}
"""


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("lint", False),
        ("test (20)", False),
        ("test (24, true)", True),
        ("audit", True),
        ("build linux", None),
        ("generated (api)", None),
        ("not in the file", None),
        ("remote / lint", None),
    ],
)
def test_whether_a_job_may_fail(tmp_path, name, expected):
    (tmp_path / "ci.yml").write_text(WORKFLOW)
    contexts = {"github": PartialContext({"event_name": "push"})}
    jobs = list_jobs(ProjectFiles(tmp_path), "ci.yml", contexts)
    assert continues_on_error(jobs, name) is expected
