"""A failure's identity: what is left of its text when all that varies between runs is masked."""

import hashlib
import re
from functools import lru_cache

MAX_SHAPE_CHARS = 500

_QUANTITY = r"\b\d+(?:\.\d+)? ?(?:[kKMGT]i?B|bytes|%)"
_NUMBER = r"\d+(?:\.\d+)+|(?<![A-Za-z\d])\d{4,}"

# In order: an earlier mask keeps a later one from cutting its text into pieces.
_MASKS = (
    (r"\\+", "/"),
    (r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b", "<id>"),
    (
        r"\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?",
        "<t>",
    ),
    (r"(?<![\w:])\d\d?:\d\d:\d\d(?:[.,]\d+)?\b", "<t>"),
    (r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:\d\d? [A-Z][a-z]{2}|[A-Z][a-z]{2} +\d\d?)\b", "<t>"),
    (r"-[0-9a-f]{8,10}-[0-9a-z]{5}\b", "-<pod>"),
    (r"(://[^\s?'\"]+)\?[^\s'\"]+", r"\1"),
    (r"(?<![\w/:.<>-])(?:file://)?(?:[A-Za-z]:|~)?/(?:[\w.@+~=-]+/)+", ""),
    (r"(?<![\w.-])\./", ""),
    (r"\btmp(?=[a-z0-9_]{8}\b)\w+|\btmp[.-][\w-]{6,}", "<tmp>"),
    (r"\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b|\[?::1\b\]?(?::\d+)?|\blocalhost(?::\d+)?", "<host>"),
    (r"(\.[A-Za-z]\w*)(?:(?::\d+)+|\(\d+(?:,\d+)*\)|:\[\d+,\d+\])", r"\1"),
    (r"(?i)\b(line|col|column|port|pid|process|thread|attempt|seed|job|run)[ =:#]{1,2}\d+", r"\1"),
    (r"\b\d+[hm](?:\d+m)?(?=\d)", ""),
    (r"\b\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|(?:milli)?seconds?|m|mins?|minutes?|h)(?![a-z])", "<t>"),
    (_QUANTITY, "<n>"),
    (r"\b0x[0-9a-fA-F]+\b|(?<![A-Za-z0-9])(?=[a-f]*\d)[0-9a-f]{7,}(?![A-Za-z0-9])", "<n>"),
    (r"\b(?=[A-Za-z]*\d+[A-Za-z]+\d+[A-Za-z]+\d)[A-Za-z0-9]{10,}\b", "<n>"),
    (_NUMBER, "<n>"),
    (r"(?i)\b(?:ubuntu|linux|macos|darwin|windows|win32)\b(?:-latest|-<n>|-\d+)?", "<os>"),
    (r"\b(?:x86_64|amd64|x64|aarch64|arm64)\b", "<arch>"),
    (r"\b(py|cp|node|jdk)-?\d{2,3}\b", r"\1"),
    (r"\.exe\b", ""),
    (r"[\u2018\u2019`\"]", "'"),
    (r"\s+", " "),
)
# A number in an error is often all that distinguishes it, so only some kinds are masked.
_LINE_MASKS = (
    # Processes, threads, workers and objects.
    (
        r"(?<=[a-z]\[)[\d:]+(?=\])|(?<===)\d+(?===)|\(\d{4,}\)|(?:\bnode:|\bgoroutine |\bgw|#)\d+",
        "",
    ),
    (r"(?<=\w)@[0-9a-f]{5,8}\b|\d+(?= (?:Segmentation|Killed|Aborted))", ""),
    # Positions in a list, in a run and in a file.
    (r"^\s*\d+(?:[).]|:\d*)(?=\s)|[\[(|] *\d+(?:/\d+|%) *[\])|]|(?<=[A-Za-z]):\d+:\d+(?=:)", ""),
    (r"\d\d_\d\d_\d\d_\d+Z|\b[A-Z][a-z]{2} \d\d?, \d{4}|(?<=\d) [AP]M\b", ""),
    *(mask for mask in _MASKS if mask[0] not in (_QUANTITY, _NUMBER)),
    (
        r"(?i)(?<!=)\b\d+ (?:source )?(?:ok|passed|passing|skipped|total|files?|packages?|modules?"
        r"|tests?|examples?|dependencies|targets?)\b"
        r"|\b(?:tests run|pass(?:ed)?|skip(?:ped)?|ok)[:=] *\d+|\btotal=\d+",
        "<n>",
    ),
    (r"([-=_.*~\u2500-\u257f])\1+", r"\1"),
)
_COUNTS = ((rf"{_QUANTITY}|\b\d+[kKMGB]\b|\d+(?:[./]\d+)+|(?<![\w-])\d[\d,]*(?= [A-Za-z])", "<n>"),)


@lru_cache(maxsize=256)  # Many tests fail with one error.
def shape(text: str) -> str:
    """Mask folders, positions, times, ids, addresses, versions and platforms in a line.

    Small whole numbers and codes stay: a 404 is not a 500, nor TS2304 a TS2322.
    """
    return _masked(text[:MAX_SHAPE_CHARS], _MASKS)


def mask_line(line: str, *, is_complaint: bool) -> str:
    """Like `shape`, but keeps codes, and a complaint's figures: one CVE is not another."""
    line = _masked(line, _LINE_MASKS)
    return line if is_complaint else _masked(line, _COUNTS)


def _masked(text: str, masks: tuple[tuple[str, str], ...]) -> str:
    for pattern, mask in masks:
        text = re.sub(pattern, mask, text)
    return text.strip()


def fingerprint(*parts: str) -> str:
    """A short digest of the parts, exactly as they are given."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
