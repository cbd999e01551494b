"""The version of what is stored, so that no release misreads another's data."""

from redis.asyncio import Redis

from app.domain.incidents import MergeQueueEntry
from app.settings.loading import SettingsError
from app.store.keys import PREFIX
from app.store.repository import RepositoryStore

FORMAT = 2
KEY = f"{PREFIX}format"

# Format 1's records are read with defaults, and rewritten as they change. The new number keeps out
# the earlier release, which would drop or refuse what has been added to them.
MARK = """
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
        await _copy_merge_queues(redis)
        stored = await redis.register_script(MARK)([KEY], [FORMAT])
    if (version := stored.decode(errors="replace")) != str(FORMAT):
        raise FormatError(
            f"Redis holds data in format {version}, and this release of Autofix reads format "
            f"{FORMAT}. Run the release that wrote it, or a later one."
        )


async def _copy_merge_queues(redis: Redis) -> None:
    """Format 1 held each entry as three words. Its keys are left to expire, so this can rerun."""
    async for key in redis.scan_iter(f"{PREFIX}*:note:queued-behind:*", count=10_000, _type="zset"):
        _, repository, *_, ahead = key.decode().split(":")
        queue = RepositoryStore(redis, int(repository)).queued_behind(ahead)
        for entry in await redis.zrange(key, 0, -1):
            pull, head, commit = entry.decode().split()
            await queue.add(MergeQueueEntry(pull=int(pull), head=head, commit=commit))
