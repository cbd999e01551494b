"""What must hold after a fault run. Each function gives its breaches, as sentences."""

from collections import Counter, defaultdict
from http import HTTPStatus
from itertools import pairwise

from app.domain.fix import Outcome
from app.domain.runs import BRANCH_PREFIX
from app.report.markdown import marker_of
from app.runs.job import MOST_STARTS
from app.store.credit import MICRO
from rules.patch import parse_patch
from tests.faults.run import CREDIT_USD, PRICE
from tests.faults.workload import GREEDY_USD, hint_of
from tests.formats.kinds import NEVER_EXPIRING, matching

TAKEOVER_SECONDS = 60


def no_delivery_is_lost(record):
    """Each that was acknowledged was handled, and people see the outcome of all of them."""
    acknowledged = {each.guid for each in record.deliveries if each.status == HTTPStatus.ACCEPTED}
    breaches = [f"Delivery {guid} was never handled." for guid in acknowledged - record.handled]
    workload = record.workload
    wrong = [pull for pull in workload.red if "is 9, not 5" not in _status(pull)]
    # One that recovered before Autofix heard of it gets no comment.
    wrong += [pull for pull in workload.green if _status(pull) and "All green" not in _status(pull)]
    breaches += [f"{pull.html_url} says {_status(pull)!r}." for pull in wrong]
    for repo, state in workload.branches.items():
        states = [issue.state for issue in repo.issues] or ["closed"]
        if states[0] != state:
            breaches.append(f"{repo} should have an issue that is {state}.")
    breaches += [f"{repo} has no issue." for _, _, repo in workload.unasked]
    hints = {run.hint for run in record.runs}
    return breaches + [
        f"No run is for {hint}." for hint in workload.asked if f"see {hint}" not in hints
    ]


def no_write_is_repeated(record):
    made = Counter()
    workload = record.workload
    for repo in {
        *workload.repositories,
        *workload.branches,
        *(each.repo for each in [*workload.red, *workload.asked.values()]),
    }:
        made.update(f"an issue in {repo}" for _ in repo.issues)
        for conversation in repo.numbered:
            markers = (marker_of(comment.body) for comment in conversation.app_comments)
            made.update(f"the comment {marker} on {conversation.html_url}" for marker in markers)
        made.update(f"a fix for {p.base} in {repo}" for p in repo.pulls if p.base != "main")
        for check in repo.app_checks:
            made[f"a check on {check.sha} in {repo}"] += 1
            made.update(f"the annotation {each} of {check.url}" for each in check.annotations)
    made.update(f"a run for {run.hint}" for run in record.runs)
    for message in record.slack_messages:
        made[f"the Slack message {message.metadata}"] += 1
    return [f"There are {count} of {what}." for what, count in made.items() if count > 1]


def no_budget_is_passed(record):
    """By the provider's own bill."""
    bills = {hint: sum(costs) / MICRO for hint, costs in _bills(record).items()}
    breaches = [f"{hint} cost US${usd}." for hint, usd in bills.items() if usd > GREEDY_USD]
    on_credit = {entry["run"] for entry in record.ledger if entry.get("paid_from")}
    prepaid = sum(bills.get(_hint(run), 0) for run in record.runs if run.id in on_credit)
    if prepaid > CREDIT_USD or record.balance < 0:
        breaches.append(f"US${prepaid} was spent of a credit of US${CREDIT_USD}.")
    return breaches


def the_ledger_equals_the_bill(record):
    """Call for call. Only one that a kill or a person cut off may stand at its reserve."""
    breaches, bills = [], _bills(record)
    for run in record.runs:
        entries = [entry for entry in record.ledger if entry.get("run") == run.id]
        settled = Counter(int(e["amount"]) for e in entries if e["kind"] == "settled")
        del settled[0]  # The provider answered with an error.
        held = [int(entry["amount"]) for entry in entries if entry["kind"] == "held"]
        billed = Counter(bills[_hint(run)])
        unsettled = list((billed - settled).elements())
        if settled - billed or len(unsettled) > len(held) or sum(unsettled) > sum(held):
            breaches.append(f"Run {run.id} was billed {billed}, and charged {settled} and {held}.")
        cut_off = sum(_met_a_kill(record, each) for each in _attempts(record, run))
        if len(held) > cut_off + (_hint(run) in record.workload.interrupted):
            breaches.append(f"Run {run.id} has calls at their reserve that no kill cut off.")
    charges = [entry for entry in record.ledger if entry["kind"] != "added"]
    if record.counted != sum(int(entry["amount"]) for entry in charges):
        breaches.append("The day's spending is not the ledger's sum.")
    prepaid = sum(int(entry["amount"]) for entry in charges if entry["paid_from"])
    if record.balance != round(CREDIT_USD * MICRO) - prepaid:
        breaches.append("The balance is not what the ledger leaves.")
    return breaches


