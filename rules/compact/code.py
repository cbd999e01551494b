"""Compacts a repository's files, diffs and pipeline logs."""

import re

from rules.compact.secrets import hide_in_text
from rules.compact.truncation import first_that_fit, fit
from rules.secrets import Redactor
from rules.triage import UnreadableLog, triage

MAX_CHARS = 7500
MIN_FILE_CHARS = 600

_CREDENTIALS = re.compile(
    r"(?i)(^|/)(\.env(?!\.(example|sample|template)$)(\..*)?"
    r"|\.(envrc|netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|kube/config)"
    r"|id_(rsa|dsa|ecdsa|ed25519)|credentials(\.json)?"
    r"|([\w.-]*[._-])?(kubeconfig|secrets?\.(ya?ml|json))"
    r"|[^/]*\.(pem|key|p12|pfx|jks|keystore|tfstate))$"
)
_SETTINGS = re.compile(r"(?i)\.(ya?ml|json|properties|ini|toml|conf|cfg|config|xml|tfvars|env)$")
_KUBERNETES_SECRET = re.compile(r"""(?m)(^[+-]?[ \t]*kind|"kind"): *["']?Secret\b""")
_GENERATED = re.compile(r"(\.lock|-lock\.(json|yaml)|go\.sum|\.min\.js|\.snap)$")
_WITHHELD = "[not shown: it may hold credentials]"


def holds_credentials(path: str) -> bool:
    return bool(_CREDENTIALS.search(path))


def file_lines(output: str, redactor: Redactor, path: str, first_line: int = 1) -> str:
    if "\x00" in output:
        return "This is a binary file."
    return lines_from(redactor.redact(_without_secrets(path, output)), first_line)


def lines_from(text: str, first_line: int) -> str:
    """As many lines as fit, and the number of the line to go on from."""
    lines = text.rstrip().split("\n")
    start = max(first_line, 1) - 1
    shown = first_that_fit((fit(line, limit=MAX_CHARS // 2) for line in lines[start:]), MAX_CHARS)
    if (end := start + len(shown)) < len(lines):
        shown.append(f"[cut: {len(lines)} lines in all; go on with FIRST_LINE {end + 1}]")
    return "\n".join(shown) or f"Nothing there: it has {len(lines)} lines."


def diff(output: str, redactor: Redactor, only: str = "") -> str:
    """Gives each file an equal share of the output, with generated files last."""
    files = {}
    for section in re.split(r"^diff --git ", output, flags=re.MULTILINE)[1:]:
        header, _, rest = section.partition("\n")
        old, _, path = header.replace('"', "").removeprefix("a/").rpartition(" b/")
        if path.startswith(only):
            hunks = rest[rest.find("\n@@") + 1 :].rstrip()
            files[path] = _WITHHELD if holds_credentials(old) else _without_secrets(path, hunks)
    share = max(MAX_CHARS // max(len(files), 1), MIN_FILE_CHARS)
    if sum(map(len, files.values())) <= MAX_CHARS:
        share = MAX_CHARS
    sections = (
        f"=== {path}\n{fit(redactor.redact(files[path]), 'give this PATH', share)}"
        for path in sorted(files, key=lambda path: bool(_GENERATED.search(path)))
    )
    return "\n".join(sections) or "No changes."


def _without_secrets(path: str, text: str) -> str:
    if holds_credentials(path):
        return _WITHHELD
    if not _SETTINGS.search(path):
        return text
    return _WITHHELD if _KUBERNETES_SECRET.search(text) else hide_in_text(text)


def explain_log(output: str, redactor: Redactor) -> str:
    try:
        result = triage(output.encode(errors="replace"), redactor=redactor)
    except UnreadableLog as error:
        return f"Cannot be read: {error}."
    lines = [f"{failure.cause}: {failure.summary}" for failure in result.failures[:5]]
    lines.append(f"[an excerpt of {output.count(chr(10)) + 1} lines; the rest is in the pipeline]")
    lines += [f"{line.line}: {line.text}" for line in result.excerpt]
    return min("\n".join(lines), redactor.redact(output), key=len)
