"""Runs kubectl against one cluster. The caller answers for the words."""

from app.settings.tools import Cluster
from app.tools.process import run_program


def kubectl_argv(cluster: Cluster, words: list[str]) -> list[str]:
    target = {"kubeconfig": cluster.kubeconfig, "context": cluster.context}
    return ["kubectl", *words, *(f"--{name}={value}" for name, value in target.items() if value)]


async def run_kubectl(cluster: Cluster, words: list[str]) -> str:
    """The raw output, not yet redacted. Raises CallFailedError."""
    # A kuberc file could add flags of its own to every command.
    output, remarks = await run_program(kubectl_argv(cluster, words), {"KUBERC": "off"})
    return output or remarks
