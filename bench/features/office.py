"""A running App with a past, and a repository in which things go wrong."""

from functools import partial
from itertools import count

from app.store.keys import CHANGED_INCIDENTS, UNFINISHED_RUNS
from bench.features.history import fill
from bench.features.inputs import Inputs
from bench.features.timing import Stopwatch
from tests.scenarios import chat, shop
from tests.scenarios.dashboard.team import in_store
from tests.stage import Stage
from tests.world.github import PullRequest, WorkflowRun

REPOSITORIES = 100
MEMBER = "U0BOB"
PATIENCE_SECONDS = 600
BROKEN = {"cart.py": shop.BROKEN_CART}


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
        self.url = stage.serve("--role", "web").url
        stage.slack.sockets.wait_for_connection(1)
        self.cookie = in_store(stage, partial(fill, inputs.size.incidents, REPOSITORIES))
        stage.redis.delete(CHANGED_INCIDENTS, UNFINISHED_RUNS)  # The past leaves no work to do.
        stage.serve("--role", "worker")
        self._numbers = count()

    def new_name(self) -> str:
        """Of letters alone, since a fingerprint ignores numbers."""
        return "".join(chr(ord("a") + int(digit)) for digit in f"{next(self._numbers):04}")

    def open_pulls(self, number: int, files: dict[str, str] = BROKEN) -> list[PullRequest]:
        """Earlier ones are closed, so that no case pays for those before it."""
        for earlier in self.repo.pulls:
            if earlier.state == "open":
                earlier.close()
        branches = [self.new_name() for _ in range(number)]
        pulls = [shop.open_pull(self.repo, files | {"name": name}, name) for name in branches]
        self.settle()
        return pulls

    def fail(self, run: WorkflowRun, job: str = "test", test: str = "test_discount") -> None:
        run.finish_job(job, "failure", steps=self.inputs.failing_steps(test))
        run.finish()

    def red_pull(self) -> PullRequest:
        [pull] = self.open_pulls(1)
        self.fail(pull.start_run())
        self.settle()
        return pull

    def pull_to_fix(self) -> PullRequest:
        """The model is ready to fix it."""
        self.stage.model.add(*shop.fix_discount())
        return self.red_pull()

    def settle(self) -> None:
        chat.rest(self.stage, PATIENCE_SECONDS)
        self.stage.settle(timeout=PATIENCE_SECONDS)
