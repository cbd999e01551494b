"""What a Dockerfile says of how its image starts."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace

_HEREDOC = re.compile(r"""(?ms)<<-?["']?(\w+)["']?[^\n]*\n.*?^\s*\1$""")


@dataclass(frozen=True)
class Startup:
    entrypoint: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    port: int | None = None

    @property
    def command(self) -> tuple[str, ...]:
        """Empty where it is left to the base image."""
        return (*self.entrypoint, *self.arguments)


def read_startup(dockerfile: str) -> Startup:
    """Reads how the last stage starts, with what it inherits from an earlier one."""
    text = re.sub(r"(?m)^\s*#.*\n", "", _HEREDOC.sub("", dockerfile.replace("\r\n", "\n")))
    stages: dict[str, Startup] = {}
    name, startup = "", Startup()
    for word, rest in re.findall(r"(?m)^[ \t]*(\w+)[ \t]+(.*)", re.sub(r"\\[ \t]*\n", "", text)):
        match word.upper():
            case "FROM":
                stages[name] = startup
                base, *alias = [w for w in rest.lower().split() if not w.startswith("--")] or [""]
                name, startup = "".join(alias[-1:]), stages.get(base, Startup())
            case "ENTRYPOINT":
                startup = replace(startup, entrypoint=_words(rest))
            case "CMD":
                startup = replace(startup, arguments=_words(rest))
            case "EXPOSE" if startup.port is None and (port := re.match(r"\d{1,5}", rest)):
                startup = replace(startup, port=int(port[0]))
    return startup


def _words(instruction: str) -> tuple[str, ...]:
    """A command's arguments. Whatever is not a JSON list of strings is for the shell."""
    with suppress(ValueError, RecursionError):
        words = json.loads(instruction)
        if isinstance(words, list) and all(isinstance(word, str) for word in words):
            return tuple(words)
    return ("/bin/sh", "-c", instruction)
