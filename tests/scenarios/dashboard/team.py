"""A repository with its people, and the ways in which they reach Autofix."""

import asyncio
import re
import subprocess

import httpx

from app.domain.access import ApiToken
from app.store.access import TokenStore
from app.store.connection import connect
from tests.scenarios.shop import BROKEN_CART, FILES, fail

OPERATOR = "olga"
HTML = '<img src=x onerror="document.title=1"><script>document.title=1</script>'


def settle_in(stage):
    stage.settings["dashboard"] = {"operators": ["Olga"]}
    stage.settings["services"] = {"api": {"repository": "acme/api", "watch_seconds": 3600}}


def browser(stage):
    return httpx.Client(base_url=stage.servers[0].url, follow_redirects=True, timeout=60)


def signed_in(stage, login):
    stage.github.sign_in.at_the_browser = login
    client = browser(stage)
    client.get("/sign-in").raise_for_status()
    return client


def csrf_of(client):
    return re.search(r'name="csrf" value="([^"]+)"', client.get("/").text)[1]


def press(client, path, button, **fields):
    return client.post(path, data={"csrf": csrf_of(client), "button": button, **fields})


def buttons(page):
    return re.findall(r'name="button" value="([^"]+)"', page.text)


def in_store(stage, use):
    async def connected():
        redis = connect(f"unix://{stage.redis.connection_pool.connection_kwargs['path']}")
        try:
            return await use(redis)
        finally:
            await redis.aclose(close_connection_pool=True)

    return asyncio.run(connected())


def autofix(stage, *arguments, variables):
    return subprocess.run(
        [stage.program, *arguments], env=variables, capture_output=True, text=True, timeout=150
    )


class Team:
    def __init__(self, stage, name, **options):
        self.stage, self.name = stage, name
        self.writer, self.reader = f"wanda-{name}", f"rita-{name}"
        people = {self.writer: "write", self.reader: "read", OPERATOR: "admin"}
        self.repo = stage.github.create_repository(
            f"acme/{name}", FILES, collaborators=people, **options
        )
        self.token = self.new_token("read", "fix")
        self.api = self.api_with(self.token)

    def new_token(self, *scopes, service=None):
        name, own = "-".join((self.name, *scopes)), [self.repo.full_name]
        token = ApiToken(name=name, scopes=scopes, repositories=own, service=service)
        return in_store(self.stage, lambda redis: TokenStore(redis).create(token))

    def api_with(self, token):
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(
            base_url=f"{self.stage.servers[0].url}/api", headers=headers, timeout=60
        )

    @property
    def variables(self):
        """Those of a laptop, which knows only the address and a token."""
        return {"AUTOFIX_URL": self.stage.servers[0].url, "AUTOFIX_TOKEN": self.token}

    def autofix(self, *arguments):
        return autofix(self.stage, *arguments, variables=self.variables)

    def break_main(self, step=None):
        """Gives the incident's id."""
        self.repo.commit("main", {"cart.py": BROKEN_CART})
        fail(self.repo.start_run(), step)
        self.stage.settle()
        return self.api.get("/incidents").json()["items"][0]["id"]

    def page_of(self, incident):
        return f"/incidents/{self.repo.full_name}/{incident}"

    def order(self, incident, verb, **fields):
        return self.api.post(f"/incidents/{incident}/commands", json={"verb": verb, **fields})
