"""What GitHub sets off. Each is timed from its webhooks until the last post, Slack's too."""

from collections.abc import Iterator
from contextlib import contextmanager

from bench.features.inputs import FAILED_TEST
from bench.features.local import UNTIDY
from bench.features.office import Office
from bench.features.timing import expect
from tests.scenarios import shop
from tests.world.github import PullRequest, Step

FIXED = "**Fixed.**"


class OnGitHub:
    def __init__(self, office: Office) -> None:
        self._office, self._repo, self._inputs = office, office.repo, office.inputs

    def play(self) -> None:
        case = self._office.watch.case
        case("Webhook: a failed job, to its comment", self._failed_legs, 1)
        case("Webhook: a failed matrix, to its comment", self._failed_legs, self._inputs.size.runs)
        case("Webhook: one failure on many pull requests", self._shared_failure)
        case("Webhook: a passing job, to all green", self._recovery)
        case("Webhook: another CI's check and status", self._other_ci)
        case("Webhook: a failed branch, to its issue", self._failed_branch)
        case("Webhook: a failed deployment, to its issue", self._failed_deployment)
        case("Comment: /autofix help", self._command, "help", "/autofix retry")
        case("Comment: /autofix explain", self._command, "explain", FAILED_TEST)
        case("Comment: /autofix issue", self._command, "issue", "/issues/")
        case("Comment: /autofix retry", self._retry)
        case("Comment: /autofix cancel", self._command, "cancel", "No fix is in progress")
        case("Comment: /autofix, by two prompts", self._fix)
        case("Comment: /autofix on a bug report, by three", self._fix_a_bug)
        case("Comment: /autofix, by a remedy, and apply", self._remedy)

    @contextmanager
    def _delivering(self) -> Iterator[None]:
        """What happens inside is not timed: only Autofix's answer to it is."""
        webhooks = self._office.stage.github.webhooks
        webhooks.hold()
        yield
        with self._office.watch.running():
            webhooks.release()
            self._office.settle()

    def _failed_legs(self, legs: int) -> None:
        [pull] = self._office.open_pulls(1)
        with self._delivering():
            run = pull.start_run()
            for leg in range(legs):
                run.finish_job(f"test ({leg})", "failure", steps=self._inputs.failing_steps())
            run.finish()
        expect(FAILED_TEST, _said_in(pull))

    def _shared_failure(self) -> None:
        pulls = self._office.open_pulls(self._inputs.size.runs)
        with self._delivering():
            for pull in pulls:
                shop.fail(pull.start_run())
        for pull in pulls:
            expect(FAILED_TEST, _said_in(pull))

    def _recovery(self) -> None:
        pull = self._office.red_pull()
        with self._delivering():
            self._repo.commit(pull.head, {"cart.py": shop.CART})
            shop.succeed(pull.start_run())
        expect("All green", _said_in(pull))

    def _other_ci(self) -> None:
        [pull] = self._office.open_pulls(1)
        text = self._inputs.chatter[:60_000] + shop.failing_test().output
        with self._delivering():
            output = {"title": "Failed", "summary": "1 failed", "text": text}
            self._repo.report_check(pull.head, "build", "failure", output=output)
            self._repo.report_status(pull.head, "jenkins", "error", "Build 12 failed")
        expect("2 failures", _said_in(pull))

    def _failed_branch(self) -> None:
        test = f"test_{self._office.new_name()}"
        with self._delivering():
            self._office.fail(self._repo.start_run(), test, test)
        expect(test, [issue.title + issue.body for issue in self._repo.issues])

    def _failed_deployment(self) -> None:
        environment = self._office.new_name()
        with self._delivering():
            run = self._repo.start_run(event="workflow_dispatch")
            steps = [
                Step(
                    "./deploy.sh",
                    f"{self._inputs.chatter}Error: {environment} is unknown\n",
                    exit_code=1,
                )
            ]
            job = run.finish_job(environment, "failure", steps=steps)
            self._repo.deploy(environment).report("failure", job=job)
            run.finish()
        expect(environment, [issue.title + issue.body for issue in self._repo.issues])

    def _command(self, verb: str, wanted: str) -> None:
        pull = self._office.red_pull()
        with self._delivering():
            pull.comment(f"/autofix {verb}")
        expect(wanted, _said_in(pull))

    def _retry(self) -> None:
        pull = self._office.red_pull()
        with self._delivering():
            pull.comment("/autofix retry")
        expect("queued", self._repo.runs[-1].status)

    def _fix(self) -> None:
        pull = self._office.pull_to_fix()
        with self._delivering():
            pull.comment("/autofix")
        expect(FIXED, _said_in(pull))

    def _fix_a_bug(self) -> None:
        self._office.stage.model.add(*shop.fix_average())
        issue = self._repo.open_issue("An empty cart crashes", "`average([])` divides by zero.")
        with self._delivering():
            issue.comment("/autofix")
        expect(FIXED, _said_in(issue))

    def _remedy(self) -> None:
        [pull] = self._office.open_pulls(1, UNTIDY)
        pull.start_run().execute()
        self._office.settle()
        with self._office.watch.running():
            for words in ("/autofix", "/autofix apply"):
                pull.comment(words)
                self._office.settle()
        expect("RATE = 20", self._repo.read("tax.py", pull.head))


def _said_in(conversation: PullRequest) -> str:
    return "\n".join(comment.body for comment in conversation.app_comments)
