import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.demo import sample
from tests.demo.screen import Screen
from tests.scenarios.shop import BROKEN_CART
from tests.stage import Stage
from tests.world.github import Step
from tests.world.github.logs import workspace_of

MODEL_KEYS = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY")
MODEL_VARIABLES = (*MODEL_KEYS, "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL")
LONGEST_FIX_SECONDS = 1800


class Demo:
    def __init__(self, stage, *, live):
        self.stage, self.screen = stage, Screen()
        if live:
            for name in MODEL_VARIABLES:
                stage.variables[name] = os.environ.get(name, "")
        else:
            stage.model.add(*sample.DISCOUNT_SCRIPT, *sample.HEALTH_SCRIPT)
        self.screen.heading("Autofix")
        self.screen.say(
            "Real: `autofix serve`, Redis, git, the sandbox, the failing checks and the proof.\n"
            "Stand-ins on this machine: GitHub and Slack."
        )
        self.screen.say(
            "The model is real, and its calls are charged to your key."
            if live
            else "The model is scripted: its answers were written beforehand. "
            "`--live` with a key uses a real one.",
            "bold yellow",
        )
        stage.serve()
        self.repo = stage.github.create_repository("acme/shop", sample.FILES)
        self.repo.start_run().execute()

    def failed_check(self):
        self.screen.heading("1. A pull request's check fails, and Autofix explains it")
        self.repo.commit("discounts", {"cart.py": BROKEN_CART}, "Rework discounts")
        pull = self.repo.open_pull("discounts", "Rework discounts")
        pull.start_run().execute()
        self.stage.settle()
        self.screen.github(f"Comment on #{pull.number}", pull.app_comments[0].body)
        self.screen.heading("2. /autofix")
        self._fix(pull)

    def failed_deployment(self):
        self.screen.heading("3. A deployment fails twice, and gets one issue")
        for _ in range(2):
            self._deploy()
        [issue] = self.repo.issues
        self.screen.github(f"Issue #{issue.number}: {issue.title}", issue.body)
        self.screen.heading("4. /autofix on the issue: diagnose, reproduce, fix")
        self._fix(issue).merge()
        self.screen.heading("5. A person merges, the next deployment works")
        self._deploy()
        self.screen.say(f"Issue #{issue.number} is {issue.state}.")
        self.screen.slack("Slack, #production", self.stage.channels["production"].threads[0])

    def _fix(self, conversation):
        self.screen.say(f"A maintainer comments on #{conversation.number}: /autofix", "bold")
        known = len(self.repo.pulls)
        conversation.comment("/autofix")
        self._follow_run()
        if len(self.repo.pulls) == known:
            self.screen.github("The run ended", conversation.app_comments[0].body)
            sys.exit(1)
        fix = self.repo.pulls[-1]
        diff = self.repo.diff(fix.base, fix.head)
        title = f"Pull request #{fix.number} into {fix.base}: {fix.title}"
        self.screen.github(title, f"{fix.body}\n\n```diff\n{diff}```")
        return fix

    def _follow_run(self):
        redis, pattern = self.stage.redis, "autofix:*:transcript:*"
        earlier, position = set(redis.keys(pattern)), "0"

        def show_progress():
            nonlocal position
            for stream in set(redis.keys(pattern)) - earlier:
                for entry, turn in redis.xrange(stream, f"({position}"):
                    position = entry.decode()
                    if turn[b"role"] == b"autofix":
                        self.screen.say(
                            f"  {turn[b'step'].decode():10}{turn[b'text'].decode()}", "dim"
                        )

        self.stage.settle(timeout=LONGEST_FIX_SECONDS, meanwhile=show_progress)

    def _deploy(self):
        """Really starts the service at main, as a deploy job's smoke test would."""
        run = self.repo.start_run(workflow=sample.DEPLOY)
        with TemporaryDirectory() as folder:
            self.repo.git.check_out(run.sha, Path(folder))
            started = subprocess.run(
                [sys.executable, "server.py"],
                cwd=folder,
                capture_output=True,
                text=True,
                check=False,
            )
        output = (started.stdout + started.stderr).replace(folder, workspace_of(run))
        state = "failure" if started.returncode else "success"
        step = Step("./deploy.sh production", output, started.returncode)
        job = run.finish_job("deploy", state, steps=[step])
        self.repo.deploy().report(
            state, "The health check failed" * bool(started.returncode), job=job
        )
        run.finish()
        self.stage.settle()


def main():
    parser = argparse.ArgumentParser(prog="./run demo", description="Needs no account.")
    parser.add_argument("--live", action="store_true", help="use the model whose key is set")
    live = parser.parse_args().live
    if live and not any(map(os.environ.get, MODEL_KEYS)):
        parser.error(f"--live needs {' or '.join(MODEL_KEYS)}")
    started = time.monotonic()
    with TemporaryDirectory() as folder, Stage(Path(folder)) as stage:
        stage.settings["slack"]["routes"] = [{"environment": "*", "channel": "#production"}]
        demo = Demo(stage, live=live)
        demo.failed_check()
        demo.failed_deployment()
    demo.screen.say(f"\nThat took {time.monotonic() - started:.0f} s. docs/setup.md is next.")


main()
