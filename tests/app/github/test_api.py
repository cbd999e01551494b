import time

import httpx
import pytest
from githubkit import GitHub

from app.errors import RefusedError, UnavailableError
from app.github.api import Api
from app.github.models import Installation
from rules.secrets import Redactor


def api_that_answers(answer):
    transport = httpx.MockTransport(answer)
    client = GitHub(base_url="https://github.test", auto_retry=False, async_transport=transport)
    return Api.with_token(client, Redactor(), "token")


@pytest.mark.parametrize(
    ("status", "headers", "message", "seconds"),
    [
        (403, {"x-ratelimit-remaining": "0"}, "API rate limit exceeded", 900),
        (429, {"retry-after": "120"}, "You have exceeded a secondary rate limit", 120),
        (403, {"x-ratelimit-remaining": "40"}, "You have exceeded a secondary rate limit", 60),
        (429, {}, "Too many requests", 60),
    ],
)
async def test_no_call_is_sent_until_a_rate_limit_has_passed(status, headers, message, seconds):
    sent, reset = [], {"x-ratelimit-reset": str(int(time.time()) + 900)}

    def answer(request):
        sent.append(request)
        return httpx.Response(status, headers=headers | reset, json={"message": message})

    api = api_that_answers(answer)
    for _ in range(2):
        with pytest.raises(UnavailableError) as limit:
            await api.request("POST", "/issues")
        assert limit.value.retry_after == pytest.approx(seconds, abs=25)
    assert len(sent) == 1


@pytest.mark.parametrize(("status", "error"), [(502, UnavailableError), (400, RefusedError)])
async def test_an_error_that_is_not_the_json_that_it_claims_to_be(status, error):
    headers = {"Content-Type": "application/json"}
    api = api_that_answers(lambda _: httpx.Response(status, headers=headers, text="<html>"))
    with pytest.raises(error, match=f"GitHub answered {status}"):
        await api.request("GET", "/app")


async def test_a_list_is_read_to_its_end():
    def answer(request):
        page = int(request.url.params.get("page", 1))
        link = {"Link": f'<https://github.test/list?page={page + 1}>; rel="next"'}
        return httpx.Response(200, headers=link if page < 1001 else {}, json=[{"id": page}])

    api = api_that_answers(answer)
    async with api.client:
        assert [each.id async for each in api.pages(Installation, "/list")] == [*range(1, 1002)]
