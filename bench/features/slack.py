"""What people ask for in Slack."""

from bench.features.inputs import FAILED_TEST
from bench.features.office import MEMBER, Office
from bench.features.timing import expect
from tests.scenarios.chat import conclude, look


class InSlack:
    def __init__(self, office: Office) -> None:
        self._office, self._slack, self._channel = office, office.stage.slack, office.channel

    def play(self) -> None:
        self._office.watch.case("Slack: a question, with a look at a log", self._question)
        self._office.watch.case("Slack: the Fix button", self._fix)

    def _question(self) -> None:
        office = self._office
        office.red_pull()
        log = f"github log {office.repo.full_name} {office.repo.runs[-1].jobs[0].id}"
        office.stage.model.add(look(log), conclude("The sign.", seen=[FAILED_TEST]))
        with office.watch.running():
            self._slack.mention(self._channel, "Why is it red?", by=MEMBER)
            office.settle()
        expect("The sign.", vars(self._channel.messages[-1]))

    def _fix(self) -> None:
        pull, thread = self._office.pull_to_fix(), self._channel.threads[-1]
        with self._office.watch.running():
            self._slack.press(self._channel, thread, thread.buttons["Fix this"], by=MEMBER)
            self._office.settle()
        expect("**Fixed.**", pull.app_comments[0].body)
