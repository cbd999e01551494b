"""The redactor's speed, and that it stays linear on text made to slow it.

python -m bench.redactor [LOG...]
"""

import sys
import time
from pathlib import Path

from rules.secrets import Redactor

AWKWARD = (
    "a",
    "eyJ",
    "-eyJ",
    "ghp_0123456789abcdef ",
    "ghs_",
    "sk-",
    "://a:",
    "token=",
    "password: '",
    "token=$a ",
    "key",
    "a.token.",
    "token='",
    'secret="""$',
    "Cookie: a=;",
    "password: |\n ",
    "name: token ",
    "<token>",
    "token> ",
    "password: a1b2c3 password: word ",
    "tokens=['",
    "mysql -p ",
    "curl -u ",
    "echo ",
    "Bearer ",
    "-----BEGIN PRIVATE KEY-----",
)
REDACTOR = Redactor(["a-held-secret-0123456789"])


def seconds(text: str) -> float:
    started = time.process_time()
    REDACTOR.redact(text)
    return time.process_time() - started


def main() -> None:
    for piece in AWKWARD:
        small, large = (seconds(piece * (size // len(piece))) for size in (50_000, 500_000))
        print(f"{piece!r:<32}{large:6.2f} s for 0.5 MB, {large / small:4.1f} times that of 0.05 MB")
    if logs := "".join(Path(name).read_text(errors="replace") for name in sys.argv[1:]):
        print(f"{len(logs) / 1e6:.0f} MB of logs at {len(logs) / 1e6 / seconds(logs):.0f} MB/s")


if __name__ == "__main__":
    main()
