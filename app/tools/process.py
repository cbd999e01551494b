"""Runs a program with no shell, none of our secrets, and limits on time and output."""

import asyncio
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from app.settings.tools import Cluster
from app.tools.tool import CallFailedError, NoAnswerError

TIMEOUT_SECONDS = 60
MAX_OUTPUT_BYTES = 128 * 1024 * 1024

# What the programs and their sign-in plugins need to find an identity and reach a server.
_INHERITED = (
    *("PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "XDG_*", "*_PROXY", "*_proxy"),
    *("SSL_CERT_*", "REQUESTS_CA_BUNDLE", "KUBECONFIG", "KUBECACHEDIR", "KUBERNETES_SERVICE_*"),
    *("AZURE_CONFIG_DIR", "AZURE_CLIENT_*", "AZURE_TENANT_ID", "AZURE_FEDERATED_TOKEN_FILE"),
    *("AZURE_AUTHORITY_HOST", "AAD_*", "IDENTITY_*", "MSI_*", "AWS_*", "CLOUDSDK_*"),
    *("GOOGLE_APPLICATION_CREDENTIALS", "USE_GKE_GCLOUD_AUTH_PLUGIN"),
    *("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS*"),
    *("CONTAINER_HOST", "CONTAINER_CONNECTION", "CONTAINER_SSHKEY", "CONTAINERS_*"),
)
_MODEL_KEY = "AWS_BEARER_TOKEN_BEDROCK"


async def run_program(
    argv: Sequence[str],
    variables: Mapping[str, str],
    *,
    folder: str | None = None,
    seconds: float = TIMEOUT_SECONDS,
    most_bytes: int = MAX_OUTPUT_BYTES,
) -> tuple[str, str]:
    """Returns standard output and error. Raises CallFailedError unless the program succeeds."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name, pattern) for pattern in _INHERITED) and name != _MODEL_KEY
    }
    try:
        process = await asyncio.create_subprocess_exec(
            *argv,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            env={**inherited, **variables},
            cwd=folder,
            start_new_session=True,
        )
    except OSError as error:
        raise CallFailedError(f"{argv[0]} cannot be started: {error.strerror}.") from None
    assert process.stdout
    assert process.stderr
    try:
        async with asyncio.timeout(seconds), asyncio.TaskGroup() as tasks:
            output = tasks.create_task(_read(process.stdout, most_bytes))
            errors = tasks.create_task(_read(process.stderr, most_bytes))
            await process.wait()
    except TimeoutError:
        raise NoAnswerError(f"{argv[0]} gave no answer in {seconds:g} s.") from None
    except ExceptionGroup:  # Before Python 3.11.4, `except*` would wrap what is raised here.
        raise CallFailedError(f"{argv[0]} printed too much. Ask for less at a time.") from None
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.communicate()
    if process.returncode:
        reason = errors.result().strip() or "It gave no reason."
        raise CallFailedError(f"{argv[0]} exited with {process.returncode}. {reason}")
    return output.result(), errors.result()


async def run_kubectl(cluster: Cluster, words: list[str]) -> str:
    """Runs words that the caller has checked, and returns the unredacted output."""
    # A kuberc file could add flags of its own to every command.
    output, errors = await run_program(kubectl_argv(cluster, words), {"KUBERC": "off"})
    return output or errors


def kubectl_argv(cluster: Cluster, words: list[str]) -> list[str]:
    target = {"kubeconfig": cluster.kubeconfig, "context": cluster.context}
    return ["kubectl", *words, *(f"--{name}={value}" for name, value in target.items() if value)]


async def _read(stream: asyncio.StreamReader, most_bytes: int) -> str:
    content = bytearray()
    while chunk := await stream.read(1 << 20):
        content += chunk
        if len(content) > most_bytes:
            raise OverflowError
    return content.decode(errors="replace")
