"""Finds the source of the tests that failed, and whether they depend on chance."""

import asyncio
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from app.fix.proof.checks import CheckExecution
from app.fix.proof.failures import findings_of
from app.fix.proof.harness import programs
from rules.patch.change import Change
from rules.patch.paths import is_code_file, is_product_code, is_test_code
from rules.patch.patterns import words
from rules.patch.special_cases import data_files
from rules.results import own_name
from rules.syntax.source import SourceFile
from sandbox.protocol import FileError, SandboxCommand, Workspace

_MOST_TESTS = 50
_MOST_FILES = 40
_MOST_NAMES = 200
_FIXTURE_CHARS = 20_000
_CALL_DEPTH = 4
_SEARCH_SECONDS = 20
_IMPORTS_CHANCE = r"(?m)^(?:from (?:random|secrets|time) import|import (?:random|secrets) as) (.*)"
_TOP_LEVEL_VALUE = r"(?m)^(?:const |let |var |(?:module\.)?exports\.)?(\w+) = (.*\n(?:[ \t].*\n)*)"
_DEFINES = r"\b(def|function|func|fn|class|const|exports)[ .]({})\b"
# In the syntax that Python and `git grep -E` share.
_RANDOMNESS = (
    r"[rR]andom|\bRANDOM\b|\brand(int|range|\.|::)|\bshuffle|uuid[14]|\bsecrets\.|\bgiven\("
)
_CLOCKS = r"time\.(time|Now|Since|monotonic|perf_counter|process_time)|\btime\(\)|hrtime"
_DATES = r"[.:](utc)?now\(|new Date\(\)|\bdate \+"
_PROCESSES = r"getpid|\.pid\b|\bThread|thread::spawn|\bgo func"
_HASH_ORDER = r"\bhash\(|(list|iter|join|tuple)\((set\(|\{)|\bfor \w+ in set\("
_CHANCE = f"{_RANDOMNESS}|{_CLOCKS}|{_DATES}|{_PROCESSES}|{_HASH_ORDER}"


@dataclass(frozen=True)
class FailingTests:
    code: dict[str, str]
    """Of each failing test, by its own name. A file's path stands in where tests have none."""
    data: str = ""
    """That code, with the tables, constants and fixtures that it names."""
    by_chance: bool = False
    """Whether one of them reaches randomness, a clock or a thread."""
    files: Sequence[SourceFile] = ()

    def calling(self, changes: Sequence[Change]) -> list[str]:
        """The tests that name a function which the patch edits."""
        edited = {n for c in changes if is_product_code(c.path) for n in c.edited_functions}
        return [name for name, code in self.code.items() if edited & words(code)]


async def find_failing_tests(
    workspace: Workspace, before: CheckExecution, new_tests: Sequence[Change]
) -> FailingTests:
    """Looks in the unpatched `workspace`, and in the `new_tests` that the run had on top."""
    names = list(dict.fromkeys(map(own_name, before.tests.failing)))[:_MOST_TESTS]
    named = [finding.path or "" for finding in findings_of(before.triage.failures)]
    started = [str(PurePosixPath(before.check.directory, w)) for w in before.check.name.split()]
    paths = [*named, *started, *await _search(workspace, "-F", names)]
    paths = [path for path in paths if is_test_code(path) or path.endswith(".rs")]
    read = await _read(workspace, paths) | {change.path: change.after for change in new_tests}
    parsed = ((d, file) for file in read.values() for d in file.definitions.values())
    found = await asyncio.to_thread(list, parsed)
    code = {d.name: d.code for d, _ in found if d.name in names}
    files = [file for d, file in found if d.name in code]
    if not code:
        files = [file for file in read.values() if is_test_code(file.path)]
        files = files or [*(await _read(workspace, programs(before.check))).values()]
        code = {file.path: file.code for file in files}
    data = _follow(code.values(), [file for file in files if is_test_code(file.path)], 1)
    data += await _fixtures(workspace, data)
    by_chance = await _reaches_chance(workspace, before.check.name + "".join(code.values()), files)
    return FailingTests(code, data, by_chance, files)


async def _fixtures(workspace: Workspace, tests: str) -> str:
    if not (names := data_files(tests)):
        return ""
    globs = shlex.join(f":(glob)**/{name}" for name in sorted(names)[:_MOST_FILES])
    files = await _read(workspace, await _git(workspace, f"ls-files -- {globs}"))
    return "".join(file.raw[:_FIXTURE_CHARS] for file in files.values())


async def _reaches_chance(workspace: Workspace, tests: str, roots: Sequence[SourceFile]) -> bool:
    """Follows calls from the tests, through the files that define them, to those with chance."""
    files = {file.path: file for file in roots}
    called = sorted(set(re.findall(r"\b(\w+)\(", tests)))[:_MOST_NAMES]
    for patterns in ([_DEFINES.format("|".join(called))], [_CHANCE]) if roots else ():
        paths = filter(is_code_file, await _search(workspace, "-E", patterns))
        files = await _read(workspace, _used_by([*files.values()], paths)) | files
    reached = await asyncio.to_thread(_follow, [tests], [*files.values()], _CALL_DEPTH)
    return bool(re.search(_CHANCE, reached))


async def _search(workspace: Workspace, syntax: str, patterns: Sequence[str]) -> list[str]:
    if not patterns:
        return []
    return await _git(workspace, f"grep -lI --untracked {syntax} -f -", "\n".join(patterns))


async def _git(workspace: Workspace, arguments: str, stdin: str = "") -> list[str]:
    """The paths that a git command lists."""
    script = f"git -c core.quotePath=false {arguments} 2>/dev/null"
    command = SandboxCommand(script, _SEARCH_SECONDS, stdin=stdin.encode(errors="replace"))
    return (await workspace.run(command)).output.splitlines()


async def _read(workspace: Workspace, paths: Iterable[str]) -> dict[str, SourceFile]:
    files = {}
    for path in list(dict.fromkeys(paths))[:_MOST_FILES]:
        with suppress(FileError):
            text = (await workspace.read(path)).decode(errors="surrogateescape")
            files[path] = SourceFile.whole(path, text)
    return files


def _used_by(tests: Sequence[SourceFile], paths: Iterable[str]) -> Iterable[str]:
    """The files that tests name, or that need no naming: their neighbours and set-up."""
    named = words("".join(test.code for test in tests)) | {"conftest", "lib"}
    folders = {PurePosixPath(test.path).parent for test in tests}
    for path in map(PurePosixPath, paths):
        if path.parent in folders or named & {path.stem, path.parent.name}:
            yield str(path)


def _follow(tests: Iterable[str], files: Sequence[SourceFile], depth: int) -> str:
    """The tests' code, and the definitions of the names in it, `depth` levels deep."""
    bodies: defaultdict[str, str] = defaultdict(str)
    for file in files:
        for name, value in re.findall(_TOP_LEVEL_VALUE, file.code):
            bodies[name] += value
        for names in re.findall(_IMPORTS_CHANCE, file.code):
            bodies |= dict.fromkeys(words(names) - {"as", "sleep"}, " random ")
        for definition in file.definitions.values():
            bodies[definition.name] += "" if definition.is_test else definition.code
    reached = "".join(tests)
    for _ in range(depth):
        reached += "".join(bodies.pop(name, "") for name in words(reached))
    return reached
