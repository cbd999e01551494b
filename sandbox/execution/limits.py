"""How much one command may use, and meters for the limits that the kernel does not enforce."""

import os
import re
import shutil
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from sandbox.protocol import MB, Stop

_DISK_RESERVE = 256 * MB
_DISK_SLACK = 1 * MB
_SECONDS_BETWEEN_COUNTS = 2.0


@dataclass(frozen=True, slots=True)
class ResourceLimits:
    memory: int = 4096 * MB
    processes: int = 2048
    """Threads count too."""
    disk: int = 10_240 * MB
    """What all of a workspace's commands together may add to it."""
    output: int = 64 * MB


class ProcessMeter:
    """Counts processes and their memory in the sandbox's own /proc, where no cgroup does."""

    def __init__(self, process: int, limits: ResourceLimits) -> None:
        self._proc = os.open(f"/proc/{process}/root/proc", os.O_RDONLY | os.O_DIRECTORY)
        self._limits = limits

    def exceeded(self) -> Stop | None:
        names = [name for name in os.listdir(self._proc) if name.isdigit()]  # noqa: PTH208
        if len(names) > self._limits.processes:
            return Stop.PROCESSES
        statuses = {name: self._read(f"{name}/status") for name in names}
        if sum(_total(text, "Threads") for text in statuses.values()) > self._limits.processes:
            return Stop.PROCESSES
        resident = {
            name: _total(text, "RssAnon|RssShmem|VmSwap") for name, text in statuses.items()
        }
        if sum(resident.values()) * 1024 <= self._limits.memory:
            return None
        # Forked processes share pages. Counting each page once is slower, so it comes second.
        shares = (
            _total(self._read(f"{name}/smaps_rollup"), "Pss_Anon|Pss_Shmem|SwapPss") or kilobytes
            for name, kilobytes in resident.items()
        )
        return Stop.MEMORY if sum(shares) * 1024 > self._limits.memory else None

    def close(self) -> None:
        os.close(self._proc)

    def _read(self, path: str) -> bytes:
        try:
            with os.fdopen(os.open(path, os.O_RDONLY, dir_fd=self._proc), "rb") as file:
                return file.read()
        except OSError:  # The process has ended.
            return b""


class DiskMeter:
    """Tracks a workspace's disk use. Counting files is slow, so free space says when to count."""

    def __init__(self, written: Callable[[], Awaitable[int]], folder: Path, limit: int) -> None:
        self._count_written = written
        self._folder = folder
        self._limit = limit
        self._written = 0
        self._allowed = limit
        self._free_at_count = self._free_at_start = self._free()
        self._next_count = 0.0

    def begin(self) -> None:
        """Starts a command. A workspace that is over its limit may still run one to clean up."""
        self._allowed = max(self._limit, self._written + _DISK_SLACK)
        self._free_at_start = self._free()
        self._next_count = time.monotonic() + _SECONDS_BETWEEN_COUNTS

    async def exceeded(self) -> bool:
        free = self._free()
        if free < min(_DISK_RESERVE, self._free_at_start // 2):
            return True
        # Other workspaces free space too, so any large movement is a reason to count.
        estimate = self._written + 2 * abs(self._free_at_count - free)
        if estimate > self._allowed or time.monotonic() > self._next_count:
            await self.count()
        return self._written > self._allowed

    async def count(self) -> None:
        started = time.monotonic()
        self._free_at_count = self._free()
        self._written = await self._count_written()
        cost = time.monotonic() - started
        self._next_count = time.monotonic() + max(_SECONDS_BETWEEN_COUNTS, 20 * cost)

    def _free(self) -> int:
        return shutil.disk_usage(self._folder).free


def _total(text: bytes, fields: str) -> int:
    return sum(map(int, re.findall(rf"(?m)^(?:{fields}):\s+(\d+)".encode(), text)))
