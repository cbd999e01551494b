"""Names times syntaxes times quotings: the value goes whole, and nothing else does."""

import json
import random
import re
import string
from itertools import product

import pytest

from rules.secrets import MARK, Redactor

redact = Redactor().redact

NAMES = [
    "token", "password", "DB_PASS", "SECRET_KEY_BASE", "PASSWORD_PROD", "PGPASSWORD", "MYSQL_PWD",
    "apiKey", "clientSecret", "x-api-key", "spring.datasource.password", "GITHUB_TOKEN_2",
    "_authToken", "ConnectionStrings__Password", "AWSSecretAccessKey", "passphrase", "GH_PAT",
]  # fmt: skip
DESCRIPTIONS = [
    "TOKEN_URL", "password_file", "max_tokens", "passed", "secretName", "PROXY_BYPASS", "tokenizer",
    "cache-key", "api_key_id", "PASSWORD_MIN_LENGTH", "nextPageToken", "publicKey",
    "author", "path",
]  # fmt: skip
# N is the name, and V the value with its quotes.
SYNTAXES = [
    "N=V", "export N=V && make", "N      = V", "  N: V", "- N: V # note", '{"N": V, "a": 1}',
    "{'N': V}", "N => V", ":N => V,", "N := V", "N ?= V", "run --N V --verbose", "run --N=V x",
    "ENV N V", "ENV A=1 N=V", "connect(user=1, N=V)", "N: str = V", 'env["N"] = V', "$env:N = V",
    "- name: N\n  value: V", "- value: V\n  name: N", '{"name": "N", "value": V}',
    "level=info N=V a=1", "\x1b[32mN\x1b[0m: V", "2026-01-01T00:00:00.0000000Z   N: V",
    "Server=db;N=V;Pooling=true", "GET /a?b=1&N=V&c=2", "java -DN=V -jar a.jar",
]  # fmt: skip
QUOTED_SYNTAXES = [
    '<add key="N" value=V/>', "<db N=V />", "['run', '--N', V]", 'os.getenv("N", V)',
    "N=Some(V)", "const N: string = V;", r"{\"N\":V}",
]  # fmt: skip
ELEMENTS = [
    "<N>V</N>", '<a:N type="text">V</a:N>', "<N><![CDATA[V]]></N>", "<N>\n  V\n</N>",
    "<name>N</name>\n<value>V</value>", "<key>N</key><string>V</string>",
    '<entry key="N">V</entry>', "N: |\n  V\nb: 1",
]  # fmt: skip
QUOTINGS = [
    "'V'", '"V"', "`V`", '"""V"""', "'''V'''", "b'V'", "u'V'", 'r"V"', r"\"V\"", r"\'V\'",
    r"\\\"V\\\"", "&quot;V&quot;",
]  # fmt: skip
BARE_VALUES = ["hunter22", "Zx81kQ7mB2vN9pL4wT6y", "p@ss/w0rd+x==", "9f8e-77aa.b1"]
QUOTED_VALUES = ["hunter22", "correct horse battery", "ab;cd, ef&gh", "$2b$12$a(b]c", "swordfish"]


def written(syntax, name, value):
    return re.sub(r"ENV|[NV]", lambda hole: {"N": name, "V": value}.get(hole[0], "ENV"), syntax)


def wrong(cases):
    texts = (
        (
            written(syntax, name, quoting.replace("V", value)),
            written(syntax, name, quoting.replace("V", MARK)),
        )
        for syntax, name, quoting, value in cases
    )
    return [redact(text) for text, expected in texts if redact(text) != expected]


@pytest.mark.parametrize("syntax", SYNTAXES + ELEMENTS)
def test_a_bare_value_is_hidden(syntax):
    assert wrong(product([syntax], NAMES, ["V"], BARE_VALUES)) == []


@pytest.mark.parametrize("syntax", SYNTAXES + QUOTED_SYNTAXES)
def test_a_quoted_value_is_hidden_to_its_closing_quote(syntax):
    assert wrong(product([syntax], NAMES, QUOTINGS, QUOTED_VALUES[2:3])) == []
    assert wrong(product([syntax], NAMES[:3], QUOTINGS[:2], QUOTED_VALUES)) == []


@pytest.mark.parametrize("syntax", SYNTAXES + QUOTED_SYNTAXES + ELEMENTS)
def test_a_name_that_only_describes_a_secret_keeps_its_value(syntax):
    texts = [written(syntax, *case) for case in product(DESCRIPTIONS, ["hunter22", "'hunter22'"])]
    assert [text for text in texts if redact(text) != text] == []


@pytest.mark.parametrize("syntax", SYNTAXES + ELEMENTS)
def test_what_stands_in_for_a_secret_stays(syntax):
    values = [
        "$TOKEN",
        "${{ secrets.A }}",
        "***",
        "''",
        "null",
        '"{token}"',
        "'%s'",
        "/run/secrets/a",
    ]
    texts = [written(syntax, *case) for case in product(NAMES[:3], values)]
    assert [text for text in texts if redact(text) != text] == []


@pytest.mark.parametrize(
    "alphabet", [string.ascii_letters, string.hexdigits, string.printable[:94]]
)
def test_a_generated_password_is_hidden_however_often_it_is_escaped(alphabet):
    draw = random.Random(1)
    for _ in range(100):
        password = "a1" + "".join(draw.choices(alphabet.replace("`", "").replace("{", ""), k=20))
        once = json.dumps({"password": password})
        assert redact(f"token = {password!r}") in (f"token = '{MARK}'", f'token = "{MARK}"')
        assert json.loads(redact(once)) == {"password": MARK}
        assert json.loads(json.loads(redact(json.dumps(once)))) == {"password": MARK}
