"""The team's notes: a folder of Markdown files, of which README.md is in every prompt."""

import re
from dataclasses import dataclass
from pathlib import Path

import structlog

from app.errors import RefusedError
from app.tools.tool import CheckedCall, ToolContext, ToolSource, split_search
from rules.compact.truncation import fit
from rules.secrets import Redactor

OVERVIEW = "README.md"
DRAFTS = "drafts"
OVERVIEW_CHARS = 2000
INDEX_CHARS = 500
PAGE_CHARS = 7500
MAX_FILE_BYTES = 1024 * 1024

log = structlog.get_logger()


@dataclass(frozen=True)
class Notes(ToolSource):
    """The `notes` tool. A call can only name a note that was read here, never a path."""

    files: dict[str, str]
    name = "notes"

    @property
    def overview(self) -> str:
        return fit(self.files.get(OVERVIEW, "").strip(), f"read {OVERVIEW}", OVERVIEW_CHARS)

    @property
    def description(self) -> str:
        index = fit(", ".join(self.files), "search to find them", INDEX_CHARS)
        return f"The team's notes: `read NAME [PAGE]`, `search WORDS`. Notes: {index}"

    def check(self, arguments: str) -> CheckedCall:
        verb, rest = split_search(arguments, self.name)
        if verb == "search":
            found = self._search(re.findall(r"[\w-]+", rest.lower()))
        else:
            found = self._page(rest if verb == "read" else f"{verb} {rest}".strip())

        async def fetch() -> str:
            return found

        return CheckedCall(f"notes {verb} {rest}", fetch, hint="search for more words")

    def _page(self, wanted: str) -> str:
        name, page = wanted, 1
        if paged := re.fullmatch(r"(.+?)\s+(\d{1,4})", wanted):
            name, page = paged[1], int(paged[2])
        name = name.strip("\"'")
        name = name if name in self.files else f"{name}.md"
        if name not in self.files:
            raise RefusedError(f"There is no such note. Use one of these. {self.description}")
        end = max(page, 1) * PAGE_CHARS
        more = f"\n[cut: `read {name} {page + 1}` goes on]" if len(self.files[name]) > end else ""
        return self.files[name][end - PAGE_CHARS : end] + more

    def _search(self, words: list[str]) -> str:
        """Returns the lines that have any of the words, those with the most first."""
        lines = (
            f"{name}: {line.strip()[:300]}"
            for name, note in self.files.items()
            for line in note.splitlines()
            if line.strip()
        )
        scored = ((sum(word in line.lower() for word in words), line) for line in lines)
        hits = sorted((hit for hit in scored if hit[0]), key=lambda hit: -hit[0])
        return "\n".join(line for _, line in hits) or "No note has any of these words."


def build(context: ToolContext) -> Notes:
    folder = context.variables.data_dir / context.settings.investigator.knowledge
    return read_notes(folder, context.redactor)


def read_notes(folder: Path, redactor: Redactor) -> Notes:
    """Reads a folder's notes, but not the model's drafts, which a person must first move out."""
    notes = {}
    for path in sorted(folder.rglob("*.md")):
        parts = path.relative_to(folder).parts
        is_hidden = parts[0] == DRAFTS or any(part.startswith(".") for part in parts)
        # A mounted ConfigMap is made of links, but none of them leaves the folder.
        if not is_hidden and path.is_file() and path.resolve().is_relative_to(folder.resolve()):
            name = "/".join(parts)
            notes[OVERVIEW if name.lower() == OVERVIEW.lower() else name] = _read(path, redactor)
    return Notes(notes)


def _read(path: Path, redactor: Redactor) -> str:
    """Reads a note and redacts it whole, since a page's edge could split a secret."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            problem = f"it is larger than {MAX_FILE_BYTES >> 20} MB"
        else:
            return redactor.redact(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        problem = "it is not saved as UTF-8"
    except OSError as error:
        problem = str(error.strerror)
    log.warning("a note cannot be read", path=str(path), cause=problem)
    return f"[This note cannot be read: {problem}. Tell the asker.]"
