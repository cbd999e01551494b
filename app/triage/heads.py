"""Finds pull requests by their head commit, which GitHub cannot do for those from forks."""

from app.github.models import PullRequest
from app.project import Project

_READ_UNTIL = "heads-read-until"


async def note_head(project: Project, pull: PullRequest) -> None:
    await project.store.add_to_note(f"head-of:{pull.head.sha}", pull.number)


async def pulls_at(project: Project, commit: str) -> list[PullRequest]:
    """The open pull requests whose head this is."""
    if not await project.store.noted_all(f"head-of:{commit}"):
        await _note_new_heads(project)
    numbers = await project.store.noted_all(f"head-of:{commit}")
    pulls = [await project.read.pull(int(number)) for number in numbers]
    return [pull for pull in pulls if pull.is_open and pull.head.sha == commit]


async def _note_new_heads(project: Project) -> None:
    """Reads every open pull request the first time, and after that only those that have changed."""
    latest = read_until = float(await project.store.noted(_READ_UNTIL) or 0)
    async for pull in project.read.open_pulls():
        if (updated := pull.updated_at.timestamp()) < read_until:
            break
        latest = max(latest, updated)
        await note_head(project, pull)
    await project.store.note(_READ_UNTIL, str(latest))
