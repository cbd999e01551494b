"""Ids that are computed, so that doing the same thing twice names the same record."""

from hashlib import sha256


def digest(*parts: object) -> str:
    return sha256("\0".join(map(str, parts)).encode()).hexdigest()[:12]
