import json
import random
import string
import uuid

import pytest

from rules.logs.grouping import LogGroups, group_lines

PYTHON = """2027-01-02 10:00:{second:02} ERROR [req {id}] Exception on /orders/{n}
Traceback (most recent call last):
  File "/venv/lib/python3.12/site-packages/flask/app.py", line 88, in dispatch
    return view(**args)
  File "/app/cart.py", line {n}, in {function}
    return find(order)
           ^^^^^^^^^^^
{kind}: {message}"""
CHAINED = f"""{PYTHON}

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "/app/views.py", line 9, in show
    raise Unavailable()
shop.Unavailable"""
NODE = """{kind}: {message}
    at {function} (/app/src/cart.js:{n}:11)
    at async Layer.handle (/app/node_modules/express/lib/layer.js:95:5) {{
  requestId: '{id}'
}}"""
JAVA = """10:00:{second:02}.123 [http-nio-8080-exec-{n}] ERROR c.a.Servlet - Request {id} failed
org.springframework.web.util.NestedServletException: Request processing failed
\tat org.springframework.web.Servlet.process(Servlet.java:1014) ~[spring-web-6.1.jar:6.1]
\tat jdk.internal.reflect.GeneratedMethodAccessor{n}.invoke(Unknown Source)
Caused by: com.acme.{kind}: {message}
\tat com.acme.Cart.{function}(Cart.java:{n})
\t... {n} more"""
GO = """panic: {kind}: {message}
[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x{n:x}]

goroutine {n} [running]:
main.(*Cart).{function}(0xc000{n:x}, {{0x1, 0x2}})
\t/app/cart.go:{n} +0x1d
created by net/http.(*Server).Serve in goroutine 1
\t/usr/local/go/src/net/http/server.go:3285 +0x4b4
exit status 2"""


def as_json(trace):
    record = {"level": 50, "reqId": str(uuid.uuid4()), "msg": "failed", "err": {"stack": trace}}
    return json.dumps(record)


def as_kubectl_prints_it(trace):
    prefix = "[pod/api-1/api] 2027-01-02T10:00:00.123456789Z "
    return "\n".join(prefix + line for line in trace.split("\n"))


def occurrence(template, chance, kind="LookupError", function="total", message="no order {}"):
    identifier = chance.choice([
        chance.randrange(1000),
        chance.random() * 10,
        uuid.UUID(int=chance.getrandbits(128)),
        f"{chance.getrandbits(32):08x}",
        f"ORD-{chance.randrange(10**6)}",
        f"cus_{''.join(chance.choices(string.ascii_letters + string.digits, k=14))}",
        f"{''.join(chance.choices(string.ascii_lowercase, k=5))}@example.com",
        f"10.0.{chance.randrange(256)}.1:5432",
    ])  # fmt: skip
    varying = {"id": identifier, "n": chance.randrange(1, 5000), "second": chance.randrange(60)}
    return template.format(
        kind=kind, function=function, message=message.format(identifier), **varying
    )


@pytest.mark.parametrize("wrap", [str, as_json, as_kubectl_prints_it])
@pytest.mark.parametrize(
    "template", [PYTHON, CHAINED, NODE, JAVA, GO], ids=["python", "chained", "node", "java", "go"]
)
def test_exceptions_neither_split_nor_merge(template, wrap):
    chance = random.Random(1)
    exceptions = [
        {},
        {"kind": "S3Error"},
        {"kind": "EC2Error"},
        {"function": "step1"},
        {"function": "step2"},
        {"message": "no customer {}"},
        {"message": "status 404 for {}"},
        {"message": "status 503 for {}"},
    ]
    entries = [occurrence(template, chance, **one) for one in exceptions for _ in range(60)]
    chance.shuffle(entries)
    log = "\n".join(
        f"{wrap(entry)}\nINFO served {n} with no error" for n, entry in enumerate(entries)
    )
    groups = group_lines(log.split("\n")).groups()
    assert [group.count for group in groups if group.is_error] == [60] * len(exceptions)
    assert [group.count for group in groups if not group.is_error] == [len(entries)]


@pytest.mark.parametrize(
    ("line", "is_error"),
    [
        ("2027-01-02 ERROR db is gone", True),
        ('time=10:00 level=error msg="db is gone"', True),
        ("E0102 10:00:00.1 1 sync.go:9] db is gone", True),
        ("dial tcp 10.0.0.1:5432: connection refused", True),
        ('10.0.0.1 - - "GET /cart HTTP/1.1" 502 157', True),
        ('{"severity": "CRITICAL", "message": "db is gone"}', True),
        ('10.0.0.1 - - "GET /error HTTP/1.1" 200 512', False),
        ("query returned 512 rows", False),
        ("INFO retrying after error", False),
        ("WARN request failed, retrying", False),
        ("synced 12 rows, 0 failed, 0 errors", False),
        ('{"level": "info", "msg": "error budget is fine", "error": null}', False),
        ('{"cut off": ', False),
    ],
)
def test_which_lines_are_errors(line, is_error):
    (group,) = group_lines([line]).groups()
    assert group.is_error is is_error


@pytest.mark.parametrize(
    ("line", "groups"),
    [("KeyError: {}", 1), ("no zipcode {}", 1), ("exit code {}", 2), ("upstream returned {}", 2)],
)
def test_codes_tell_lines_apart_and_ids_do_not(line, groups):
    assert len(group_lines([line.format(404), line.format(503)]).groups()) == groups


def test_what_json_spells_out_can_be_stored_and_printed():
    (group,) = group_lines([r'{"msg": "cut at \ud83d \u001b[2J"}']).groups()
    assert group.summary == "cut at ? [2J"


def test_a_follower_learns_of_an_entry_when_it_is_complete():
    log = LogGroups()
    trace = occurrence(PYTHON, random.Random(1))
    assert [log.add(line) for line in trace.split("\n")] == [None] * 8
    group = log.add("INFO next")
    assert (group.sample, group.count) == (trace, 1)
    assert group.summary.startswith("LookupError: no order")
    assert (log.flush().summary, log.flush()) == ("INFO next", None)


def test_memory_is_bounded_and_a_recurring_error_outlasts_a_flood():
    chance, log = random.Random(1), LogGroups(most=40)
    flood = [
        f"{level} {''.join(chance.choices('ghijklmnop', k=12))}"
        for level in ["INFO", "ERROR"] * 500
    ]
    for line in ["ERROR db is gone"] * 2 + flood + ["ERROR db is gone", *["  frame"] * 5000]:
        log.add(line)
    assert len(log.flush().sample) < 2000
    assert len(log.groups()) <= 40
    assert log.groups()[0].count >= 2
    assert log.forgotten + sum(group.count for group in log.groups()) == log.entries == 1003
