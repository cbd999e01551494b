"""Passwords that stand under no name, where a program or a language expects one."""

import re
from collections.abc import Iterator

from rules.redaction.quoting import IN_ARGUMENT, LONGEST_JUDGED, QUOTE, WORD
from rules.redaction.syntaxes import Bond, Place

_THEN = rf"(?:[ =]+|{QUOTE}, ?)"
_USER = rf"{QUOTE}?[^\s:'\"]{{0,100}}+"
# An option, the programs that take a password with it, and what stands between the two.
_OPTIONS = (
    ("-p", r"mysql\w*|mariadb[\w-]*|7z|unrar", ""),
    (
        "-p",
        r"login|twine|sshpass|mongo\w*|cqlsh|mosquitto_\w+|unlock-keychain|create-keychain",
        _THEN,
    ),
    ("-P", r"sqlcmd|bcp|zip|unzip|mosquitto_\w+|ipmitool", _THEN),
    ("-a", r"redis-cli|valkey-cli", _THEN),
    ("-w", r"ldap[a-z]+", _THEN),
    ("-k", r"openssl|nuget push", _THEN),
    ("-t", r"codecov", _THEN),
    ("-N", r"ssh-keygen", _THEN),
    ("-b", r"secret set", _THEN),
    ("-[sSfLkvi]*u|-U|--user|--proxy-user", r"curl", rf"{_THEN}?{_USER}:"),
    ("-[sSfLkvi]*u|--user", r"curl", rf"{_THEN}{QUOTE}?(?=[\w-]{{16,200}}+:(?:['\"\s]|$|x-oauth))"),
    ("-a|--auth", r"https?(?= )", rf"{_THEN}{_USER}:"),
    ("-U", r"smbclient", rf"{_THEN}[^\s%]{{1,100}}+%"),
)
_ANY_OPTION = re.compile(
    r"-(?<![^\s'\"]-)(?:[pPawktNbuU]|[sSfLkvi]{1,5}u|-(?:user|proxy-user|auth)\b)"
)
_COMMANDS = [
    (
        re.compile(f"(?:{option}){between}"),
        re.compile(rf"\b(?:{programs})(?![\w/-])(?:[^|;&\n]|\\\r?\n|\n *+(?=-|$))*+$"),
    )
    for option, programs, between in _OPTIONS
]
# With any other program, `-p` may be a password where it follows the user's name.
_AFTER_A_USER = re.compile(rf"-p{_THEN}")
_USER_OPTION = re.compile(r" (?:-u|--user(?:name)?)[ =]\S+ $")
# Each opens with a literal, for speed, and ends where the password starts.
_PHRASES = tuple(
    map(
        re.compile,
        (
            rf"IDENTIFIED (?:WITH \w+ )?BY (?={QUOTE})",
            rf"identified (?:with \w+ )?by (?={QUOTE})",
            r"::add-mask::",
            r" login(?:(?<=vault login)|(?<=cargo login)) ",
            r"htpasswd -(?=\w{0,4}b)(?:\w{0,4}n\w{0,4}|\w{1,5} \S{1,200}+) \S{1,200}+ ",
            r"sonar\.login=",
            r"signtool(?:\.exe)? [^\n]{0,200}?/p ",
            r"SecureString (?:-String )?(?=['\"])",
            r"echo (?:-n )?(?=[^|\n]{1,200}+\|[^|\n]{0,200}--(?:password-stdin|with-token))",
            rf"uth(?:entication)?(?:\(|=\(| = \(){QUOTE}[^'\"\n]{{0,80}}+{QUOTE}, ?(?={QUOTE})",
        ),
    )
)


def password_places(text: str) -> Iterator[Place]:
    for option in _ANY_OPTION.finditer(text):
        start, earliest = option.start(), max(0, option.start() - LONGEST_JUDGED)
        for pattern, command in _COMMANDS:
            given = pattern.match(text, start)
            if given and command.search(text, earliest, start):
                is_in_quotes = given[0].endswith(":") and re.search("['\"]", given[0])
                bare = IN_ARGUMENT if is_in_quotes else WORD
                yield Place(given.end(), Bond.LINE, bare, Bond.SETTING)
        if (given := _AFTER_A_USER.match(text, start)) and _USER_OPTION.search(
            text, earliest, start
        ):
            yield Place(given.end(), Bond.NEARBY)
    for phrase in _PHRASES:
        yield from (Place(match.end(), Bond.LINE) for match in phrase.finditer(text))
