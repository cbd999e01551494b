"""Reads a log of any permitted size in one pass, in bounded memory."""

import codecs
import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count
from typing import BinaryIO

from rules.logs.condensing import condense
from rules.logs.lines import Log, Passage
from rules.logs.signals import shape

MAX_LOG_BYTES = 512 * 1000 * 1000

_PASSAGE_BYTES = 64 * 1024


class UnreadableLog(ValueError):  # noqa: N818
    """The log is empty, binary or too large. The message says which."""


def read_log(source: bytes | BinaryIO) -> Log:
    """Raises UnreadableLog."""
    log = Log(condense(_passages(_texts(source))))
    if not log.lines:
        raise UnreadableLog("the log is empty")
    return log


def _texts(source: bytes | BinaryIO) -> Iterator[str]:
    chunks = _chunks(source)
    head = next(chunks, b"")
    texts = codecs.iterdecode(chain([head], chunks), json.detect_encoding(head), "replace")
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
    """A progress bar has carriage returns too, but only its numbers change."""
    return "\n" not in head and len({shape(line) for line in head.split("\r") if line}) > 1


def _chunks(source: bytes | BinaryIO) -> Iterator[bytes]:
    if isinstance(source, bytes):
        _check_size(len(source))
        source = io.BytesIO(source)
    with suppress(OSError):  # Only a file knows its size beforehand.
        _check_size(os.fstat(source.fileno()).st_size)
    size = 0
    while chunk := source.read(_PASSAGE_BYTES):
        size += len(chunk)
        _check_size(size)
        yield chunk


def _check_size(size: int) -> None:
    if size > MAX_LOG_BYTES:
        raise UnreadableLog(
            f"the log is over the limit of {MAX_LOG_BYTES // 10**6} MB; "
            "pass the failed step's part of it"
        )


def _passages(texts: Iterator[str]) -> Iterator[Passage]:
    """Cut at line ends. A line that is longer than a passage goes on in the next one."""
    places, number, rest = count(), 1, ""
    for text in texts:
        rest += text
        cut = rest.rfind("\n") + 1
        if not cut and len(rest) >= _PASSAGE_BYTES:
            # At a comma if it can be, which never parts a secret from its name.
            cut = rest.rfind(",") + 1 or rest.rfind(" ") + 1 or len(rest)
        if cut:
            yield Passage(next(places), number, rest[:cut])
            number += text.count("\n")
            rest = rest[cut:]
    yield Passage(next(places), number, rest)
