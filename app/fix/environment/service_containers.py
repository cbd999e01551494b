"""Shell lines that start a job's servers around a command.

Postgres keeps its data in the workspace's home, so each copy starts from what set-up left there.
"""

from collections.abc import Sequence
from shlex import quote

from app.domain.recipe import ServiceContainer

NOT_STARTED = 97
KEEP_DATABASES = "[ ! -d ~/.job/postgres ] || cp -a ~/.job/postgres ~/.job/postgres.kept"
RESTORE_DATABASES = """\
rm -rf ~/.job/postgres
[ ! -d ~/.job/postgres.kept ] || mv ~/.job/postgres.kept ~/.job/postgres"""


def starting(services: Sequence[ServiceContainer]) -> list[str]:
    """Lines for the top of a command. A server that does not start ends it, showing its log."""
    starters = {"postgres": _postgres, "redis": _redis}
    lines = [
        f"( set -e\n{starters[service.name](service)}\n) </dev/null >~/.job/service.log 2>&1\n"
        f"[ $? = 0 ] || {{ cat ~/.job/service.log; echo The service {service.name} did not start.;"
        f" exit {NOT_STARTED}; }}"
        for service in services
    ]
    if any(service.name == "postgres" for service in services):
        stop = 'for data in ~/.job/postgres/*; do pg_ctl stop -s -m fast -D "$data"; done'
        lines.append(f"trap {quote(stop + ' >/dev/null 2>&1')} EXIT")
    return lines


def _postgres(service: ServiceContainer) -> str:
    """Any password is accepted. pg_ctl would do the waiting, but only in steps of 100 ms."""
    user = service.environment.get("POSTGRES_USER") or "postgres"
    database = service.environment.get("POSTGRES_DB") or user
    client = f"-h 127.0.0.1 -p {service.port} -U {quote(user)}"
    return f"""\
data=~/.job/postgres/{service.port}
[ -d "$data" ] || {{ new=1; initdb -D "$data" -U {quote(user)} -A trust -E UTF8 --no-sync; }}
chmod 700 "$data"
rm -f "$data/postmaster.pid"
postgres -D "$data" -p {service.port} -k /tmp -F -c dynamic_shared_memory_type=mmap &
until grep -qs '^ready' "$data/postmaster.pid"; do kill -0 $!; sleep 0.02; done
[ -z "$new" ] || [ {quote(database)} = postgres ] || createdb {client} -- {quote(database)}"""


def _redis(service: ServiceContainer) -> str:
    password = service.environment.get("REDIS_PASSWORD", "")
    return f"""\
redis-server --port {service.port} --save '' --dir ~/.job --requirepass {quote(password)} &
until : 2>/dev/null </dev/tcp/127.0.0.1/{service.port}; do kill -0 $!; sleep 0.01; done"""
