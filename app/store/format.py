"""The version of what is stored, so that no release misreads another's data."""

from redis.asyncio import Redis

from app.domain.settings.loading import SettingsError
from app.store.connection import PREFIX

FORMAT = 1
KEY = f"{PREFIX}format"


class FormatError(SettingsError):
    """The store is another release's."""


async def check_format(redis: Redis) -> None:
    """Marks an empty store as this release's."""
    while (stored := await redis.get(KEY)) is None:
        await redis.set(KEY, FORMAT, nx=True)
    if (version := stored.decode(errors="replace")) != str(FORMAT):
        raise FormatError(
            f"Redis holds data in format {version}, and this release of Autofix reads format "
            f"{FORMAT}. Run the release that wrote it, or a later one."
        )
