"""Redis's contents as JSON, which no version of Redis can make unreadable."""

import subprocess

import httpx

READERS = {
    "string": lambda redis, key: redis.get(key).decode(),
    "set": lambda redis, key: sorted(member.decode() for member in redis.smembers(key)),
    "hash": lambda redis, key: _decoded(redis.hgetall(key)),
    "zset": lambda redis, key: {
        m.decode(): s for m, s in redis.zrange(key, 0, -1, withscores=True)
    },
    "stream": lambda redis, key: {n.decode(): _decoded(f) for n, f in redis.xrange(key)},
}
WRITERS = {
    "string": lambda redis, key, value: redis.set(key, value),
    "set": lambda redis, key, value: redis.sadd(key, *value),
    "hash": lambda redis, key, value: redis.hset(key, mapping=value),
    "zset": lambda redis, key, value: redis.zadd(key, value),
    "stream": lambda redis, key, value: [redis.xadd(key, f, n) for n, f in value.items()],
}


def dump(redis):
    kinds = {key.decode(): redis.type(key).decode() for key in sorted(redis.keys())}
    return {key: [kind, READERS[kind](redis, key)] for key, kind in kinds.items() if kind != "none"}


def restore(redis, keys):
    for key, (kind, value) in keys.items():
        WRITERS[kind](redis, key, value)


def autofix(stage, *arguments):
    command = [stage.program, *arguments]
    return subprocess.run(command, env=stage.variables, capture_output=True, text=True, check=True)


def api(stage, name):
    """A function that reads the API with a new token."""
    scopes = ("--scope", "read", "--scope", "operate", "--repository", "*")
    token = autofix(stage, "tokens", "create", name, *scopes).stdout.strip()

    def get(path):
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.get(stage.servers[-1].url + path, headers=headers).raise_for_status().json()

    return get


def _decoded(fields):
    return {name.decode(): value.decode() for name, value in fields.items()}
