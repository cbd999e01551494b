from datetime import UTC, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from app.deployments.error_counts import MOST_ERRORS, count_batch, count_stream
from app.domain.services import Cursor, ErrorLog
from rules.secrets import Redactor

START = datetime(2027, 1, 2, tzinfo=UTC)
TRACES = (
    'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    g()\nKeyError: {n}',
    "TypeError: no user {n}\n    at find (/app/users.js:3:9)\n    at main (/app/main.js:1:1)",
    "java.lang.IllegalStateException: order {n}\n\tat shop.Cart.pay(Cart.java:7)",
    "panic: no stock {n}\n\ngoroutine 1 [running]:\nmain.take()\n\t/app/main.go:9 +0x1d",
    '{{"level": "error", "msg": "payment {n} was declined"}}',
)


def stamped(lines, per_second=3):
    """Several lines share each time, as with a coarse clock."""
    return [
        f"{(START + timedelta(seconds=number // per_second)).isoformat()} {line}"
        for number, line in enumerate(lines)
    ]


def read(errors, lines):
    """Through JSON each time, as if the worker had been restarted."""
    errors = ErrorLog.model_validate_json(errors.model_dump_json())
    cursor = errors.cursors.setdefault("log", Cursor(at=START))
    count_stream(errors, cursor, "\n".join(lines), Redactor())
    return errors


@settings(max_examples=40)
@given(st.sets(st.integers(0, 100), max_size=12))
def test_each_error_counts_once_wherever_the_reads_fall(cuts):
    entries = [f"{trace.format(n=10_000 + n)}\nINFO ok" for n in range(5) for trace in TRACES]
    lines, errors = stamped("\n".join(entries).split("\n")), ErrorLog()
    for cut in [*sorted(cuts), None, None, None]:
        errors = read(errors, lines[:cut])
    assert [error.count for error in errors.tallies.values()] == [5] * len(TRACES)


def test_the_last_words_of_a_log_count_once_it_has_stood_still():
    lines = stamped(TRACES[0].split("\n"))
    errors = read(ErrorLog(), lines)
    assert errors.tallies == {}
    assert [error.count for error in read(errors, lines).tallies.values()] == [1]


def test_only_what_was_logged_after_a_fix_reopens():
    errors = ErrorLog()
    count_batch(errors, "first", "ERROR no stock", START, Redactor())
    for error in errors.tallies.values():
        error.shown, error.mended_at = 1, START + timedelta(seconds=1)
    lines = stamped(["ERROR no stock", "INFO a", "INFO b", "INFO c", "ERROR no stock", "INFO d"], 1)
    assert [error.is_due(START) for error in read(errors, lines[:4]).tallies.values()] == [False]
    assert [error.is_due(START) for error in read(errors, lines).tallies.values()] == [True]


def test_a_flood_of_different_errors_does_not_push_out_one_that_recurs():
    errors = ErrorLog()
    count_batch(errors, "first", "ERROR no stock\n" * 2, START, Redactor())
    words = (f"{a}{b}{c}" for a in "klmnopqrst" for b in "klmnopqrst" for c in "klmnopqrst")
    flood = "\n".join(f"ERROR {word} is gone" for word in words)
    count_batch(errors, "flood", flood, START + timedelta(hours=1), Redactor())
    assert len(errors.tallies) == MOST_ERRORS
    assert [error.summary for error in errors.tallies.values() if error.count > 1] == [
        "ERROR no stock"
    ]
