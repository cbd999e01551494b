"""Slow steps of a server's start, which the process that forks servers takes once for all."""

from functools import partial
from importlib import import_module

from cryptography.hazmat.primitives import serialization

from rules.catalog.rule import built_in

for name in ("anyio._backends._asyncio", "httpcore", "uvicorn.protocols.http.auto"):
    import_module(name)
built_in()
# Checking a key takes a tenth of a second. Servers that are not forked still check theirs.
serialization.load_pem_private_key = partial(
    serialization.load_pem_private_key, unsafe_skip_rsa_key_validation=True
)
