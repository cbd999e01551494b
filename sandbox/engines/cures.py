"""Why a host may refuse bubblewrap its namespaces, and what to do about each cause."""

import os
from pathlib import Path

from sandbox.host import program

_REFUSALS = ("namespace", "ermission", "not permitted")
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_CONTAINER_MARKS = (Path("/.dockerenv"), Path("/run/.containerenv"))
_CONTAINER_VARIABLES = {"container", "KUBERNETES_SERVICE_HOST"}

_FOR_CONTAINERS = """\
In a container, run Autofix as an ordinary user, with `--security-opt seccomp=unconfined \
--security-opt apparmor=unconfined --security-opt systempaths=unconfined` or the same in the \
pod's securityContext."""
_FOR_APPARMOR = """\
AppArmor forbids user namespaces here, as it does on Ubuntu. Allow them for bubblewrap{where}:
  echo 'abi <abi/4.0>, profile bwrap {path} flags=(unconfined) {{ userns, }}' \
| sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap"""
_FOR_OTHERS = """\
It needs user namespaces. Set the sysctl user.max_user_namespaces above 0 and, where it exists, \
kernel.unprivileged_userns_clone to 1."""


def cures(complaint: str) -> list[str]:
    """A container on an Ubuntu host needs two."""
    if not any(word in complaint for word in _REFUSALS):
        return []
    found = [_FOR_CONTAINERS] if _in_container() else []
    if _apparmor_restricts():
        where = ", on the host" if found else ""
        found.append(_FOR_APPARMOR.format(where=where, path=Path(program("bwrap")).resolve()))
    return found or [_FOR_OTHERS]


def _in_container() -> bool:
    return bool(_CONTAINER_VARIABLES & set(os.environ)) or any(map(Path.exists, _CONTAINER_MARKS))


def _apparmor_restricts() -> bool:
    try:
        return _APPARMOR_SWITCH.read_text().strip() == "1"
    except FileNotFoundError:
        return False
    except PermissionError:  # Only a kernel that has the restriction has the file.
        return True
