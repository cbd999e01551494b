"""Finds passwords that have no name, where a program or a language expects one."""

import re
from collections.abc import Iterator

from rules.redaction.quoting import IN_ARGUMENT, LONGEST_JUDGED, QUOTE, WORD
from rules.redaction.syntaxes import Syntax, ValueStart

_SEP = rf"(?:[ =]+|{QUOTE}, ?)"
_USER = rf"{QUOTE}?[^\s:'\"]{{0,100}}+"
# An option, the programs that take a password with it, and what stands between the two.
_OPTIONS = (
    ("-p", r"mysql\w*|mariadb[\w-]*|7z|unrar", ""),
    (
        "-p",
        r"login|twine|sshpass|mongo\w*|cqlsh|mosquitto_\w+|unlock-keychain|create-keychain",
        _SEP,
    ),
    ("-P", r"sqlcmd|bcp|zip|unzip|mosquitto_\w+|ipmitool", _SEP),
    ("-a", r"redis-cli|valkey-cli", _SEP),
    ("-w", r"ldap[a-z]+", _SEP),
    ("-k", r"openssl|nuget push", _SEP),
    ("-t", r"codecov", _SEP),
    ("-N", r"ssh-keygen", _SEP),
    ("-b", r"secret set", _SEP),
    ("-[sSfLkvi]*u|-U|--user|--proxy-user", r"curl", rf"{_SEP}?{_USER}:"),
    ("-[sSfLkvi]*u|--user", r"curl", rf"{_SEP}{QUOTE}?(?=[\w-]{{16,200}}+:(?:['\"\s]|$|x-oauth))"),
    ("-a|--auth", r"https?(?= )", rf"{_SEP}{_USER}:"),
    ("-U", r"smbclient", rf"{_SEP}[^\s%]{{1,100}}+%"),
)
_ANY_OPTION = re.compile(
    r"-(?<![^\s'\"]-)(?:[pPawktNbuU]|[sSfLkvi]{1,5}u|-(?:user|proxy-user|auth)\b)"
)
_COMMANDS = [
    (
        re.compile(f"(?:{option}){between}"),
        re.compile(rf"\b(?:{programs})(?![\w/-])(?>(?:[^|;&\n]|\\\r?\n|\n *+(?=-|$))*)$"),
    )
    for option, programs, between in _OPTIONS
]
# With any other program, `-p` may be a password where it follows the user's name.
_AFTER_A_USER = re.compile(rf"-p{_SEP}")
_USER_OPTION = re.compile(r" (?:-u|--user(?:name)?)[ =]\S+ $")
# How a phrase opens, and how it goes on up to the password.
_PHRASES = {
    "IDENTIFIED ": rf"(?:WITH \w+ )?BY (?={QUOTE})",
    "identified ": rf"(?:with \w+ )?by (?={QUOTE})",
    "::add-mask::": "",
    "vault login ": "",
    "cargo login ": "",
    "sonar.login=": "",
    "htpasswd -": r"(?=\w{0,4}b)(?:\w{0,4}n\w{0,4}|\w{1,5} \S{1,200}+) \S{1,200}+ ",
    "signtool": r"(?:\.exe)? [^\n]{0,200}?/p ",
    "SecureString ": r"(?:-String )?(?=['\"])",
    "echo ": r"(?:-n )?(?=[^|\n]{1,200}+\|[^|\n]{0,200}--(?:password-stdin|with-token))",
    "uth": rf"(?:entication)?(?: ?= ?)?\({QUOTE}[^'\"\n]{{0,80}}+{QUOTE}, ?(?={QUOTE})",
}


def password_starts(text: str) -> Iterator[ValueStart]:
    for option in _ANY_OPTION.finditer(text):
        start, earliest = option.start(), max(0, option.start() - LONGEST_JUDGED)
        for pattern, command in _COMMANDS:
            given = pattern.match(text, start)
            if given and command.search(text, earliest, start):
                is_in_quotes = given[0].endswith(":") and re.search("['\"]", given[0])
                bare = IN_ARGUMENT if is_in_quotes else WORD
                yield ValueStart(given.end(), Syntax.LINE, bare, Syntax.SETTING)
        given = _AFTER_A_USER.match(text, start)
        if given and _USER_OPTION.search(text, earliest, start):
            yield ValueStart(given.end(), Syntax.NEARBY)
    for opening, rest in _PHRASES.items():
        if opening in text:  # Several times faster than a search that finds nothing.
            for phrase in re.finditer(re.escape(opening) + rest, text):
                yield ValueStart(phrase.end(), Syntax.LINE)
