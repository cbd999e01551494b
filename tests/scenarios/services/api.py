"""A small web service, the ways in which it breaks, and how it reports to Autofix."""

import json
import subprocess

import httpx2

from app.domain.access import ApiToken
from app.store.access import TOKENS, hashed
from tests.app.fix import scripts
from tests.sandbox.conftest import IMAGE
from tests.scenarios.shop import FILES as SHOP

SERVER = """\
import os
from http.server import BaseHTTPRequestHandler, HTTPServer

from cart import total

LIMITS = {"items": 50}
MOST_ITEMS = LIMITS["items"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if total([1]) == 1 else 503)
        self.end_headers()


HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"""
CRASHING_SERVER = SERVER.replace('LIMITS["items"]', 'LIMITS["item"]')
CRASH = """\
Traceback (most recent call last):
  File "/app/server.py", line 7, in <module>
    MOST_ITEMS = LIMITS["item"]
KeyError: 'item'
"""
DOCKERFILE = f"""\
FROM {IMAGE}
WORKDIR /app
COPY server.py cart.py ./
ENV PORT=8080
EXPOSE 8080
CMD ["python3", "server.py"]
"""
FILES = SHOP | {
    "server.py": SERVER,
    "Dockerfile": DOCKERFILE,
    ".github/autofix.yml": "setup: []\ntest: PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest -q\n",
}
ERRORS = "autofix:service-errors:api"
SECRET = "afx_for_tests"


def empty_cart(customer="c-1041"):
    return f"""\
2027-01-02 10:00:00,123 ERROR request failed for {customer}
Traceback (most recent call last):
  File "/app/server.py", line 12, in do_GET
    body = average(prices)
  File "/app/cart.py", line 6, in average
    return total(prices) / len(prices)
ZeroDivisionError: division by zero
"""


def fix_crash(*more):
    return [
        *scripts.diagnose("`LIMITS` has no key `item`.", files=["server.py"]),
        *scripts.fix(scripts.edit("server.py", '["item"]', '["items"]'), *more, title="Read items"),
    ]


def configure(stage, name="api", **settings):
    stage.settings.setdefault("services", {})[name] = {"repository": "acme/shop", **settings}


def start(stage, name="api", **settings):
    configure(stage, name, **settings)
    stage.serve()
    grant(stage, name)


def grant(stage, service):
    token = ApiToken(name="deployer", scopes=["report"], service=service)
    stage.redis.hset(TOKENS, hashed(SECRET), token.model_dump_json())


def post(stage, /, path="/api/incidents", *, token=SECRET, content=None, **fields):
    return httpx2.post(
        stage.servers[-1].url + path,
        content=json.dumps({"service": "api", **fields}) if content is None else content,
        headers={"Authorization": f"Bearer {token}"} if token else {},
        trust_env=False,
    )


def report(stage, /, path="/api/incidents", **fields):
    response = post(stage, path, **fields)
    assert response.status_code == 202, response.text
    stage.settle()


def send_log(stage, log, **fields):
    report(stage, "/api/logs", log=log, **fields)


def autofix(stage, *arguments, stdin=None, **variables):
    return subprocess.run(
        [stage.program, *arguments],
        env=stage.variables | variables,
        input=stdin,
        capture_output=True,
        text=True,
    )


def ask(stage, issue, words="/autofix"):
    issue.comment(words)
    stage.settle()


def diagnosis(stage, name):
    """The verdict, then each finding's rule. Every finding must say what to run next."""
    done = autofix(stage, "diagnose", name, "--json")
    assert done.stdout, done.stderr
    answer = json.loads(done.stdout)
    assert all(finding["next"] for finding in answer["findings"])
    return [answer["verdict"], *(f["rule"].removeprefix("service.") for f in answer["findings"])]


def counts(stage):
    stored = json.loads(stage.redis.get(ERRORS) or "{}")
    return [tally["count"] for tally in stored.get("tallies", {}).values()]
