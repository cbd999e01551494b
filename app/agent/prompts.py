"""Fills in a prompt's template."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from app.agent.tools import cut
from rules.secrets import MARK, Redactor


def render_prompt(template: Path, redactor: Redactor, **facts: object) -> str:
    def clipped(text: str, max_chars: int) -> str:
        return cut(redactor.redact(text.strip("\n")), max_chars)

    def untrusted(text: str, max_chars: int = 8000) -> str:
        inert = re.sub(r"(?i)<(?=\s*/?\s*untrusted)", "&lt;", clipped(text, max_chars))
        return f"<untrusted>\n{inert}\n</untrusted>"

    templates = Environment(
        loader=FileSystemLoader(template.parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(redacted=redactor.redact, clipped=clipped, untrusted=untrusted)
    return templates.get_template(template.name).render(mark=MARK, **facts).strip()
