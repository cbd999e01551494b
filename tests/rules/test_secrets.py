import re
from base64 import b64encode, urlsafe_b64encode
from urllib.parse import quote

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rules.secrets import MARK, Redactor

RANDOM = "Zx81kQ7mB2vN9pL4wT6yR3cH5jD0aF8gS1eU"
HELD = "correct horse/battery+staple?"
KEY_BODY = ["MIIEowIBAAKCAQEA" + RANDOM + "abcdefghijkl", RANDOM + RANDOM[:28], "c2hvcnQ="]
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))


@pytest.mark.parametrize(
    "key",
    [
        f"ghs_12345_eyJhbGci.{RANDOM}-x_y.{RANDOM}",
        f"ghp_{RANDOM}",
        f"github_pat_11A_{RANDOM}",
        f"sk-ant-api03-{RANDOM}",
        f"sk-proj-{RANDOM}",
        f"sk_live_{RANDOM}",
        f"xoxb-1234-5678-{RANDOM}",
        "AKIA" + RANDOM[:16].upper(),
        f"npm_{RANDOM}",
        f"AIza{RANDOM[:35]}",
    ],
)
def test_vendors_keys_are_hidden_whole_wherever_they_stand(key):
    for before in ("using ", "\\n", "\x1b[31m", "%20", "/"):
        assert Redactor().redact(f"{before}{key}, then") == f"{before}{MARK}, then"
    assert Redactor().holds_secret(key)


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgres://app:{}@db:5432/shop", "p@ssw0rd"),
        ("redis://:{}@cache", "hunter"),
        ("https://{}@github.com/o/r", RANDOM),
        ("Authorization: Basic {}", "dXNlcjpwYXNz"),
        ("DB_PASSWORD={} ./run", "not-a-real-one"),
        ("export API_KEY='{}'", RANDOM),
        ("export DB_PASSWORD='{}'", "swordfish"),
        ("Server=db;Password={};Pooling=true", "swordfish"),
        ("mysql --password={} shop", "swordfish"),
        ("GET /a?token={}&b=1", "abcdefgh"),
        ("https://x.blob.core.windows.net/c?sv=1&sig={}", "aB3%2Fq"),
        ('{{"client_secret": "{}"}}', RANDOM),
        ('{{\\"password\\":\\"{}\\"}}', "not-a-real-one"),
        ("  password: {}", "hunter22"),
        ("é aws_secret_access_key = {}", RANDOM + "/K7M"),
        ("cookie {}", f"eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.{RANDOM}"),
    ],
)
def test_what_looks_like_a_secret_is_hidden(text, secret):
    assert Redactor().redact(text.format(secret)) == text.format(MARK)


@pytest.mark.parametrize(
    "code",
    [
        "connect(user=user, password=password, token=self.token)",
        "token = next_token()",
        "token = tokens[0]",
        "if token == 'identifier':",
        "password: Optional[str] = None",
        'SECRET_KEY = os.environ["SECRET_KEY"]',
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
        "API_TOKEN=$TOKEN make",
        "PWD=/home/runner/work",
        'f"https://{user}:{password}@{host}"',
        "http://localhost:8080/@scope/package",
        "http://localhost:8080?to=a@example.com",
        "pip install task-management-service-with-a-long-name",
        "secret: database-credentials",
        "token = base64url",
        f"`{BEGIN}` and `{RANDOM}` and `{END}`",
        f'if text.startswith("{BEGIN}"):\n    return load_a_private_key(text)',
    ],
)
def test_ordinary_code_stays(code):
    assert Redactor().redact(code) == code


@pytest.mark.parametrize("prefix", ["", "2026-01-01T00:00:00.0000000Z "])
@pytest.mark.parametrize("ending", [[END], []])
def test_a_private_key_is_hidden_line_for_line(prefix, ending):
    text = "".join(f"{prefix}{line}\n" for line in [BEGIN, *KEY_BODY, *ending, "next"])
    redacted = Redactor().redact(text)
    assert RANDOM not in redacted
    assert redacted.count("\n") == text.count("\n")
    assert redacted.endswith("next\n")


def test_a_private_key_inside_json_is_hidden():
    assert RANDOM not in Redactor().redact("\\n".join([BEGIN, *KEY_BODY, END]))


@pytest.mark.parametrize("lead", ["", "x", "x:", "x-access-token:"])
@pytest.mark.parametrize("encode", [b64encode, urlsafe_b64encode])
def test_a_held_secret_is_found_inside_base64(lead, encode):
    assert Redactor([HELD]).holds_secret(encode(f"{lead}{HELD}!".encode()).decode())


@pytest.mark.parametrize("form", ['it\\\'s "é"!', 'it\'s \\"é\\"!', "it's%20%22%C3%A9%22!"])
def test_a_held_secret_is_found_as_programs_print_it(form):
    assert Redactor(['it\'s "é"!']).redact(form) == MARK


def test_a_secret_is_hidden_only_while_it_is_held():
    redactor, text = Redactor(["", "x"]), f"x {HELD} {quote(HELD, safe='')}"
    redactor.add(HELD)
    assert redactor.redact(text) == f"x {MARK} {MARK}"
    redactor.discard(HELD)
    assert redactor.redact(text) == text


def test_nested_data_is_redacted_but_for_what_must_stay_verbatim():
    data = {"runs": ({"output": HELD, "patch": HELD, "exit": 1},), "notes": [HELD, None]}
    assert Redactor([HELD]).redact_nested(data, verbatim={"patch"}) == {
        "runs": [{"output": MARK, "patch": HELD, "exit": 1}],
        "notes": [MARK, None],
    }


PIECES = [HELD, BEGIN, END, *KEY_BODY, MARK, "password='", "ghp_", "://", "a:", "@b", *"\n ='`İ"]
PIECES += [
    "token: ",
    "--token ",
    "<secret>",
    "</",
    "Authorization: ",
    "Cookie: a=",
    "hunter22",
    '"',
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
@example(f"://{RANDOM}@b")
@example("`password='a1`](b) `")
def test_no_held_secret_is_kept_but_the_layout_is_and_once_is_enough(text):
    redact = Redactor([HELD]).redact
    redacted = redact(text)
    assert HELD not in redacted
    assert re.findall("[\n`]", redacted) == re.findall("[\n`]", text)
    assert redact(redacted) == redacted
