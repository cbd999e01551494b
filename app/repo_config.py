"""Reads a repository's `.github/autofix.yml`, always from its default branch."""

from app.context import RepoContext
from app.domain.posts import CONFIG_ISSUE
from app.queue.jobs import JobKind
from app.settings.loading import SettingsError, load_yaml
from app.settings.repository import CONFIG_PATH, RepositoryConfig


async def read_config(repo: RepoContext) -> RepositoryConfig:
    """Raises SettingsError for a wrong file, which is also reported in one issue."""
    content = await repo.read.file(CONFIG_PATH)
    try:
        config = load_yaml(RepositoryConfig, content or b"", CONFIG_PATH)
    except SettingsError as error:
        await _report_problem(repo, repo.redactor.redact(str(error)))
        raise
    await _report_problem(repo, "")
    return config


async def triage_config(repo: RepoContext, commit: str) -> RepositoryConfig:
    """The parts that triage needs, read once for all of this commit's results."""
    cached = repo.store.triage_config(commit)
    if (config := await cached.get()) is None:
        whole = await read_config(repo)
        config = RepositoryConfig(rules=whole.rules, automatic=whole.automatic, limits=whole.limits)
        await cached.set(config)
    return config


async def _report_problem(repo: RepoContext, problem: str) -> None:
    if (await repo.store.config_problem.get() or "") != problem:
        await repo.store.config_problem.set(problem)
        await repo.jobs.wake(JobKind.ISSUE, CONFIG_ISSUE)