def every_run_has_its_outcome(record):
    """The one that it would have had without faults, unless it was broken off too often."""
    breaches = []
    for run in record.runs:
        pull = record.workload.asked[_hint(run)]
        expected = {Outcome.OVER_BUDGET, Outcome.NO_CREDIT} if "greedy" in run.hint else {"fixed"}
        if interruption := record.workload.interrupted.get(_hint(run)):
            expected = {interruption.outcome}
        if sum(_met_a_kill(record, attempt) for attempt in _attempts(record, run)) >= MOST_STARTS:
            expected.add(Outcome.FAILED)
        if run.outcome not in expected:
            reason = run.result and run.result.reason
            breaches.append(f"Run {run.id} ended as {run.outcome}: {reason}")
        fixes = [
            fix for fix in pull.repo.pulls if fix.head == BRANCH_PREFIX + run.id and fix.labels
        ]
        if run.outcome is Outcome.FIXED and not (fixes and "**Fixed.**" in _status(pull)):
            breaches.append(f"{pull.html_url} does not show its fix: {_status(pull)!r}")
        if "Working on a fix" in _status(pull):
            breaches.append(f"{pull.html_url} still says that a fix is under way.")
    return breaches


def every_published_diff_is_a_proven_patch_on_a_current_base(record):
    """People act only before a fix is published, so its base must still be current at the end."""
    runs = {BRANCH_PREFIX + run.id: run for run in record.runs}
    repositories = {conversation.repo for conversation in record.workload.asked.values()}
    branches = {
        name for repo in repositories for name in repo.branches if name.startswith(BRANCH_PREFIX)
    }
    breaches = [
        f"{name} has no pull request."
        for name in branches - {fix.pull.head for fix in record.fixes}
    ]
    for fix in record.fixes:
        pull, run = fix.pull, runs[fix.pull.head]
        is_wanted = record.workload.asked[_hint(run)].state == "open"
        if run.outcome is not Outcome.FIXED or fix.parents != [run.target.head]:
            breaches.append(f"{pull.html_url} was not proven on its parent.")
        elif fix.parents != [pull.repo.branches.get(pull.base)] or not is_wanted:
            breaches.append(f"{pull.html_url} is for a base that is not current.")
        elif _edits(fix.diff) != _edits(run.result.patch):
            breaches.append(f"{pull.html_url} differs from its proven patch.")
    return breaches


def no_secret_gets_out(record):
    return [
        f"{secret[:8]}... is in {place}."
        for place, text in record.texts.items()
        for secret in record.secrets
        if secret in text
    ]


def a_run_has_one_worker_and_soon_another(record):
    overlaps = [
        f"Two workers had run {one.run} at once."
        for one, later in pairwise(record.attempts)
        if one.run == later.run and later.start < one.end
    ]
    slow = [seconds for seconds in takeovers(record) if seconds > TAKEOVER_SECONDS]
    return overlaps + [f"A killed worker's run waited {seconds:.0f} s." for seconds in slow]


def every_key_expires_or_is_bounded(record):
    unknown = (key for key in record.lasting_keys if not matching(NEVER_EXPIRING, key))
    return [f"{key} never expires." for key in unknown]


def nothing_crashes(record):
    lines = record.texts["the logs"].split("\n")
    errors = [line for line in lines if '"level": "error"' in line or line.startswith("Traceback")]
    return [*record.problems, *errors]


INVARIANTS = (
    no_delivery_is_lost,
    no_write_is_repeated,
    no_budget_is_passed,
    the_ledger_equals_the_bill,
    every_run_has_its_outcome,
    every_published_diff_is_a_proven_patch_on_a_current_base,
    no_secret_gets_out,
    a_run_has_one_worker_and_soon_another,
    every_key_expires_or_is_bounded,
    nothing_crashes,
)


def takeovers(record):
    """Seconds from a worker's death until its run goes on elsewhere, less those without Redis."""
    outages = record.without_redis
    return [
        later.start
        - one.end
        - sum(max(0, min(back, later.start) - max(away, one.end)) for away, back in outages)
        for one, later in pairwise(record.attempts)
        if one.run == later.run and one.was_killed
    ]


def _bills(record):
    """By hint, what each answered call cost, in millionths of a dollar."""
    bills = defaultdict(list)
    for request in record.model_requests:
        if usage := request.usage:
            cost = usage.all_input * PRICE["input"] + usage.output * PRICE["output"]
            bills[hint_of(request)].append(cost)
    return bills


def _edits(patch):
    return [(file.path, file.removed, file.added) for file in parse_patch(patch)]


def _hint(run):
    return run.hint.removeprefix("see ")


def _attempts(record, run):
    return [attempt for attempt in record.attempts if attempt.run == run.id]


def _met_a_kill(record, attempt):
    return any(what != "web" and attempt.start <= at <= attempt.end for what, at in record.kills)


def _status(pull):
    return next((c.body for c in pull.app_comments if marker_of(c.body) == "status"), "")
