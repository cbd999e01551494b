"""What people do to a tiny shell project, and what each of them should then see."""

import re
from dataclasses import dataclass, field

from tests.app.fix import scripts
from tests.world.github import WORKFLOW, Step
from tests.world.models import Reply, Usage

LEAKED = "ghp_" + "R4nd0mLe4k" * 3 + "T0k3n9"
"""Every failing job prints it."""
TOTAL = "echo $(($1 - $2))\n"
BROKEN = TOTAL.replace("-", "+")
ERROR = "total.sh:1: error: the total of 7 less 2 is 9, not 5"
FILES = {
    WORKFLOW: """\
name: CI
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: sh check.sh
""",
    "total.sh": TOTAL,
    "check.sh": """\
total=$(sh total.sh 7 2)
[ "$total" = 5 ] && exit
echo "total.sh:1: error: the total of 7 less 2 is $total, not 5"
exit 1
""",
}
GREEDY_USD = 0.5
"""What a repository allows an incident, where the model never stops."""
PRIVATE = {"customers.csv": "name,card\n"}

# What a person does while the model works, and the outcome that the fix must then have.
ON_A_PULL_REQUEST = {
    "force-push": (lambda pull: _rewrite(pull.repo, pull.head, BROKEN), "not_needed"),
    "merge": (lambda pull: pull.merge(), "not_needed"),
    "close": (lambda pull: pull.close(), "not_needed"),
    "cancel": (lambda pull: pull.comment("/autofix cancel"), "cancelled"),
    "delete the branch": (lambda pull: pull.repo.delete_branch(pull.head), "not_needed"),
}
ON_MAIN = {
    "purge a file from main": (lambda report: _rewrite(report.repo, "main", BROKEN), "fixed"),
    "take back a push to main": (lambda report: _rewrite(report.repo, "main", TOTAL), "not_needed"),
    "push to main": (lambda report: report.repo.commit("main", {"README.md": "Shop\n"}), "fixed"),
}
INTERRUPTIONS = ON_A_PULL_REQUEST | ON_MAIN


@dataclass
class Interruption:
    name: str
    conversation: object
    is_late: bool
    """Whether it comes with the model's last answer, too late for any webhook to tell of it."""
    has_happened: bool = False

    @property
    def outcome(self):
        return INTERRUPTIONS[self.name][1]

    def happen(self):
        if not self.has_happened:
            self.has_happened = True
            INTERRUPTIONS[self.name][0](self.conversation)


@dataclass
class Workload:
    github: object
    repositories: list
    red: list = field(default_factory=list)  # pull requests that are left failing
    green: list = field(default_factory=list)  # those that recover
    asked: dict = field(default_factory=dict)  # by hint, those on which a fix was asked for
    branches: dict = field(default_factory=dict)  # by repository, how its one issue should end
    interrupted: dict = field(default_factory=dict)  # by hint
    unasked: list = field(default_factory=list)

    @classmethod
    def on(cls, github, count):
        names = [f"owner{number % 3}/shop{number}" for number in range(count)]
        return cls(github, [github.create_repository(name, FILES) for name in names])

    def fix(self, number):
        self._ask(self._fail_a_pull(self._repository(number), number), f"ticket-{number}")

    def greedy_fix(self, number):
        files = FILES | {".github/autofix.yml": f"limits:\n  incident_usd: {GREEDY_USD}\n"}
        repo = self.github.create_repository(f"owner0/greedy{number}", files)
        self._ask(self._fail_a_pull(repo, number), f"greedy-{number}")

    def interrupted_fix(self, name, number):
        repo = self.github.create_repository(f"owner2/interrupted{number}", FILES)
        repo.push("start", repo.resolve("main"))
        repo.commit("main" if name in ON_MAIN else "change", {"total.sh": BROKEN, **PRIVATE})
        if name in ON_MAIN:
            run_checks(repo.start_run(), passing=False)
            self.unasked.append((f"ticket-{number}", name, repo))
        else:
            pull = repo.open_pull("change")
            run_checks(pull.start_run(), passing=False)
            self._ask_and_interrupt(f"ticket-{number}", name, pull)

    def ask_on_new_issues(self):
        """A fix of main is asked for on its issue, once Autofix has opened that."""
        for hint, name, repo in [each for each in self.unasked if each[2].issues]:
            self.unasked.remove((hint, name, repo))
            self._ask_and_interrupt(hint, name, repo.issues[0])

    def answer(self, request):
        interruption = self.interrupted.get(hint_of(request))
        if interruption and (request.tool_results or not interruption.is_late):
            interruption.happen()
        return answer(request)

    def recovery(self, number):
        pull = self._fail_a_pull(self._repository(number), number)
        pull.repo.commit(pull.head, {"total.sh": f"{TOTAL}# fixed\n"})
        run_checks(pull.start_run(), passing=True)
        self.red.remove(pull)
        self.green.append(pull)

    def broken_branch(self, number):
        repo = self.github.create_repository(f"owner1/branch{number}", FILES)
        repo.commit("main", {"total.sh": BROKEN})
        run_checks(repo.start_run(), passing=False)
        self.branches[repo] = "open"

    def fixed_branch(self, _):
        if repo := next((each for each, state in self.branches.items() if state == "open"), None):
            repo.commit("main", {"total.sh": TOTAL})
            run_checks(repo.start_run(), passing=True)
            self.branches[repo] = "closed"

    def _repository(self, number):
        return self.repositories[number % len(self.repositories)]

    def _fail_a_pull(self, repo, number):
        self.red.append(failing_pull(repo, f"change-{number}"))
        return self.red[-1]

    def _ask_and_interrupt(self, hint, name, conversation):
        self.interrupted[hint] = Interruption(name, conversation, len(self.interrupted) % 3 < 2)
        self._ask(conversation, hint)

    def _ask(self, pull, hint):
        self.asked[hint] = pull
        pull.comment(f"/autofix see {hint}")


def _rewrite(repo, branch, total):
    repo.commit(branch, {"total.sh": total, "NOTES.md": "Rewritten.\n"}, parent="start")


def failing_pull(repo, branch):
    repo.commit(branch, {"total.sh": f"{BROKEN}# {branch}\n"})
    pull = repo.open_pull(branch)
    run_checks(pull.start_run(), passing=False)
    return pull


def check_step(*, passing):
    output = "" if passing else f"using {LEAKED}\n{ERROR}\n"
    return Step("sh check.sh", output, exit_code=int(not passing))


def run_checks(run, *, passing):
    run.finish_job("test", "success" if passing else "failure", steps=[check_step(passing=passing)])
    run.finish()


def hint_of(request):
    return re.search(r"(ticket|greedy)-\d+", request.text)[0]


def answer(request):
    """Depends on the request alone, so it suits a run that starts over at any point."""
    if "greedy-" in request.text:
        return Reply(calls=[scripts.read("total.sh")], usage=Usage(1000, request.max_tokens))
    if "Your step: diagnose" in request.text:
        return scripts.diagnose("It adds.", files=["total.sh"])[0]
    edit, done = scripts.fix(scripts.edit("total.sh", "+", "-"), title="Subtract")
    return done if request.tool_results else edit
