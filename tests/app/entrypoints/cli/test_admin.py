import subprocess

from tests.stage import TOOLS


def test_tokens_are_not_made_away_from_the_server(tmp_path):
    done = subprocess.run(
        [TOOLS / "autofix", "tokens", "create", "laptop", "--scope=read", "--repository=*"],
        env={"AUTOFIX_DATA_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert "on the server" in done.stderr
