"""The real `autofix serve`, in a process of its own, among the stand-ins."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import redis
import yaml

from app.queue.jobs import QueueName
from app.store.keys import UNFINISHED_RUNS
from tests.forked import ForkedAutofix
from tests.world.github import GitHub
from tests.world.models import ScriptedModel
from tests.world.server import wait_until
from tests.world.slack import Slack

MANIFEST = yaml.safe_load((Path(__file__).parents[1] / "manifest.yml").read_text())
TOOLS = Path(sys.executable).parent
CHANNELS = ("ci", "payments", "production")


class Server:
    """One `autofix serve` process. With no `program` it is forked, and calls `prepare` first."""

    def __init__(self, program, variables, log, *arguments, prepare=None):
        self.log, arguments = log, ["serve", "--port", "0", *arguments]
        with log.open("w") as output:
            self.process = (
                subprocess.Popen(
                    [program, *arguments],
                    env=variables,
                    cwd=log.parent,
                    stdout=output,
                    stderr=output,
                )
                if program
                else ForkedAutofix(arguments, variables, log, prepare)
            )
        ready = r"workers started()" if "worker" in arguments else r'"url": "([^"]+)"'
        self.url = wait_until(lambda: self._find(ready), "the server to start", 60)[1]

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()

    def _find(self, pattern):
        if self.process.poll() is not None:
            raise RuntimeError(f"autofix serve has stopped:\n{self.log.read_text()}")
        return re.search(pattern, self.log.read_text())


class Stage(ExitStack):
    def __init__(self, folder, *, forks=False):
        super().__init__()
        self._forks = forks
        self.folder, self.data = folder, folder / "data"
        self.program = TOOLS / "autofix"
        self.github = self.enter_context(
            GitHub(MANIFEST["default_permissions"], MANIFEST["default_events"])
        )
        self.slack = self.enter_context(Slack())
        self.channels = {name: self.slack.create_channel(name) for name in CHANNELS}
        self.model = self.enter_context(ScriptedModel([]))
        self.settings = {"slack": {"channel": "#ci"}, "worker": {"drain_seconds": 1}}
        self.variables = {
            "PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(Path.home()),
            "AUTOFIX_DATA_DIR": str(self.data),
            "AUTOFIX_GITHUB_APP_ID": str(self.github.app.id),
            "AUTOFIX_GITHUB_PRIVATE_KEY": self.github.app.private_key,
            "AUTOFIX_GITHUB_WEBHOOK_SECRET": self.github.app.webhook_secret,
            "AUTOFIX_GITHUB_CLIENT_ID": self.github.app.client_id,
            "AUTOFIX_GITHUB_CLIENT_SECRET": self.github.sign_in.client_secret,
            "AUTOFIX_GITHUB_API_URL": self.github.api_url,
            "AUTOFIX_SLACK_API_URL": self.slack.api_url,
            "SLACK_BOT_TOKEN": self.slack.token,
            "ANTHROPIC_API_KEY": self.model.key,
            "ANTHROPIC_BASE_URL": self.model.url,
        }
        self.servers = []
        self.redis = None

    def serve(self, *arguments):
        self.data.mkdir(exist_ok=True)
        (self.data / "autofix.yml").write_text(yaml.safe_dump(self.settings))
        log = self.folder / f"serve-{len(self.servers)}.log"
        server = Server(None if self._forks else self.program, self.variables, log, *arguments)
        self.servers.append(server)
        self.callback(server.stop)
        if server.url:
            self.github.webhooks.url = f"{server.url}/webhooks/github"
            if "AUTOFIX_GITHUB_CLIENT_ID" in self.variables:  # The App was made by hand.
                self.github.app.callback_urls = [f"{server.url}/sign-in/callback"]
        self.redis = self.redis or self._connect()
        return server

    def settle(self, *, fixes=True, slack=True, timeout=120, meanwhile=lambda: None):
        """Waits until Autofix has nothing left to do, of what it has been told."""
        watched = [
            QueueName.QUICK,
            *([QueueName.FIXES, UNFINISHED_RUNS] * fixes),
            *([QueueName.SLACK] * slack),
        ]

        def is_idle():
            sent = len(self.github.webhooks.deliveries)
            self.github.webhooks.wait()
            idle = not self.redis.exists(*watched) and sent == len(self.github.webhooks.deliveries)
            meanwhile()
            time.sleep(0 if idle else 0.03)
            return idle

        try:
            wait_until(is_idle, "Autofix to finish", timeout)
        except TimeoutError as error:
            error.add_note(self.logs)
            raise

    @property
    def logs(self):
        return "".join(server.log.read_text() for server in self.servers)

    def _connect(self):
        if url := self.variables.get("AUTOFIX_REDIS_URL"):
            return self.enter_context(redis.Redis.from_url(url))
        folder = os.open(self.data / "redis", os.O_PATH)
        self.callback(os.close, folder)
        return self.enter_context(
            redis.Redis(unix_socket_path=f"/proc/self/fd/{folder}/redis.sock")
        )
