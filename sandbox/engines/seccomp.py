"""A system call filter for bubblewrap, which has none of its own.

It refuses new user namespaces, which `--disable-userns` does only from bubblewrap 0.8 and never
for root, and the parts of the kernel that builds do not need and exploits favour.
"""

import errno
import platform
import struct

from sandbox.protocol import SandboxError

_MACHINES = ("x86_64", "aarch64")
_AUDIT_ARCH = (0xC000003E, 0xC00000B7)
_MAKES_NAMESPACES = {"clone": (56, 220), "unshare": (272, 97)}
# Reported as missing, so that libraries fall back. A filter cannot read clone3's flags.
_MISSING = {
    "add_key": (248, 217),
    "bpf": (321, 280),
    "clone3": (435, 435),
    "io_uring_setup": (425, 425),
    "keyctl": (250, 219),
    "perf_event_open": (298, 241),
    "request_key": (249, 218),
    "syslog": (103, 116),
    "userfaultfd": (323, 282),
}
_SOCKET = (41, 198)
_AF_VSOCK = 40  # Reaches a virtual machine's host, whatever the network namespace.
_CLONE_NEWUSER = 0x10000000
_X32_CALLS = 0x40000000

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_BITS, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCH, _FIRST_ARGUMENT = 0, 4, 16
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000


def compile_filter() -> bytes:
    if platform.machine() not in _MACHINES:
        raise SandboxError("The bubblewrap back end needs x86-64 or ARM64. Use podman instead.")
    machine = _MACHINES.index(platform.machine())
    missing = _bpf(_RETURN, _FAIL | errno.ENOSYS)
    program = [_bpf(_LOAD, _ARCH), _bpf(_IF_EQUAL, _AUDIT_ARCH[machine], jump_true=1), missing]
    program += [_bpf(_LOAD, _NUMBER), _bpf(_IF_AT_LEAST, _X32_CALLS, jump_false=1), missing]
    for numbers in _MISSING.values():
        program += [_bpf(_IF_EQUAL, numbers[machine], jump_false=1), missing]
    for numbers in _MAKES_NAMESPACES.values():
        program += _refuse(numbers[machine], _IF_BITS, _CLONE_NEWUSER)
    program += _refuse(_SOCKET[machine], _IF_EQUAL, _AF_VSOCK)
    return b"".join([*program, _bpf(_RETURN, _ALLOW)])


def _refuse(call: int, test: int, first_argument: int) -> list[bytes]:
    return [
        _bpf(_IF_EQUAL, call, jump_false=4),
        _bpf(_LOAD, _FIRST_ARGUMENT),
        _bpf(test, first_argument, jump_false=1),
        _bpf(_RETURN, _FAIL | errno.EPERM),
        _bpf(_RETURN, _ALLOW),
    ]


def _bpf(operation: int, value: int, *, jump_true: int = 0, jump_false: int = 0) -> bytes:
    return struct.pack("HBBI", operation, jump_true, jump_false, value)
