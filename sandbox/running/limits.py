"""How much one command may use."""

from dataclasses import dataclass

from sandbox.protocol import MB


@dataclass(frozen=True, slots=True)
class ResourceLimits:
    memory: int = 4096 * MB
    processes: int = 2048
    """Threads count too."""
    disk: int = 10_240 * MB
    """What all of a workspace's commands together may add to it."""
    output: int = 64 * MB
