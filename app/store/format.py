"""The version of what is stored, so that no release misreads another's data."""

from redis.asyncio import Redis

from app.settings.loading import SettingsError
from app.store.connection import PREFIX

FORMAT = 2
KEY = f"{PREFIX}format"

# Format 2 only adds to format 1, whose records are read with defaults and rewritten as they
# change. The new number keeps out the earlier release, which would drop or refuse the additions.
MIGRATE = """
local stored = redis.call('GET', KEYS[1])
if stored and stored ~= '1' then return stored end
redis.call('SET', KEYS[1], ARGV[1])
return ARGV[1]
"""


class FormatError(SettingsError):
    """The store is another release's."""


async def check_format(redis: Redis) -> None:
    """Marks an empty store as this release's, and migrates an earlier release's."""
    stored = await redis.get(KEY)
    if stored in (None, b"1"):
        stored = await redis.register_script(MIGRATE)([KEY], [FORMAT])
    if (version := stored.decode(errors="replace")) != str(FORMAT):
        raise FormatError(
            f"Redis holds data in format {version}, and this release of Autofix reads format "
            f"{FORMAT}. Run the release that wrote it, or a later one."
        )
