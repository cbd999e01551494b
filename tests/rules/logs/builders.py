"""Logs in each CI system's form, made around a tool's output."""

from rules.triage import triage

STAMP = "2026-03-01T10:00:00.1234567Z"

PYTEST_FAILURE = """\
=================================== FAILURES ===================================
__________________________________ test_total __________________________________

    def test_total():
>       assert total([1, 2]) == 4
E       assert 3 == 4

tests/test_cart.py:9: AssertionError
=========================== short test summary info ============================
FAILED tests/test_cart.py::test_total - assert 3 == 4
========================= 1 failed, 20 passed in 0.31s =========================
"""

COMPILE_ERROR = "src/cart.c:12:5: error: 'total' undeclared (first use in this function)\n"
CLEAN_UP_ERROR = "Error: No such container: shop-db\n"


def passing(count):
    return "".join(f"tests/test_shop.py::test_case_{n} PASSED\n" for n in range(count))


def chatter(count):
    """Output in no form that the rules know, and without repeats."""
    return "".join(f"linked {n * 2654435761:x}\n" for n in range(count))


def prefixed(prefix, text):
    return "".join(f"{prefix}{line}\n" for line in text.splitlines())


def step(script, output="", status=0):
    echo = "".join(f"\x1b[36;1m{line}\x1b[0m\n" for line in script.splitlines())
    ending = f"##[error]Process completed with exit code {status}.\n" if status else ""
    title = script.splitlines()[0]
    return (
        f"##[group]Run {title}\n{echo}shell: /usr/bin/bash -e {{0}}\n##[endgroup]\n{output}{ending}"
    )


def job(*steps):
    text = "Current runner version: '2.331.0'\n" + "".join(steps) + "Post job cleanup.\n"
    return "\ufeff" + prefixed(f"{STAMP} ", text + "Cleaning up orphan processes\n")


def actions(command, output):
    return job(step("make deps", "ready\n"), step(command, output, 1))


def actions_step_file(command, output):
    return prefixed(f"{STAMP} ", step(command, output, 1))


def gh_run_view(command, output):
    return prefixed("test (3.12)\tRun tests\t", actions(command, output)).replace("\x1b", "^[")


def travis_command(command, output, status):
    return (
        f"travis_time:start:0a1b\r\x1b[0K$ {command}\n{output}"
        "travis_time:end:0a1b:start=1,finish=2,duration=1\r\x1b[0K"
        f'\x1b[31;1mThe command "{command}" exited with {status}.\x1b[0m\n'
    )


def travis(command, output):
    commands = travis_command("make deps", "ready\n", 0) + travis_command(command, output, 1)
    return f"{commands}\nDone. Your build exited with 1.\n".replace("\n", "\r\n")


def gitlab(command, output):
    return (
        "\x1b[0KRunning with gitlab-runner 17.4.0\x1b[0;m\n"
        'section_start:1700000000:step_script\r\x1b[0KExecuting "step_script" stage\n'
        f"\x1b[32;1m$ make deps\x1b[0;m\nready\n\x1b[32;1m$ {command}\x1b[0;m\n{output}"
        "section_end:1700000009:step_script\r\x1b[0KRunning after_script\n"
        f"$ ./tidy.sh\n{CLEAN_UP_ERROR}ERROR: Job failed: exit code 1\n"
    )


def gitlab_with_times(command, output):
    return "".join(f"{STAMP} 01O {line}\n" for line in gitlab(command, output).split("\n"))


def jenkins(command, output):
    body = prefixed(f"[{STAMP}] ", f"+ make deps\nready\n+ {command}\n{output}")
    return (
        f"Started by timer\n\x1b[8mha:////4Kx9AAAAoh+L\x1b[0m[Pipeline] sh\n{body}[Pipeline] }}\n"
        f"[Pipeline] {{ (Declarative: Post Actions)\n+ ./tidy.sh\n{CLEAN_UP_ERROR}"
        "ERROR: script returned exit code 1\nFinished: FAILURE\n"
    )


def jenkins_freestyle(command, output):
    body = f"+ {command}\n{output}+ exit 1\nBuild step 'Execute shell' marked build as failure\n"
    return prefixed("10:00:01 ", f"Started by timer\n{body}Finished: FAILURE\n")


def bitbucket(command, output):
    return (
        f"+ umask 000\n+ make deps\nready\n+ {command}\n{output}"
        f"Skipping cache upload for failed step\n{CLEAN_UP_ERROR}"
    )


def circleci(command, output):
    return (
        f"#!/bin/bash -eo pipefail\nmake deps\nready\n#!/bin/bash -eo pipefail\n{command}\n{output}"
        f"\nExited with code exit status 1\nCircleCI received exit code 1\n{CLEAN_UP_ERROR}"
    )


def docker_build(command, output):
    failure = f'process "/bin/sh -c {command}" did not complete successfully: exit code: 1'
    return (
        f"#8 [4/4] RUN {command}\n{prefixed('#8 1.204 ', output)}#8 ERROR: {failure}\n"
        f"------\n > [4/4] RUN {command}:\n{prefixed('1.204 ', output)}------\n"
        f"ERROR: failed to solve: {failure}\n"
    )


def docker_in_actions(command, output):
    return actions(command, docker_build(command, output))


def compose_in_actions(command, output):
    return actions(command, "Attaching to tests-1\n" + prefixed("tests-1  | ", output))


FORMS = [
    actions,
    actions_step_file,
    gh_run_view,
    travis,
    gitlab,
    gitlab_with_times,
    jenkins,
    jenkins_freestyle,
    bitbucket,
    circleci,
    docker_build,
    docker_in_actions,
    compose_in_actions,
]


def explain(log):
    return triage(log.encode())


def shown(log):
    return "".join(f"{line.text}\n" for line in explain(log).excerpt)
