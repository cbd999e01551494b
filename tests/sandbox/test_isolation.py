import asyncio
import os
import socket
import tempfile
from pathlib import Path

import pytest

from sandbox.engines import bubblewrap
from sandbox.protocol import Mount, Options, SandboxCommand, SandboxError
from tests.sandbox.support import in_each_engine, network, output, write


async def test_code_inside_sees_no_token_key_home_folder_or_network(
    backend, make_sandbox, checkout, tmp_path, monkeypatch
):
    for name in ("AUTOFIX_GITHUB_PRIVATE_KEY", "ANTHROPIC_API_KEY", "GITHUB_TOKEN"):
        monkeypatch.setenv(name, "canary")
    secrets = {".ssh/id_ed25519": "canary", ".npmrc": "//registry.npmjs.org/:_authToken=canary"}
    home = write(tmp_path / "home", secrets)
    write(checkout, {".env": "KEY=canary"})
    if backend != "podman":
        monkeypatch.setenv("HOME", str(home))
    sandbox = make_sandbox(network=network(home))
    with socket.create_server(("127.0.0.1", 0)) as server:
        async with sandbox.open(checkout) as workspace:
            seen = await output(
                workspace,
                "env; cat /proc/*/environ /proc/*/cmdline;"
                " grep -r --exclude-dir=.venv '' ~ /tmp /run/autofix/start; :",
            )
            assert "PATH=" in seen
            assert "canary" not in seen
            await output(workspace, f"test ! -e {home}")
            interfaces = await output(workspace, "tail -n +3 /proc/net/dev | cut -d: -f1")
            assert interfaces.split() == ["lo"]
            reach = f"echo >/dev/tcp/127.0.0.1/{server.getsockname()[1]}"
            for online in (False, True):
                assert (
                    "refused"
                    in (await workspace.run(SandboxCommand(reach, 60, online=online))).output
                )


async def test_commands_have_no_privileges(workspace):
    text = await output(workspace, "cat /proc/self/status")
    status = {line.split(":")[0]: line.split()[1:] for line in text.splitlines()}
    assert "0" not in status["Uid"]
    assert {int(status[key][0], 16) for key in status if key.startswith("Cap")} == {0}
    assert (status["NoNewPrivs"], status["Seccomp"]) == (["1"], ["2"])
    await output(workspace, "touch made; ! touch /usr/x && ! touch /x && ! touch /etc/passwd")
    assert await output(workspace, "id -un; ls /proc/self/fd") == "sandbox\n0\n1\n2\n3\n"
    assert (workspace._disk.path / "work/made").stat().st_uid == (os.geteuid() or 60900)


async def test_bubblewrap_refuses_further_user_namespaces(sandbox, checkout):
    async with sandbox.open(checkout) as workspace:
        assert (
            "not permitted"
            in (await workspace.run(SandboxCommand("unshare --user true", 60))).output
        )


@in_each_engine
async def test_a_command_gets_its_input_folder_and_variables(workspace, checkout):
    command = SandboxCommand(
        'pwd; echo "$WORDS" >/dev/stderr; cat; exit 7',
        seconds=60,
        directory="src",
        environment={"WORDS": "it's $(literal) {x}", "PATH": "/usr/bin:/bin"},
        stdin=b"caf\xc3\xa9 \xff",
    )
    result = await workspace.run(command)
    assert (result.exit, result.output) == (7, f"{checkout}/src\nit's $(literal) {{x}}\ncafé �")
    missing = await workspace.run(SandboxCommand("true", 60, directory="nowhere"))
    assert missing.exit == 1
    assert "nowhere: No such file" in missing.output


@in_each_engine
async def test_mounts_are_read_only_and_ports_lead_to_sockets(make_sandbox, checkout, tmp_path):
    tools = write(tmp_path / "tools", {"bin/greet": "#!/bin/sh\necho hello\n", "note": "n\n"})
    (tools / "bin/greet").chmod(0o755)

    async def shout(reader, writer):
        writer.write((await reader.readline()).upper())
        writer.close()

    options = Options(mounts=(Mount(tools, "/opt/tools"),), path=("/opt/tools/bin",))
    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        path = Path(short, "s")
        async with (
            await asyncio.start_unix_server(shout, path),
            make_sandbox().open(checkout, options) as workspace,
        ):
            said = await output(
                workspace,
                "! touch /opt/tools/x 2>/dev/null && cat ~/note && "
                "exec 3<>/dev/tcp/127.0.0.1/8080 && greet >&3 && cat <&3",
                mounts=(Mount(tools / "note", f"{workspace.home}/note"),),
                ports={8080: path},
            )
            assert said == "n\nHELLO\n"
            with pytest.raises(SandboxError, match=r"No such file.*absent"):
                await workspace.run(
                    SandboxCommand("true", 60, mounts=(Mount(tmp_path / "absent"),))
                )


async def test_a_link_left_on_the_way_to_a_mount_point_is_not_followed(workspace, tmp_path):
    tools = write(tmp_path / "tools", {"note": "n\n"})
    await output(workspace, "mkdir ~/elsewhere; ln -s ~/elsewhere ~/way")
    mount = Mount(tools, f"{workspace.home}/way/tools")
    assert await output(workspace, "cat ~/way/tools/note; ls ~/elsewhere", mounts=(mount,)) == "n\n"


async def test_a_refusal_by_the_kernel_says_what_to_do(sandbox, checkout, tmp_path, monkeypatch):
    refusing = write(
        tmp_path, {"bwrap": "#!/bin/sh\necho 'uid map: Permission denied' >&2; exit 1"}
    )
    (refusing / "bwrap").chmod(0o755)
    write(tmp_path, {"switch": "1\n"})
    real = bubblewrap.find_program
    monkeypatch.setattr(
        bubblewrap,
        "find_program",
        lambda name: str(tmp_path / name) if name == "bwrap" else real(name),
    )
    monkeypatch.setattr(bubblewrap, "_APPARMOR_SWITCH", tmp_path / "switch")
    async with sandbox.open(checkout) as workspace:
        for marks, advice in (
            ((), "AppArmor forbids.*apparmor_parser"),
            ((tmp_path,), "seccomp=unconfined.*on the host.*apparmor_parser"),
        ):
            monkeypatch.setattr(bubblewrap, "_CONTAINER_MARKS", marks)
            monkeypatch.setattr(bubblewrap, "_CONTAINER_VARIABLES", set())
            with pytest.raises(SandboxError, match=rf"(?s)Permission denied.*{advice}"):
                await workspace.run(SandboxCommand("touch ran", 60))
        assert await workspace.diff() == ""
