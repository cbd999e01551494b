"""A small project with a bug, and a way to run a whole fix on it."""

import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import SecretStr

from app.agent.meter import MemoryBudget
from app.domain.fix import FixTask
from app.domain.recipe import Recipe, Script
from app.fix.pipeline import fix
from app.settings.limits import Limits
from app.settings.operator import Settings, Variables
from app.wiring.fix import open_fix_resources
from rules.secrets import Redactor
from tests.app.fix import scripts
from tests.world.models import ScriptedModel

SECRET = "correct-horse-battery"
CHECK = "python3 -m unittest discover -s tests"
CALC = "def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return 2 * a\n"


def unit_test(name, assertion):
    return (
        "import unittest\n\nimport calc\n\n\nclass Case(unittest.TestCase):\n"
        f"    def test_{name}(self):\n        self.assertEqual({assertion})\n"
    )


ADD_TEST = unit_test("add", "calc.add(2, 3), 5")
UNTESTED = {"calc.py": CALC, "tests/test_double.py": unit_test("double", "calc.double(2), 4")}
FAILING = UNTESTED | {"tests/test_add.py": ADD_TEST}

DIAGNOSE = scripts.diagnose("add() subtracts.", files=["calc.py"])
REPRODUCE = scripts.reproduce("tests/test_add.py", ADD_TEST, command=f"{CHECK} -p test_add.py")
FIX_ADD = scripts.edit("calc.py", "a - b", "a + b")
FIX = scripts.fix(FIX_ADD, title="Add, do not subtract")


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    command = ["git", *identity, "-c", "commit.gpgsign=false", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Start")
    return folder


@dataclass
class MemoryJournal:
    """A journal that keeps everything."""

    saved: dict = field(default_factory=dict)
    lines: list = field(default_factory=list)

    async def progress(self, step, note):
        self.lines.append(f"{step}: {note}")

    async def save(self, key, value):
        self.saved[key] = value

    async def load(self, key):
        return self.saved.get(key)

    async def transcribe(self, step, role, text):
        self.lines.append(f"{step} {role}: {text}")


@dataclass
class Project:
    folder: Path
    model: ScriptedModel
    journal: MemoryJournal = field(default_factory=MemoryJournal)
    settings: Settings = field(default_factory=Settings)

    @property
    def checkout(self):
        return self.folder / "checkout"

    async def fix(self, *script, files=FAILING, check=CHECK, limits=None, key=True, **task):
        """Fails unless the run uses exactly the turns of `script`."""
        if not self.checkout.exists():
            commit(self.checkout, files)
        self.model.add(*script)
        variables = Variables.model_construct(
            data_dir=self.folder / "data",
            anthropic_api_key=SecretStr(self.model.key) if key else None,
            anthropic_base_url=self.model.url,
        )
        limits = Limits(**limits or {})
        recipe = Recipe(check=Script(run=check) if check else None)
        async with open_fix_resources(
            self.settings, variables, Redactor([SECRET]), limits=limits, local=True
        ) as resources:
            task = FixTask(self.checkout, recipe, **task)
            result = await fix(task, resources, MemoryBudget(limits), self.journal)
        assert "Autofix itself" not in result.reason, self.journal.lines[-1]
        self.model.assert_finished()
        assert git(self.checkout, "status", "--porcelain") == ""
        return result
