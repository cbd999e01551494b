"""The worker's own settings, and the formats that several package managers share."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from sandbox.egress.path_tokens import PLACEHOLDER, find_path_token
from sandbox.egress.registries import Registry

_NAME_OF_SECRET = re.compile(r"(?i)TOKEN|SECRET|PASS|KEY")


class WorkerConfig:
    def __init__(self, environment: Mapping[str, str], system: Path) -> None:
        self.variables = {name: value for name, value in environment.items() if value}
        self.system = system
        self.home = Path(self.variables.get("HOME") or Path.home())
        self.settings = Path(self.variables.get("XDG_CONFIG_HOME") or self.home / ".config")
        self.last_read = "A package manager's configuration"
        """Named in the error when parsing fails."""
        self._secrets = {v for name, v in self.variables.items() if _NAME_OF_SECRET.search(name)}
        self._token_numbers: dict[tuple[str, ...], int] = {}

    def text(self, file: Path | str | None) -> str:
        """Reads a file, or returns "" where there is none."""
        if file is None:
            return ""
        previous, self.last_read = self.last_read, str(file)
        try:
            return Path(file).read_text("utf-8-sig")
        except OSError:
            self.last_read = previous
            return ""

    def expanded_text(self, file: Path | str | None) -> str:
        """Reads a file, filling in `${NAME}`, npm's `${NAME?}` and yarn's `${NAME:-default}`."""
        return re.sub(
            r"\$\{(\w+)(?:\?|:?-([^}]*))?\}",
            lambda found: self.variables.get(found[1], found[2] or ""),
            self.text(file),
        )

    def options(self, prefix: str) -> dict[str, str]:
        """Options from variables: with the prefix `pip_`, PIP_INDEX_URL sets `index-url`."""
        return {
            name.lower().removeprefix(prefix).replace("_", "-"): value
            for name, value in self.variables.items()
            if name.lower().startswith(prefix)
        }

    def registry(self, url: str, authorization: str | None = None) -> Registry:
        """Builds a registry, taking the user, password and any path token out of its address."""
        whole = Registry.at(url, authorization)
        parts = urlsplit(whole.url)
        find = partial(find_path_token, whole.origin.host, parts.path, self._secrets)
        if not (found := find()):
            return whole
        # Two addresses may differ in nothing but their tokens.
        number = self._token_numbers.setdefault(found.tokens, len(self._token_numbers) + 1)
        token = find(f"{PLACEHOLDER}-{number}") or found
        shown = parts._replace(path=token.shown + parts.path.removeprefix(token.real))
        return Registry(shown.geturl(), whole.authorization, token)

    def registries(self, urls: Iterable[str], authorization: str | None = None) -> list[Registry]:
        """The registries among `urls`, which may also hold folders, or Go's `direct`."""
        return [self.registry(url, authorization) for url in urls if re.match("https?://", url)]

    def without_passwords(self, *urls: str) -> list[Registry]:
        return [replace(registry, authorization=None) for registry in self.registries(urls)]


def read_assignments(text: str) -> dict[str, str]:
    pairs = re.findall(r"(?m)^[ \t]*([^#;\s=][^=\n]*?)[ \t]*=[ \t]*(\S*)", text)
    return {key: value.strip("\"'") for key, value in pairs}


def write_assignments(options: Mapping[str, str]) -> str:
    return "".join(f"{key}={value}\n" for key, value in options.items())
