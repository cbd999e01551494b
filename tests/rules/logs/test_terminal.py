import pytest

from rules.logs.terminal import clean_terminal


@pytest.mark.parametrize(
    ("written", "seen"),
    [
        ("\x1b[1;38;5;9mred\x1b[0m", "red"),
        ("^[[31mred^[[0m", "red"),
        ("\x1b]8;;file:///a.py\x1b\\a.py\x1b]8;;\x1b\\", "a.py"),
        ("\x1b]0;title\x07text", "text"),
        ("a\x9b2Jb\x07\tc", "a2Jb\tc"),
        ("10%\r50%\rdone\r\nnext", "done\nnext"),
        ("10%\x1b[2K\x1b[1Gdone", "done"),
        ("10%\r   \r\n20%\r\x1b[K\nkept\r\r\n", "\n\nkept\n"),
    ],
)
def test_what_a_person_saw(written, seen):
    assert clean_terminal(written) == seen
