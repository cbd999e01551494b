"""Describes one incident: what failed, whose fault it is, and what to run next."""

from urllib.parse import quote

from app.domain.cases import Case, Verdict
from app.domain.incidents import CheckResult, Incident, PullState
from app.domain.repository import Repository
from app.report import markdown as md
from rules.evidence import Finding, excerpt_text

FINDINGS_LISTED = 5
JOBS_NAMED = 3


def verdict_of(case: Case, base: str) -> str:
    """The verdict in words. `base` is the base branch's name, as it should be shown."""
    return {
        Verdict.NEW: "new in this change",
        Verdict.UNSEEN: f"not seen on {base}",
        Verdict.SIMILAR: f"may differ from the failure on {base}",
        Verdict.INHERITED: f"already failing on {base}",
        Verdict.PERSISTENT: "keeps coming back",
        Verdict.FLAKY: "flaky",
        Verdict.INFRASTRUCTURE: "infrastructure",
    }[case.verdict]


def advice(case: Case, pull: PullState | None = None) -> str | None:
    source = case.incident.source
    retry = "Try `/autofix retry`." if source and source.actions else "Try running it again."
    match case.verdict:
        case Verdict.INHERITED if case.base and case.base.recovered_in:
            return "It has since been fixed there: update this branch."
        case Verdict.INHERITED if fix := case.open_fix:
            return f"{md.link(f'#{fix.number}', fix.url)} fixes it there."
        case Verdict.INHERITED:
            return "This change did not cause it. `/autofix` fixes it once, on that branch."
        case Verdict.SIMILAR:
            return (
                "The base branch has a failure like it, but the logs do not show that they are the "
                "same. It is not known whether this change caused it."
            )
        case Verdict.NEW | Verdict.UNSEEN if case.on_base and case.on_base.unseen:
            return _beyond_base(case.on_base.unseen, len(case.incident.failure.findings))
        case Verdict.FLAKY:
            return (
                f"It has failed and then passed on the same commit {md.times(case.flakes)}. {retry}"
            )
        case Verdict.INFRASTRUCTURE:
            return f"It looks like the runner or a service, not the code. {retry}"
        case Verdict.PERSISTENT:
            times = md.times(max(case.recent, case.incident.streak))
            return f"It has happened {times} lately, so a rerun is unlikely to be enough."
    lacks_access = ("secret-missing", "permission-")
    rules = [finding.rule for finding in case.incident.failure.findings]
    if pull and pull.untrusted and any(rule.startswith(lacks_access) for rule in rules):
        return "Runs for forks and for Dependabot get no Actions secrets, and a read-only token."
    return None


def _beyond_base(unseen: list[Finding], total: int) -> str:
    named = "; ".join(md.code(md.clip(each.message, 150)) for each in unseen[:FINDINGS_LISTED])
    more = f" and {len(unseen) - FINDINGS_LISTED} more" if len(unseen) > FINDINGS_LISTED else ""
    return f"The base branch has {total - len(unseen)} of these too, but not {named}{more}."


def can_be_fixed(case: Case) -> bool:
    """Whether `/autofix` is worth suggesting."""
    is_in_hand = case.open_fix or not all(run.finished for run in case.runs)
    is_in_code = case.incident.failure.in_code and case.verdict is not Verdict.FLAKY
    return case.incident.is_open and is_in_code and not is_in_hand


def commit_link(repository: Repository, commit: str) -> str:
    return md.link(md.code(commit[:7]), repository.commit_url(commit))


def jobs(case: Case) -> str:
    """Names the failing jobs. While a matrix runs the words stay the same, to spare edits."""
    source = case.incident.source
    showing = case.showing or ([source] if source else [])
    first = [result for result in showing if source and result.check == source.check]
    if len(showing) > 1 and not all(result.settled for result in showing):
        return f"{_job((first or showing)[0])} and other jobs"
    ordered = sorted(showing, key=lambda result: result.name)
    named = ", ".join(map(_job, ordered[:JOBS_NAMED]))
    return named + (f" and {len(ordered) - JOBS_NAMED} more" if len(ordered) > JOBS_NAMED else "")


def findings(incident: Incident, repository: Repository) -> str | None:
    found = incident.failure.findings
    if not found:
        return None
    commit = incident.source.head if incident.source else incident.evidence.commit
    commands = "\n".join(dict.fromkeys(each.next for each in found[:FINDINGS_LISTED] if each.next))
    run_next = commands and md.paragraphs("Run next:", md.block(md.clip(commands, 1000), "sh"))
    if len(found) == 1 and found[0].message in incident.failure.summary:
        place = _place(found[0], repository, commit)
        return f"At {place}. {run_next}".rstrip() if place else run_next
    listed = [
        f"{_place(each, repository, commit)} {md.prose(each.message, 300)}".lstrip()
        for each in found
    ]
    return md.paragraphs(md.bullets(listed, FINDINGS_LISTED), run_next)


def evidence(incident: Incident) -> str:
    known = incident.evidence
    repeats_summary = known.message.strip() == incident.failure.summary
    return md.paragraphs(
        md.prose(incident.gap or ""),
        md.block(known.message) if known.message and not repeats_summary else None,
        md.folded("Log excerpt", md.block(excerpt_text(known.excerpt))) if known.excerpt else None,
    )


def is_in_repository(path: str) -> bool:
    return not path.startswith(("/", "<")) and ".." not in path.split("/") and ":" not in path


def _job(result: CheckResult) -> str:
    return md.link(md.code(result.name), result.url)


def _place(finding: Finding, repository: Repository, commit: str) -> str:
    if not finding.path:
        return ""
    place = md.code(f"{finding.path}:{finding.line}" if finding.line else finding.path)
    anchor = f"#L{finding.line}" if finding.line else ""
    url = f"{repository.html_url}/blob/{commit}/{quote(finding.path)}{anchor}"
    return md.link(place, url if is_in_repository(finding.path) else None)
