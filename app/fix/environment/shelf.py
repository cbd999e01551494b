"""How built environments are named and described in the cache, and when they leave it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel

from app.domain.settings.environments import EnvironmentSettings
from app.fix.environment.cache import Cache
from app.fix.environment.inputs import Digests

_PREFIX = "environment-"
_LABEL = "label.json"


class Label(BaseModel):
    scope: str
    notes: list[str]
    """How set-up differed from CI."""
    sources: str
    """The digest of the sources that were there when it was built."""

    @classmethod
    def of(cls, entry: Path) -> "Label":
        return cls.model_validate_json((entry / _LABEL).read_bytes())

    def attach_to(self, entry: Path) -> None:
        (entry / _LABEL).write_text(self.model_dump_json())


@dataclass(frozen=True)
class Shelf:
    """Where one recipe's environments are kept."""

    cache: Cache
    scope: str
    identity: str
    """All that they depend on but the scope and the checkout's files."""
    digests: Digests
    max_seconds: float

    def key(self, *, by_sources: bool) -> str:
        sources = self.digests.sources if by_sources else ""
        facts = "\0".join([self.scope, self.identity, self.digests.dependencies, sources])
        return _PREFIX + sha256(facts.encode(errors="surrogateescape")).hexdigest()[:32]


def open_cache(settings: EnvironmentSettings, folder: Path) -> Cache:
    return Cache(folder, settings.cache_gb * 1024**3)


async def sweep_environments(
    settings: EnvironmentSettings, folder: Path, is_gone: Callable[[str], Awaitable[bool]]
) -> None:
    """Deletes those that are too old to be used, and those of a cache scope that `is_gone`.

    One that a run is using stays until a later sweep.
    """
    cache = open_cache(settings, folder)
    for key in cache.keys(_PREFIX):
        with cache.looking(key, settings.cache_hours * 3600) as entry:
            scope = Label.of(entry).scope if entry else None
        if scope is None or await is_gone(scope):
            await cache.delete(key)
