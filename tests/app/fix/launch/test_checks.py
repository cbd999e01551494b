import pytest

from app.fix.launch.checks import Startup, read_startup


@pytest.mark.parametrize(
    ("dockerfile", "startup"),
    [
        ('FROM a\nEXPOSE 80/tcp 81\ncmd ["b", \\\r\n # why\r\n "c"]', Startup((), ("b", "c"), 80)),
        ("FROM a\nCMD run $PORT", Startup((), ("/bin/sh", "-c", "run $PORT"))),
        ('FROM a AS b\nENTRYPOINT ["e"]\nFROM --platform=p B\nCMD ["c"]', Startup(("e",), ("c",))),
        ('FROM a AS builder\nCMD ["c"]\nFROM b', Startup()),
        ("FROM a\nRUN <<END\nCMD no\nEND\nHEALTHCHECK \\\n CMD no", Startup()),
    ],
)
def test_how_an_image_starts(dockerfile, startup):
    assert read_startup(dockerfile) == startup
