import re
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.settings.limits import Limits
from app.settings.loading import SettingsError, load_yaml
from app.settings.operator import Settings
from app.settings.repository import RepositoryConfig

CLEAN = "setup: pip install -e .\ntest: pytest\nlimits:\n  incident_usd: 1\n"


def load(content):
    content = content.encode() if isinstance(content, str) else content
    return load_yaml(RepositoryConfig, content, "autofix.yml")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        f"---\n{CLEAN}rules:\n  # - name: none yet\n",
    ],
)
def test_a_file_as_editors_save_it_means_the_same(saved):
    assert load(saved) == load(CLEAN)
    assert load(saved).setup == ["pip install -e ."]


def test_an_empty_file_gives_the_defaults():
    assert load("# nothing yet\n") == RepositoryConfig()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "test: x\nlimits:\n  incidnet_usd: 1\n",
            "line 3: limits.incidnet_usd is not a setting. Did you mean incident_usd?",
        ),
        ("\nautomatic:\n  - remedies\n  - all\n", "line 4: automatic.1: Input should be"),
        ("test: a\ntest: b\n", "line 2: test is set twice."),
        ("test: a\n\tsetup: b\n", "line 2: indent with spaces, not tabs."),
        ("- test\n", "line 1: the file should hold `key: value` lines."),
        ("a: &a [x]\nb: *a\n", "line 2: aliases are not supported"),
        ("test: " + "[" * 50, "nested more than 20 levels deep"),
        ("#" * 300_000, "larger than 256 KB"),
        (b"test: caf\xe9\n", "line 1: this is not UTF-8"),
        ("rules:\n  - {name: a, pattern: '(', cause: lint, message: b}\n", "line 2: rules.0"),
        (
            "test: a\nincident_usd: 1\n",
            "line 2: incident_usd is not a setting. Did you mean limits.",
        ),
        ("test\u200b: a\n", r"line 1: test\u200b is not a setting. Did you mean test?"),
        ("```yaml\ntest: a\n", "line 1: nothing can begin with ` unless it is in quotes."),
        ("limits:\n  incident_usd: inf\n", "line 2: limits.incident_usd: Input should be a finite"),
        ("\nrules:\n  - name: a\n", "line 3: rules.0.pattern is missing."),
        ("\ntest: !!bool maybe\n", "line 2: tags are not supported"),
        ("setup: é\r\ntest: #ci\r\n", 'line 2: #ci is read as a comment; write "#ci".'),
        ('test: "a\nsetup: b\n', "a quoted scalar that begins on line 1."),
        ("test: a\n---\nsetup: b\n", "line 3: a second document"),
        ("test: é\nsetup: \x01\n", "line 2: control characters are not allowed."),
        ("false\n", "line 1: the file should hold `key: value` lines."),
    ],
    ids=count(),
)
def test_a_wrong_file_is_told_by_key_and_line(content, message):
    with pytest.raises(SettingsError) as raised:
        load(content)
    assert message in str(raised.value)


def test_values_mean_what_they_say():
    loaded = load_yaml(
        Settings,
        b"""
        accounts: [no, 1984]
        limits: {fixes_per_day: 010}
        slack: {channels: {C0123HELP: }}
        dashboard: {operators: [alice, 583231]}
        services:
          api: {repository: a/b, automatic: yes, launch: {variables: {VERSION: 1.10}}}
        """,
        "autofix.yml",
    )
    assert (loaded.accounts, loaded.limits.fixes_per_day) == (["no", "1984"], 10)
    people = (("Alice", 1), ("octocat", 583231), ("583231", 2))
    assert [loaded.dashboard.is_operator(*each) for each in people] == [True, True, False]
    assert list(loaded.slack.channels) == ["C0123HELP"]
    api = loaded.services["api"]
    assert (api.automatic, api.launch.variables) == (True, {"VERSION": "1.10"})


def test_of_thousands_of_wrong_keys_ten_are_named():
    with pytest.raises(SettingsError) as raised:
        load("".join(f"key{number}: 1\n" for number in range(20_000)))
    assert len(str(raised.value).splitlines()) == 10


PIECES = (
    *("limits:", "rules:", "services:", "test:", "daily_usd:", "repository:", "- ", "\n", "\n  "),
    *(" ", "[", "]", "{", "}", "? ", "'", "|", "&a ", "*a", "!!int ", "---", "#a", "1", "\t", "\0"),
)


@settings(max_examples=150)
@given(st.sampled_from([Settings, RepositoryConfig]), st.lists(st.sampled_from(PIECES)))
def test_any_file_is_loaded_or_refused_at_one_of_its_lines(model, pieces):
    text, problems = "".join(pieces), []
    try:
        load_yaml(model, text.encode(), "autofix.yml")
    except SettingsError as error:
        problems = str(error).splitlines()
    for problem in problems:
        line = re.fullmatch(r"autofix\.yml, line (\d+): .+[.?]", problem)[1]
        assert 1 <= int(line) <= text.count("\n") + 2


def test_a_repository_can_lower_a_limit_but_not_raise_one():
    wishes = load("limits: {incident_usd: 50, fixes_per_day: 1}").limits
    limits = Limits(incident_usd=5, run_minutes=90).lowered_by(wishes)
    assert (limits.incident_usd, limits.fixes_per_day, limits.run_minutes) == (5, 1, 90)
