"""`autofix` in a process of its own, forked from one that has done its imports already.

They take longer than most scenarios do.
"""

import multiprocessing
import os
import pkgutil
import sys
from functools import cache

import app


class ForkedAutofix:
    """As much of a `subprocess.Popen` as a server needs."""

    def __init__(self, arguments, variables, log, prepare=None):
        self._process = _forker().Process(target=_run, args=(arguments, variables, log, prepare))
        self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill

    def poll(self):
        return self._process.exitcode

    def send_signal(self, signal):
        if self.poll() is None:
            os.kill(self.pid, signal)

    def wait(self, timeout):
        self._process.join(timeout)
        if self.poll() is None:
            raise TimeoutError(f"autofix did not stop within {timeout} s.")
        return self.poll()


@cache
def _forker():
    forker = multiprocessing.get_context("forkserver")
    modules = [module.name for module in pkgutil.walk_packages(app.__path__, "app.")]
    forker.set_forkserver_preload([*modules, "tests.preloaded"])
    return forker


def _run(arguments, variables, log, prepare):
    from app.entrypoints.cli import main

    with log.open("a") as output:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(output.fileno(), stream.fileno())
    os.chdir(log.parent)
    os.environ.clear()
    os.environ.update(variables)
    sys.argv[1:] = arguments
    if prepare:
        prepare()
    main()
