"""Limits on memory and processes that the kernel enforces, under either version of cgroups."""

import os
import re
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sandbox.execution.limits import ResourceLimits
from sandbox.protocol import Stop

_MOUNT = Path("/sys/fs/cgroup")
_PREFIX = "autofix-command-"
_SECONDS_TO_JOIN = 300


@dataclass(frozen=True, slots=True)
class Cgroup:
    """A cgroup's folder for each controller. In version 2 they are the same folder."""

    memory: Path
    pids: Path

    @classmethod
    def of(cls, process: int) -> "Cgroup":
        lines = Path(f"/proc/{process}/cgroup").read_text().splitlines()
        paths = {name: path[1:] for _, name, path in (line.split(":", 2) for line in lines)}
        memory, pids = (
            _MOUNT / name / paths[name] if name in paths else _MOUNT / paths.get("", "")
            for name in ("memory", "pids")
        )
        return cls(memory, pids)

    def create_for_command(self, limits: ResourceLimits) -> "Cgroup | None":
        """Creates a cgroup with these limits, or returns None where that is not permitted."""
        if self.memory == _MOUNT:
            return None
        group = self._named(f"{_PREFIX}{secrets.token_hex(6)}")
        try:
            group._create(limits)
        except OSError:
            group.remove()
            return None
        return group

    def sweep(self) -> None:
        """Removes what killed workers left. The kernel refuses where a group is in use."""
        for folder in self._named(_PREFIX).pids.parent.glob(f"{_PREFIX}*"):
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > _SECONDS_TO_JOIN:
                    self._named(folder.name).remove()

    @property
    def join_files(self) -> list[Path]:
        """The files to which a process writes 0 to join."""
        if self._unified:
            return [self.memory / "cgroup.procs"]
        return [self.memory / "tasks", self.pids / "tasks"]

    def enforces(self, limits: ResourceLimits) -> bool:
        try:
            return all(0 < int(file.read_text()) <= cap for file, cap in self._caps(limits).items())
        except (OSError, ValueError):
            return False

    def exceeded(self) -> Stop | None:
        if _count(self.pids / "pids.events", "max"):
            return Stop.PROCESSES
        events = "memory.events" if self._unified else "memory.oom_control"
        return Stop.MEMORY if _count(self.memory / events, "oom_kill") else None

    def remove(self) -> None:
        for folder in {self.memory, self.pids}:
            with suppress(OSError):
                folder.rmdir()

    @property
    def _unified(self) -> bool:
        return self.memory == self.pids

    def _named(self, name: str) -> "Cgroup":
        """A child cgroup, or a sibling in version 2, which allows no children beside processes."""
        if self._unified:
            return Cgroup(self.memory.parent / name, self.pids.parent / name)
        return Cgroup(self.memory / name, self.pids / name)

    def _caps(self, limits: ResourceLimits) -> dict[Path, int]:
        memory = "memory.max" if self._unified else "memory.limit_in_bytes"
        return {self.memory / memory: limits.memory, self.pids / "pids.max": limits.processes}

    def _create(self, limits: ResourceLimits) -> None:
        for folder in {self.memory, self.pids}:
            folder.mkdir()
        if self._unified and not all(file.exists() for file in self._caps(limits)):
            # systemd delegates controllers to a service, and leaves it to turn them on.
            _set(self.memory.parent / "cgroup.subtree_control", "+memory +pids")
        for file, cap in self._caps(limits).items():
            _set(file, cap)
        with suppress(FileNotFoundError):  # The kernel may not account for swap.
            if self._unified:
                _set(self.memory / "memory.swap.max", 0)
            else:
                _set(self.memory / "memory.memsw.limit_in_bytes", limits.memory)


def _set(file: Path, value: int | str) -> None:
    """Writes a setting without creating its file, which would limit nothing."""
    with os.fdopen(os.open(file, os.O_WRONLY), "w") as setting:
        setting.write(str(value))


def _count(file: Path, event: str) -> int:
    try:
        found = re.search(rf"(?m)^{event} (\d+)", file.read_text())
    except OSError:  # A container's cgroup goes when the container does.
        return 0
    return int(found[1]) if found else 0
