"""What a prompt shows up front, so that the model need not spend calls on finding it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from posixpath import join, normpath

from app.fix.context import FixContext, Replay
from app.fix.files import list_files, numbered_lines, read_text
from rules.evidence import Evidence, excerpt_text
from sandbox.protocol import FileError, Workspace

MOST_SOURCES = 3
MOST_PLACES = 12
MOST_SOURCE_CHARS = 6_000
LINES_AROUND = 30
MOST_REJECTED_PATCHES = 3

_FRAME = r"(?<![\w./-])(?!node_modules/|\.?venv/)(\w[\w./-]{0,200}\.\w{1,4}):(\d{1,9})"


async def brief(run: FixContext, scene: Replay, workspace: Workspace) -> dict[str, object]:
    """The variables of the prompts' templates."""
    return {
        "evidence": scene.evidence,
        "excerpt": excerpt_text(scene.evidence.excerpt),
        "complaints": list(_complaints(scene.evidence)),
        "check": scene.environment.recipe.check,
        "baseline": scene.baseline,
        "replayed": scene.replayed,
        "builds": scene.environment.builds,
        "hint": run.task.hint,
        "revising": run.task.revises,
        "rejected_patches": run.task.rejected_patches[-MOST_REJECTED_PATCHES:],
        "diagnosis": run.learned.diagnosis,
        "reproduction": run.learned.reproduction,
        "listing": await list_files(workspace),
        "sources": await _sources(run, scene, workspace),
    }


def _complaints(evidence: Evidence) -> Iterator[str]:
    for failure in evidence.failures:
        if not failure.findings:
            yield failure.summary
        for finding in failure.findings:
            place = ":".join(str(part) for part in (finding.path, finding.line) if part)
            yield f"{place}: {finding.message}" if place else finding.message


async def _sources(run: FixContext, scene: Replay, workspace: Workspace) -> list[str]:
    """A short file whole, and of a long one the lines around the place."""
    places: dict[str, int] = {}
    for path, line in _places(run, scene):
        places[path] = places.get(path) or line
    sources: list[str] = []
    for path, line in list(places.items())[:MOST_PLACES]:
        if len(sources) == MOST_SOURCES:
            break
        with suppress(FileError):  # A log or a model may name a file that is not there.
            text = run.redactor.redact(await read_text(workspace, path))
            around = (max(1, line - LINES_AROUND), line + LINES_AROUND)
            span = around if len(text) > MOST_SOURCE_CHARS else (1, None)
            if "\0" not in text:
                sources.append(f"{path}\n{numbered_lines(text, MOST_SOURCE_CHARS, *span)}")
    return sources


def _places(run: FixContext, scene: Replay) -> Iterator[tuple[str, int]]:
    """The diagnosis's files, then those that the log complains of. An unknown line is 0."""
    diagnosis, check = run.learned.diagnosis, scene.environment.recipe.check
    if diagnosis:
        for path in diagnosis.files:
            cited = re.search(rf"{re.escape(path)}:(\d{{1,9}})", diagnosis.cause)
            yield path, int(cited[1]) if cited else 0
    findings = (finding for failure in scene.evidence.failures for finding in failure.findings)
    named = [(finding.path, finding.line or 0) for finding in findings if finding.path]
    frames = re.findall(_FRAME, excerpt_text(scene.evidence.excerpt))
    for path, line in [*named, *reversed(frames)]:
        # A tool names files from its own folder, or by a path that was made relative.
        for folder in (check.directory if check else ".", "."):
            yield normpath(join(folder, path)), int(line)
