"""What OpenAI's two APIs share."""

from collections.abc import Iterator
from contextlib import contextmanager

import openai

from app.llm.errors import connection_error, expecting, status_error


class OpenAIClient:
    def __init__(self, name: str, key: str, base_url: str) -> None:
        self.name = name
        self._client = openai.AsyncOpenAI(api_key=key, base_url=base_url, max_retries=0)

    async def close(self) -> None:
        await self._client.close()


@contextmanager
def named_errors(api: str) -> Iterator[None]:
    try:
        with expecting(api):
            yield
    except openai.APIStatusError as error:
        raise status_error(error.response) from error
    except openai.APIConnectionError as error:
        raise connection_error(error.__cause__) from error
