"""Turns what a program wrote to a terminal into what a person saw there."""

import re

_ESCAPE = re.compile(
    r"\x1b(?:"
    r"\[8mha:[^\x1b\n]*"  # Jenkins hides its notes in concealed text
    r"|\[[0-?]*[ -/]*[@-~]"
    r"|\][^\x07\x1b\n]*\x07?"
    r"|[()][0-9A-B]"
    r"|[0-9=>A-Z\\c]"
    r")"
)
_NEW_START = re.compile(r"\x1b\[(?:2K|(?<=\r\x1b\[)0?K|[01]?G)")  # erases the line, or will
_SPELLED_OUT_ESCAPE = re.compile(r"\^\[\[[0-9;]*[mK]")  # as `gh` and `cat -v` print it
_RETURN = re.compile(r"\r(?!\n)")
_ASCII_CONTROLS = bytes([*range(0x09), *range(0x0B, 0x20), 0x7F])
_OTHER_CONTROLS = re.compile(rb"\xc2[\x80-\x9f]")


def clean_terminal(text: str) -> str:
    """Drop colours, overwritten progress bars and control characters. Every line stays."""
    if "\x1b" in text:
        text = _ESCAPE.sub("", _NEW_START.sub("\r \r", text))
    if "^" in text:
        text = _SPELLED_OUT_ESCAPE.sub("", text)
    return printable(_without_overwritten(text))


def _without_overwritten(text: str) -> str:
    """Keeps, of each line, the text after its last carriage return."""
    pieces: list[str] = []
    position = 0
    while found := _RETURN.search(text, position):
        start, end = text.rfind("\n", 0, found.start()) + 1, text.find("\n", found.start())
        end = len(text) if end < 0 else end
        pieces += text[position:start], text[start:end].rstrip("\r").rpartition("\r")[2].rstrip()
        position = end
    return "".join([*pieces, text[position:]])


def printable(text: str) -> str:
    """Drop the control characters, which could drive a reader's terminal, but for tab and LF."""
    data = text.encode(errors="replace").translate(None, _ASCII_CONTROLS)  # far faster than on text
    return (data if data.isascii() else _OTHER_CONTROLS.sub(b"", data)).decode()
