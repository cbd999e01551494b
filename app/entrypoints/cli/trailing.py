"""Lets a subcommand end in `-- COMMAND...`."""

import shlex
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand

from app.entrypoints.cli.common import refuse

_KEY = "autofix.trailing"


class TrailingCommand(TyperCommand):
    """Takes what follows `--` aside, or its first word would be read as the optional PATH."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.meta[_KEY] = args[split + 1 :]
        if split == len(args) > 0 and not (args[0].startswith("-") or Path(args[0]).is_dir()):
            meant = f"{ctx.command_path} -- {shlex.join(args)}"
            refuse(f"{args[0]} is not a folder. A command goes after --, as in `{meant}`.")
        return super().parse_args(ctx, args[:split])

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND...]"]


def trailing_command(context: typer.Context) -> str | None:
    """The command as a shell script. A single word already is one, such as `'make && ./test'`."""
    words: list[str] = context.meta[_KEY]
    return (words[0].strip() if len(words) == 1 else shlex.join(words)) or None
