"""What the cloud platforms' stand-ins share: each also issues the credentials that it accepts."""

import secrets
import time
from pathlib import Path

from tests.world.models.server import ScriptedModel


class ScriptedCloud(ScriptedModel):
    """`variables` leads the platform's credential chain here, and nowhere else."""

    model: str  # as the settings name it

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.lifetime = 3600  # of the next token, in seconds
        self.issuing = True
        self.tokens: dict[str, float] = {}  # when each expires

    @property
    def variables(self) -> dict[str, str]:
        raise NotImplementedError

    def issue(self) -> str:
        token = secrets.token_hex(20)
        self.tokens[token] = time.time() + self.lifetime
        return token

    def expire_tokens(self) -> None:
        self.tokens = dict.fromkeys(self.tokens, 0.0)

    def is_current(self, token: str) -> bool:
        return self.tokens.get(token, 0) > time.time()
