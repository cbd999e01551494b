"""Reads a program's saved output, for `--from`."""

import gc
import json
import sys
from pathlib import Path

from app.entrypoints.cli.common import refuse

MAX_FILE_BYTES = 128 * 1024 * 1024


def read_saved(name: str) -> str:
    """`-` is standard input. PowerShell saves output as UTF-16."""
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        refuse(f"{name}: {error.strerror}.")
    if len(content) > MAX_FILE_BYTES:
        refuse(f"{name} is larger than {MAX_FILE_BYTES >> 20} MB. Save one namespace at a time.")
    # What is parsed from it lives until the command ends. Looking for garbage in it would take
    # most of the command's time.
    gc.disable()
    return content.decode(json.detect_encoding(content), "replace")
