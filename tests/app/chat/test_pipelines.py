import json

import pytest
from pydantic import SecretStr
from starlette.responses import JSONResponse

from app.chat.pipelines import BitbucketPipelines
from app.errors import RefusedError
from app.settings.tools import AtlassianSite
from app.tools.atlassian.api import AtlassianApi
from tests.world.server import StandIn

ROOT = "/repositories/acme/shop/pipelines/"
TARGET = {
    "type": "pipeline_ref_target",
    "ref_type": "branch",
    "ref_name": "develop",
    "commit": {"type": "commit", "hash": "a" * 40},
    "selector": {"type": "custom", "pattern": "deploy-dev"},
}


class Bitbucket(StandIn):
    """Each token can do only its own job."""

    def __init__(self):
        super().__init__()
        self.pipelines = []

    def add(self, result, target=TARGET):
        state = {"name": "COMPLETED", "result": {"name": result}} if result else {"name": "PENDING"}
        number = len(self.pipelines) + 1
        self.pipelines.append({"build_number": number, "state": state, "target": target})
        return number

    def handle(self, request):
        if request.bearer != {"GET": "reads", "POST": "acts"}[request.method]:
            return JSONResponse({}, 403)
        if request.method == "POST":
            self.add(None, json.loads(request.body)["target"])
            return JSONResponse(self.pipelines[-1], 201)
        if number := request.path.removeprefix(ROOT):
            return JSONResponse(self.pipelines[int(number) - 1])
        return JSONResponse({"values": self.pipelines[::-1]})


@pytest.fixture
def bitbucket():
    with Bitbucket() as bitbucket:
        yield bitbucket


@pytest.fixture
def pipelines(bitbucket):
    reader = AtlassianApi("Bitbucket", AtlassianSite(url=bitbucket.url), SecretStr("reads"))
    return BitbucketPipelines(reader, SecretStr("acts"))


async def test_the_same_pipeline_starts_on_the_same_commit_and_only_once(bitbucket, pipelines):
    failed = bitbucket.add("FAILED")
    bitbucket.add("SUCCESSFUL", TARGET | {"selector": {"type": "default"}})
    rerun = await pipelines.read("acme/shop", failed)
    assert rerun.pipeline == "custom:deploy-dev"
    assert await pipelines.rerun(rerun) == "It runs as pipeline 3."
    assert bitbucket.pipelines[-1]["target"] == TARGET
    with pytest.raises(RefusedError, match="not the latest"):
        await pipelines.read("acme/shop", failed)


async def test_only_a_branchs_failure_is_rerun(bitbucket, pipelines):
    with pytest.raises(RefusedError, match="not ended in failure"):
        await pipelines.read("acme/shop", bitbucket.add("SUCCESSFUL"))
    pull_request = {"type": "pipeline_pullrequest_target", "source": "develop"}
    with pytest.raises(RefusedError, match="not a branch's"):
        await pipelines.read("acme/shop", bitbucket.add("FAILED", pull_request))
