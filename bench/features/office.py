"""A running App with a past, and a repository in which things go wrong."""

from functools import partial
from itertools import count

from bench.features.inputs import Inputs
from bench.features.timing import Stopwatch
from bench.lists import fill
from tests.scenarios import chat, shop
from tests.scenarios.dashboard.team import in_store
from tests.stage import Stage
from tests.world.github import PullRequest

REPOSITORIES = 100
MEMBER = "U0BOB"
PATIENCE_SECONDS = 600


class Office:
    def __init__(self, stage: Stage, inputs: Inputs, watch: Stopwatch) -> None:
        self.stage, self.inputs, self.watch = stage, inputs, watch
        self.repo = stage.github.create_repository("acme/shop", inputs.project)
        self.channel = chat.open_channel(stage, repositories="acme/*")
        stage.slack.create_user("bob")
        stage.settings["slack"] |= {
            "channel": "#help",
            "pull_requests": True,
            "grants": [{"who": MEMBER, "repositories": "acme/*"}],
        }
        stage.settings["services"] = {"api": {"repository": "acme/shop"}}
        self.url = chat.serve(stage).url
        self.cookie = in_store(stage, partial(fill, inputs.size.incidents, REPOSITORIES))
        self._numbers = count()

    def new_name(self) -> str:
        """Of letters alone, since a fingerprint ignores numbers."""
        return "".join(chr(ord("a") + int(digit)) for digit in f"{next(self._numbers):04}")

    def open_pull(self, files: dict[str, str] | None = None) -> PullRequest:
        branch = self.new_name()
        files = (files or {"cart.py": shop.BROKEN_CART}) | {"branch.txt": branch}
        pull = shop.open_pull(self.repo, files, branch)
        self.settle()
        return pull

    def red_pull(self) -> PullRequest:
        pull = self.open_pull()
        pull.start_run().finish_job(
            "test", "failure", steps=self.inputs.failing_steps()
        ).run.finish()
        self.settle()
        return pull

    def pull_to_fix(self) -> PullRequest:
        """The model is ready to mend it."""
        self.stage.model.add(*shop.mend_discount())
        return self.red_pull()

    def settle(self) -> None:
        chat.rest(self.stage, PATIENCE_SECONDS)
        self.stage.settle(timeout=PATIENCE_SECONDS)
