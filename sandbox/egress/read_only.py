"""Admits only the requests that read: GET and HEAD with no body, and git's fetch."""

import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from sandbox.protocol import MB

MAX_BODY_BYTES = 2 * MB
_MAX_HEAD_BYTES = 8 * 1024
_GIT_FETCH = b"application/x-git-upload-pack-request"
_CAPABILITY = (
    rb"multi_ack(_detailed)?|no-done|side-band(-64k)?|sideband-all|thin-pack|ofs-delta|no-progress"
    rb"|include-tag|deepen-(relative|since|not)|filter|object-format=sha(1|256)|agent=\S{1,64}"
)
# The lines of gitprotocol-v2 and gitprotocol-pack by which a client asks for refs and objects.
_GIT_LINE = re.compile(
    rb"((want|have|shallow) [0-9a-f]{40}([0-9a-f]{24})?( (%b)?){0,20}|%b"
    rb"|command=(ls-refs|fetch|bundle-uri)|peel|symrefs|unborn|done|deepen(-since)? \d{1,20}"
    rb"|(ref-prefix|want-ref|deepen-not|filter) \S{0,255})\n?" % (_CAPABILITY, _CAPABILITY)
)


class UploadError(Exception):
    """A request that could store something at its host."""


@dataclass(frozen=True, slots=True)
class ProxyRequest:
    method: str
    target: str
    headers: Mapping[bytes, bytes]
    body: bytes = b""


def ensure_read_only(request: ProxyRequest) -> ProxyRequest:
    """Returns the request to pass on. Raises UploadError."""
    head = len(request.target) + sum(map(len, request.headers.values()))
    if (
        head > _MAX_HEAD_BYTES
        or len(request.body) > MAX_BODY_BYTES
        or not request.target.startswith("/")
    ):
        raise UploadError
    if request.method in ("GET", "HEAD") and not request.body:
        return request
    if (
        request.method != "POST"
        or not request.target.endswith("/git-upload-pack")
        or "?" in request.target
        or request.headers.get(b"content-type") != _GIT_FETCH
    ):
        raise UploadError
    body = _unzipped(request.body) if b"content-encoding" in request.headers else request.body
    if not all(map(_GIT_LINE.fullmatch, _git_lines(body))):
        raise UploadError
    return replace(request, body=body)


def _unzipped(body: bytes) -> bytes:
    stream = zlib.decompressobj(zlib.MAX_WBITS | 16)
    try:
        plain = stream.decompress(body, MAX_BODY_BYTES)
    except zlib.error:
        raise UploadError from None
    if not stream.eof:
        raise UploadError
    return plain


def _git_lines(body: bytes) -> Iterator[bytes]:
    """Splits pkt-lines. Each begins with its length in hex; 0 and 1 are only separators."""
    at = 0
    while at < len(body):
        if not re.fullmatch(rb"[0-9a-f]{4}", digits := body[at : at + 4]):
            raise UploadError
        length = int(digits, 16)
        if length > 1:
            yield body[at + 4 : at + length]
        at += max(length, 4)
