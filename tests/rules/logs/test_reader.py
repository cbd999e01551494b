import gzip
import io
import random

import pytest

from rules.logs import reader
from rules.triage import UnreadableLog, triage
from tests.rules.logs import builders

OUTPUT = "Größe ✓\n" + builders.PYTEST_FAILURE
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "colours": lambda text: text.replace("FAIL", "\x1b[1;31mFAIL\x1b(B\x1b[m").encode(),
    "progress bars": lambda text: text.replace("\n", "\n 5%|#  |\r99%|###|\r\x1b[K").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "copied from a page": lambda text: text.replace(" ", "\xa0").encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_log_reads_the_same_however_it_was_saved(save):
    text = OUTPUT + "done"
    assert triage(save(text)) == triage(text.encode())


def test_a_progress_bar_is_not_taken_for_lines():
    bar = "".join(f"\rReceiving objects: {n}" for n in range(9000))
    assert builders.explain(f"{bar}\n{builders.COMPILE_ERROR}").excerpt[-1].line == 2


def test_a_stray_byte_spoils_nothing():
    assert triage(b"caf\xe9 \x00 is open\n" + OUTPUT.encode()).failures[0].cause == "test"


@pytest.mark.parametrize("log", [b"", b" \r\n\n", b"\xef\xbb\xbf", b"\x1b[0m\n"])
def test_an_empty_log_is_refused(log):
    with pytest.raises(UnreadableLog, match="empty"):
        triage(log)


@pytest.mark.parametrize(
    "log",
    [bytes(4000), random.Random(1).randbytes(4000), gzip.compress(OUTPUT.encode())],
    ids=["zeros", "random", "gzip"],
)
def test_a_binary_file_is_refused(log):
    with pytest.raises(UnreadableLog, match="binary"):
        triage(log)


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.log").open("wb+") as log:
        log.truncate(reader.MAX_LOG_BYTES + 1)
        with pytest.raises(UnreadableLog, match="512 MB"):
            triage(log)
        assert log.tell() == 0


def test_a_stream_is_refused_as_it_passes_the_limit(monkeypatch):
    monkeypatch.setattr(reader, "MAX_LOG_BYTES", 200_000)
    stream = io.BytesIO(b"fine\n" * 1_000_000)
    with pytest.raises(UnreadableLog, match="over the limit"):
        triage(stream)
    assert stream.tell() < 300_000


@pytest.mark.parametrize("line", ["test_{} PASSED\n", "ERROR: attempt {} went unanswered\n"])
def test_the_middle_of_a_very_large_log_is_kept_with_its_line_numbers(line):
    noise = "".join(map(line.format, range(100_000)))
    cause = f"\x1b[31m{builders.COMPILE_ERROR}"
    log = builders.job(
        builders.step("setup", noise), builders.step("make", noise + cause + noise, 2)
    )
    result = builders.explain(log)
    assert (result.command, result.failures[0].cause) == ("make", "compile")
    (number,) = (each.line for each in result.excerpt if "undeclared" in each.text)
    assert number == log.count("\n", 0, log.index("undeclared")) + 1
    assert len(reader.read_log(log.encode()).lines) < 100_000
