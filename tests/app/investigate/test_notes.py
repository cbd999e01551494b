import pytest

from app.errors import RefusedError
from app.investigate.notes import OVERVIEW_CHARS, read_notes
from app.tools.tool import ReadTool
from rules.secrets import Redactor


@pytest.fixture
def folder(tmp_path):
    notes = {
        "outside.md": "not the team's",
        "notes/Readme.md": "\ufeffUAT is cluster blue.\r\n" + "More.\r\n" * 2000,
        "notes/runbooks/db outage.md": "# Database\nFail over with patronictl.\nkey hunter2hunter2",
        "notes/drafts/1/README.md": "unreviewed",
        "notes/.git/x.md": "hidden",
    }
    for name, text in notes.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    (tmp_path / "notes/link.md").symlink_to(tmp_path / "outside.md")
    return tmp_path / "notes"


async def use(folder, arguments):
    redactor = Redactor(["hunter2hunter2"])
    tool = ReadTool(read_notes(folder, redactor), redactor)
    return await tool.run(tool.check(arguments))


def test_only_reviewed_notes_inside_the_folder_count(folder):
    notes = read_notes(folder, Redactor())
    assert list(notes.files) == ["README.md", "runbooks/db outage.md"]
    assert notes.overview.startswith("UAT is cluster blue.\nMore.")
    assert notes.overview.endswith("read README.md]")
    assert len(notes.overview) <= OVERVIEW_CHARS
    assert read_notes(folder / "missing", Redactor()).files == {}


async def test_notes_are_searched_and_read_in_pages(folder):
    assert (await use(folder, "search FAIL patronictl")).startswith("runbooks/db outage.md: Fail")
    assert "hunter2" not in await use(folder, "read 'runbooks/db outage'")
    assert (await use(folder, "read README.md")).endswith("`read README.md 2` goes on]")
    assert (await use(folder, "read README.md 2")).rstrip().endswith("More.")


@pytest.mark.parametrize("name", ["../outside.md", "link.md", "drafts/1/README.md"])
async def test_a_call_cannot_name_a_path(folder, name):
    with pytest.raises(RefusedError, match="no such note"):
        await use(folder, f"read {name}")


async def test_a_note_that_cannot_be_read_says_why(folder):
    (folder / "windows.md").write_text("Owners", encoding="utf-16")
    assert "not saved as UTF-8" in await use(folder, "read windows.md")
