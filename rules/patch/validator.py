"""Decides, with no model, whether a patch is blocked or needs review.

The checks that hold whatever a patch is for are here too: its size, paths, links and credentials.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from rules.evidence import Finding, Severity
from rules.patch.change import Change, changes_of
from rules.patch.diff import parse_patch
from rules.patch.line_rules import check_lines
from rules.patch.model import SYMLINK_MODE, FilePatch
from rules.patch.paths import is_lockfile, is_test_file
from rules.patch.patterns import globs
from rules.patch.project_files import check_commands, check_project_file
from rules.patch.special_cases import check_stubs
from rules.patch.weakened_tests import check_tests
from rules.secrets import Redactor

MAX_PATCH_CHARS = 5_000_000
_MAX_FILES = 200
_MAX_LINES = 5_000
_MAX_ADDED_CHARS = 500_000

# Windows and macOS take these spellings for `.git` too.
_GIT_FOLDER = r"(?i)(?:^|[/\\])(?:\.git[. ]*|git~1)(?:[/\\:]|$)"
_INVISIBLE = r"[\u200b-\u200f\u202a-\u202e\u2066-\u2069\u206a-\u206f\ufeff]"
_is_credential_file = globs("""
    .env .env.* id_{rsa,dsa,ecdsa,ed25519} {.,_}netrc .pypirc .pgpass .htpasswd .git-credentials
    .aws/credentials .docker/config.json .kube/config kubeconfig
    {credentials,secret,secrets,service{,_,-}account*}.{json,yml,yaml,toml}
    *.{pem,key,p12,pfx,jks,keystore,ppk,tfstate}
""")
_is_template = globs(".env.*{example,sample,template,dist,defaults}*")


def validate(
    patch: str, originals: Mapping[str, str] | None = None, redactor: Redactor | None = None
) -> list[Finding]:
    """Returns errors, which block the patch, and then warnings, which mark it for review.

    `originals` is the text of the files that it changes, by path; without it, only what the
    hunks show is seen. Raises PatchFormatError.
    """
    if errors := precheck(patch):
        return errors
    return check_changes(changes_of(parse_patch(patch), originals or {}), redactor or Redactor())


def precheck(patch: str) -> list[Finding]:
    """Checks size and paths, before any of the patch's files is read. Raises PatchFormatError."""
    if len(patch) > MAX_PATCH_CHARS:
        return [_too_big(f"over {MAX_PATCH_CHARS:,} characters")]
    files = parse_patch(patch)
    return [*_check_size(files)] or [*_check_paths(files)]


def check_changes(changes: Sequence[Change], redactor: Redactor) -> list[Finding]:
    findings = dict.fromkeys(_check(changes, redactor))
    return sorted(findings, key=lambda finding: finding.severity is not Severity.ERROR)


def _check(changes: Sequence[Change], redactor: Redactor) -> Iterator[Finding]:
    yield from check_tests(changes)
    yield from check_commands(changes)
    for change in changes:
        yield from _check_credentials(change, redactor)
        yield from _check_link(change)
        yield from check_lines(change)
        yield from check_project_file(change)
        yield from check_stubs(change)


def _too_big(problem: str) -> Finding:
    return Finding("patch.size", Severity.ERROR, f"The patch is too big to review: {problem}.")


def _check_size(files: Sequence[FilePatch]) -> Iterator[Finding]:
    written = [file for file in files if not is_lockfile(file.path)]
    lines = sum(len(file.added) + len(file.removed) for file in written)
    chars = sum(len(line.text) for file in written for line in file.added)
    chars += sum(len(file.binary or "") for file in written)
    for count, limit, what in (
        (len(files), _MAX_FILES, "files"),
        (lines, _MAX_LINES, "changed lines"),
        (chars, _MAX_ADDED_CHARS, "new characters"),
    ):
        if count > limit:
            yield _too_big(f"{count:,} {what}, where the limit is {limit:,}")


def _check_paths(files: Sequence[FilePatch]) -> Iterator[Finding]:
    links = {file.path for file in files if file.new_mode == SYMLINK_MODE}
    # A later part of the patch need not say that it rewrites a link, so it could lead anywhere.
    for file in files:
        if file.new_path in links and file.new_mode != SYMLINK_MODE:
            yield Finding("patch.link", Severity.ERROR, "This link is written twice.", file.path)
    for path in (path for file in files for path in file.paths):
        if re.search(_GIT_FOLDER, re.sub(_INVISIBLE, "", path)):
            yield Finding("patch.git", Severity.ERROR, "The patch writes into .git.", path)
        elif _is_outside(path) or any(path.startswith(f"{link}/") for link in links):
            yield Finding("patch.path", Severity.ERROR, "This path leaves the repository.", path)
        elif re.search(rf"[\x00-\x1f\x7f\udc80-\udcff]|{_INVISIBLE}", path):
            shown = ascii(path)[1:-1]
            yield Finding("patch.path", Severity.ERROR, "This path cannot be shown as is.", shown)


def _is_outside(path: str) -> bool:
    parts = re.split(r"[/\\]", path)
    return bool({"", ".", ".."} & set(parts) or re.fullmatch(r"[A-Za-z]:", parts[0]))


def _check_link(change: Change) -> Iterator[Finding]:
    if change.file.new_mode != SYMLINK_MODE:
        return
    target = change.after.raw.removesuffix("\n")
    resolved = posixpath.normpath(posixpath.join(posixpath.dirname(change.path), target))
    # `..` after a name cannot be judged by its spelling: the name may be a link as well.
    climbs_late = ".." in re.sub(r"^(?:\.\.?(?:/|$))*", "", target).split("/")
    outside = resolved != "." and (_is_outside(resolved) or re.search(_GIT_FOLDER, resolved))
    if not target or climbs_late or outside:
        yield change.error("patch.link", "This link may lead out of the repository's files.")
    else:
        yield change.warning("patch.link", "The patch adds or changes a symbolic link.")


def _check_credentials(change: Change, redactor: Redactor) -> Iterator[Finding]:
    name = (change.file.new_path or "").lower()
    if _is_credential_file(name) and not _is_template(name):
        is_sample = is_test_file(change.path) or change.file.old_path == change.path
        report = change.warning if is_sample else change.error
        yield report("patch.credential-file", "Files of this name hold credentials.")
    added = change.file.added
    text = "\n".join(line.text for line in added)
    pairs = zip(added, redactor.redact(text).split("\n"), strict=False)
    hidden = [line for line, redacted in pairs if redacted != line.text]
    if marked := [line for line in added if redactor.holds_mark(line.text)]:
        message = "The patch writes a redaction mark. Leave redacted lines as they are."
        yield change.error("patch.redaction-mark", message, marked[0].number)
    elif redactor.holds_secret(text):
        yield change.error("patch.secret", "The patch adds a credential.", hidden[0].number)
    elif hidden and not is_lockfile(change.path):
        random = [line for line in hidden if _holds_random_word(line.text)]
        report = change.error if random and not is_test_file(change.path) else change.warning
        yield report("patch.secret", "This looks like a credential.", (random or hidden)[0].number)


def _holds_random_word(text: str) -> bool:
    """Whether letters and digits alternate as they do in a generated key and in no name."""
    words = re.findall(r"[\w+/=!#@$%-]{16,}", text)
    return any(len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", word)) >= 3 for word in words)
