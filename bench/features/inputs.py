"""Made-up inputs. Their bulk is real text: lines drawn from Python's standard library."""

import json
import re
import sysconfig
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

from tests.scenarios import shop
from tests.world.github import Step


@dataclass(frozen=True)
class Size:
    name: str
    log_lines: int
    files: int
    tests: int
    changed_files: int
    resources: int
    """Pods, Azure resources and Jira comments."""
    runs: int
    """Failed runs in a backtest, legs in a matrix, and pull requests that share a failure."""
    incidents: int


SMALL = Size("small", 2_000, 100, 20, 2, 10, 5, 1_000)
LARGE = Size("large", 100_000, 10_000, 2_000, 50, 5_000, 50, 100_000)

FAILED_TEST = "tests/test_cart.py::test_discount"
SERVICE_ERROR = """\
Traceback (most recent call last):
  File "/app/cart.py", line 6, in average
    return total(prices) / len(prices)
ZeroDivisionError: division by zero
"""
CRASHING_POD = "checkout-crashing"


class Inputs:
    def __init__(self, size: Size, seed: int) -> None:
        self.size, self._random = size, Random(seed)
        modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
        text = "".join(module.read_text() for module in modules)
        self._lines = [line for line in text.splitlines(keepends=True) if line.isascii()]
        self._words = sorted(set(re.findall(r"\b[a-z]{4,12}\b", text)))

    def word(self) -> str:
        return self._random.choice(self._words)

    def passage(self, lines: int) -> str:
        start = self._random.randrange(len(self._lines) - lines)
        return "".join(self._lines[start : start + lines])

    @cached_property
    def chatter(self) -> str:
        return "".join(self.passage(50) for _ in range(self.size.log_lines // 50))

    def failing_steps(self, test: str = "test_discount") -> list[Step]:
        return [Step("make sources", self.chatter), shop.failing_test(test)]

    @cached_property
    def project(self) -> dict[str, str]:
        """The shop, among many more files and tests."""
        files = {
            f"notes/{n % 100}/{n}-{self.word()}.txt": self.passage(100)
            for n in range(self.size.files)
        }
        for module in range(self.size.tests // 20):
            files[f"tests/test_prices_{module}.py"] = "from cart import total\n" + "".join(
                f"\n\ndef test_{self.word()}_{n}():\n    assert total([{n}, 1]) == {n + 1}\n"
                for n in range(20)
            )
        return shop.FILES | files

    @cached_property
    def changes(self) -> dict[str, str]:
        """New modules, for a patch to add."""
        return {
            f"prices/{self.word()}_{n}.py": "".join(
                f"def {self.word()}_{k}(cents):\n    return cents * {k} + {n}\n\n\n"
                for k in range(5)
            )
            for n in range(self.size.changed_files)
        }

    @cached_property
    def service_log(self) -> str:
        routes = [f"/{self.word()}/{self.word()}" for _ in range(40)]
        return "".join(
            SERVICE_ERROR if n % 200 == 0 else self._request_line(n, self._random.choice(routes))
            for n in range(self.size.log_lines // 2)
        )

    @cached_property
    def pods(self) -> str:
        pods = [self._pod(f"{self.word()}-{n}") for n in range(self.size.resources)]
        pods[len(pods) // 2] = self._pod(CRASHING_POD, crashing=True)
        return json.dumps({"apiVersion": "v1", "kind": "List", "items": pods}, indent=4)

    @cached_property
    def storage_accounts(self) -> str:
        return json.dumps([self._account(n) for n in range(self.size.resources)], indent=2)

    def _request_line(self, second: int, route: str) -> str:
        clock = f"{second // 3600 % 24:02}:{second // 60 % 60:02}:{second % 60:02}"
        took, request = self._random.randrange(900), self._random.getrandbits(64)
        return f"2026-01-01T{clock}Z INFO GET {route} 200 in {took} ms request={request:x}\n"

    def _pod(self, name: str, *, crashing: bool = False) -> dict:
        image, since = f"registry.example/{self.word()}:1.0", "2026-01-01T00:00:00Z"
        state = {"running": {"startedAt": since}}
        if crashing:
            state = {"waiting": {"reason": "CrashLoopBackOff"}}
        container = {
            "name": "app",
            "image": image,
            "env": [{"name": self.word().upper(), "value": self.word()} for _ in range(10)],
            "resources": {"limits": {"cpu": "1", "memory": "256Mi"}},
        }
        status = {"name": "app", "image": image, "ready": not crashing, "state": state}
        return {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {
                "name": name,
                "namespace": "shop",
                "creationTimestamp": since,
                "labels": {self.word(): self.word() for _ in range(5)},
            },
            "spec": {"containers": [container], "nodeName": f"node-{self.word()}"},
            "status": {
                "phase": "Running",
                "conditions": [{"type": "Ready", "status": str(not crashing)}],
                "containerStatuses": [status | {"restartCount": 9 * crashing}],
            },
        }

    def _account(self, number: int) -> dict:
        name, kind = f"{self.word()}{number}", "Microsoft.Storage/storageAccounts"
        return {
            "id": f"/subscriptions/0/resourceGroups/shop/providers/{kind}/{name}",
            "name": name,
            "type": kind,
            "location": "westeurope",
            "provisioningState": "Succeeded" if number else "Failed",
            "sku": {"name": "Standard_LRS", "tier": "Standard"},
            "tags": {self.word(): self.word() for _ in range(5)},
            "primaryEndpoints": {
                service: f"https://{name}.{service}.example/" for service in ("blob", "queue")
            },
        }
