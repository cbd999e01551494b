"""The sample project, its two faults, and what the scripted model says of them."""

from tests.app.fix import scripts
from tests.scenarios.shop import CART
from tests.world.github import WORKFLOW

DEPLOY = ".github/workflows/deploy.yml"

FILES = {
    WORKFLOW: """\
name: CI
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: python3 -m unittest
""",
    DEPLOY: """\
name: Deploy
on: workflow_dispatch
jobs:
  deploy:
    runs-on: ubuntu-latest
    environment: production
    steps:
      - uses: actions/checkout@v4
      - run: ./deploy.sh production
""",
    ".github/autofix.yml": "setup: []\ntest: python3 -m unittest\n",
    "cart.py": CART,
    "server.py": """\
from cart import average


def health():
    return f"ok, the average order today is {average([])}"


if __name__ == "__main__":
    print(health())
""",
    "test_cart.py": """\
import unittest

from cart import total


class CartTest(unittest.TestCase):
    def test_discount(self):
        self.assertEqual(total([500, 250], discount=50), 700)
""",
}

HEALTH_TEST = """\
import unittest

from server import health


class HealthTest(unittest.TestCase):
    def test_healthy_before_the_first_order(self):
        self.assertEqual(health(), "ok, the average order today is 0")
"""

DISCOUNT_SCRIPT = [
    *scripts.diagnose(
        "`total` adds the discount instead of subtracting it.",
        files=["cart.py"],
        look=[scripts.read("cart.py")],
    ),
    *scripts.fix(
        scripts.edit("cart.py", "+ discount", "- discount"),
        title="Subtract the discount",
        summary="`total` subtracts the discount again.",
        risks="A discount larger than the cart still gives a negative total.",
    ),
]

HEALTH_SCRIPT = [
    *scripts.diagnose(
        "The health check asks for the average of no orders, and `average` divides by zero.",
        files=["cart.py", "server.py"],
    ),
    *scripts.reproduce("test_server.py", HEALTH_TEST, command="python3 -m unittest test_server"),
    *scripts.fix(
        scripts.edit("cart.py", "/ len(prices)", "/ len(prices) if prices else 0"),
        title="Give an empty cart an average of 0",
        summary="`average` gives 0 for an empty list instead of dividing by zero.",
        risks="A caller cannot tell no orders from free ones.",
    ),
]
