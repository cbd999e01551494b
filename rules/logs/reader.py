"""Reads a CI log in one pass and in bounded memory, keeping only part of a very large one."""

import codecs
import io
import json
import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count, islice
from typing import BinaryIO

from rules.logs.lines import Chunk, Log, clean_ci_output
from rules.logs.signals import ERROR, STRONG_SIGNAL, without_digits
from rules.patterns import matching_lines

MAX_LOG_BYTES = 512 * 1000 * 1000

_CHUNK_BYTES = 64 * 1024
_CHUNKS_AT_START = 8
_CHUNKS_AT_END = 56
_SAMPLES_KEPT = 6  # of each kind: so many of the first, and so many of the last
_LINES_READ = 12

_STEP_MARK = r'##\[group\]Run |##\[error\]Process|The command "|Post job cleanup'
# Plain words, because this runs before colours and timestamps are removed.
_CANDIDATE = (
    r"(?i:error|fail|fatal|panic|not ok|exception|traceback|denied|killed|timed out|cannot"
    r"|could not|unable to|not found|no such|no space|out of memory|segmentation|undefined)"
    rf"|✗|✘|✖|✕|❌|●|\.\w+:\d+:\d+|{_STEP_MARK}"
)
_DIGITS_AS_ONES = bytes.maketrans(b"0123456789", b"1" * 10)


class UnreadableLog(ValueError):  # noqa: N818
    """The log is empty, binary or too large. The message says which."""


def read_log(source: bytes | BinaryIO) -> Log:
    log = Log(_condense(_chunks(_decode(source))))
    if not log.lines:
        raise UnreadableLog("the log is empty")
    return log


def _decode(source: bytes | BinaryIO) -> Iterator[str]:
    blocks = _blocks(source)
    head = next(blocks, b"")
    texts = codecs.iterdecode(chain([head], blocks), json.detect_encoding(head), "replace")
    first = next(texts, "")
    sample = first[:1000]
    if len(re.findall("[\x00-\x06\x0e-\x1a\x1c-\x1f\ufffd]", sample)) > len(sample) / 4:
        raise UnreadableLog(
            "the log is binary, not UTF-8 or UTF-16 text; if it is an archive, unpack it first"
        )
    if _ends_lines_with_cr(first):
        return (text.replace("\r", "\n") for text in chain([first], texts))
    return chain([first], texts)


def _ends_lines_with_cr(head: str) -> bool:
    """Whether CR ends lines, as opposed to redrawing a progress bar whose numbers change."""
    return "\n" not in head and len({without_digits(line) for line in head.split("\r") if line}) > 1


def _blocks(source: bytes | BinaryIO) -> Iterator[bytes]:
    if isinstance(source, bytes):
        _check_size(len(source))
        source = io.BytesIO(source)
    with suppress(OSError):  # Only a file knows its size beforehand.
        _check_size(os.fstat(source.fileno()).st_size)
    size = 0
    while block := source.read(_CHUNK_BYTES):
        size += len(block)
        _check_size(size)
        yield block


def _check_size(size: int) -> None:
    if size > MAX_LOG_BYTES:
        raise UnreadableLog(
            f"the log is over the limit of {MAX_LOG_BYTES // 10**6} MB; "
            "pass the failed step's part of it"
        )


def _chunks(texts: Iterator[str]) -> Iterator[Chunk]:
    """Cuts at line ends. A line that is longer than a chunk goes on in the next one."""
    positions, number, rest = count(), 1, ""
    for text in texts:
        rest += text
        cut = rest.rfind("\n") + 1
        if not cut and len(rest) >= _CHUNK_BYTES:
            # At a comma if it can be, which never separates a secret from its name.
            cut = rest.rfind(",") + 1 or rest.rfind(" ") + 1 or len(rest)
        if cut:
            yield Chunk(next(positions), number, rest[:cut])
            number += text.count("\n")
            rest = rest[cut:]
    yield Chunk(next(positions), number, rest)


def _condense(chunks: Iterator[Chunk]) -> list[Chunk]:
    """Keeps both ends and, between them, step boundaries and failures that are not repeats."""
    start = list(islice(chunks, _CHUNKS_AT_START))
    end = deque(islice(chunks, _CHUNKS_AT_END))
    samples = [_Sample(pattern) for pattern in (_STEP_MARK, STRONG_SIGNAL, ERROR)]
    for chunk in chunks:
        end.append(chunk)
        leaving = end.popleft()
        if candidates := _candidate_lines(leaving.text):
            for sample in samples:
                sample.consider(candidates, [leaving, end[0]])  # A report may run on.
    return sorted({*start, *end}.union(*(sample.chunks() for sample in samples)))


class _Sample:
    """The first and the last chunks in which a pattern found something new."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._seen: set[int] = set()
        self._first: list[list[Chunk]] = []
        self._last: deque[list[Chunk]] = deque(maxlen=_SAMPLES_KEPT)

    def consider(self, candidates: str, chunks: list[Chunk]) -> None:
        found = islice(matching_lines(self._pattern, candidates), _LINES_READ)
        shapes = {hash(without_digits(line)) for _, line in found}
        if not shapes <= self._seen:
            self._seen |= shapes
            (self._first if len(self._first) < _SAMPLES_KEPT else self._last).append(chunks)

    def chunks(self) -> list[Chunk]:
        return [chunk for kept in (*self._first, *self._last) for chunk in kept]


def _candidate_lines(text: str) -> str:
    lines = [line for _, line in islice(matching_lines(_CANDIDATE, text), _LINES_READ)]
    if len(lines) < _LINES_READ:
        return clean_ci_output("\n".join(lines))
    # Too many to pick out one by one. In a flood, most differ only in their numbers and ids.
    distinct = dict.fromkeys(text.encode().translate(_DIGITS_AS_ONES).split(b"\n"))
    without_ids = {line.translate(None, b"1abcdef"): line for line in distinct}
    return clean_ci_output(b"\n".join(without_ids.values()).decode())
