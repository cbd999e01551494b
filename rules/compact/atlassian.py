"""Turns the answers of Bitbucket, Jira and Confluence into lines."""

import json
import re
from collections.abc import Callable
from functools import wraps
from typing import Any

from rules.compact.code import lines_from
from rules.compact.secrets import hide_in_text
from rules.compact.truncation import shorten
from rules.compact.web import html_text
from rules.secrets import Redactor

_Clean = Callable[[str], str]


def _from_json(render: Callable[..., str]) -> Callable[..., str]:
    """Makes a compactor of `render`, which gets the document and a function that redacts text.

    It must redact free text before it cuts any.
    """

    @wraps(render)
    def compact(output: str, redactor: Redactor, **options: int) -> str:
        def clean(text: str) -> str:
            return redactor.redact(hide_in_text(text))

        try:
            return render(json.loads(output), clean, **options)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            return clean(output)

    return compact


def _at(value: Any, path: str) -> str:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return "" if value is None else str(value)


def _row(*cells: str) -> str:
    return " | ".join(filter(None, cells))


def _listing(lines: list[str], document: Any, hint: str) -> str:
    cut = [f"[cut: {hint}]"] if document.get("more") else []
    return "\n".join([*lines, *cut]) or "Nothing found."


def has_failed(run: Any) -> bool:
    return _outcome(run) in ("FAILED", "ERROR")


def _outcome(run: Any) -> str:
    """The result of a pipeline or a step, or else its state."""
    return _at(run, "state.result.name") or _at(run, "state.stage.name") or _at(run, "state.name")


@_from_json
def pipelines(document: Any, clean: _Clean) -> str:
    lines = [
        _row(
            f"#{run['build_number']} {_outcome(run)}",
            _at(run, "target.ref_name") or _at(run, "target.source"),
            _at(run, "target.commit.hash")[:12],
            _at(run, "created_on")[:19],
            _at(run, "creator.display_name"),
            shorten(clean(_at(run, "state.result.error.message")), 300),
        )
        for run in document["values"]
    ]
    return _listing(lines, document, "older pipelines; give a BRANCH")


@_from_json
def steps(document: Any, clean: _Clean) -> str:
    lines = [
        _row(
            f"{number} {_outcome(step)}",
            _at(step, "name"),
            f"{step.get('duration_in_seconds', 0)} s",
            shorten(clean(_at(step, "state.result.error.message")), 300),
        )
        for number, step in enumerate(document["values"], 1)
    ]
    return _listing(lines, document, "later steps; see them in Bitbucket")


def _issue_row(issue: Any) -> str:
    paths = ("status.name", "issuetype.name", "priority.name", "assignee.displayName", "summary")
    cells = (_at(issue, f"fields.{path}") for path in paths)
    return _row(issue["key"], *cells, _at(issue, "fields.updated")[:16])


@_from_json
def jira_issues(document: Any, clean: _Clean) -> str:
    lines = [clean(_issue_row(issue)) for issue in document["issues"]]
    return _listing(lines, document, "more issues match; narrow the JQL")


@_from_json
def jira_issue(issue: Any, clean: _Clean) -> str:
    fields = issue["fields"]
    links = [
        f"{link['type'][side]} {link[f'{side}Issue']['key']}"
        for link in fields.get("issuelinks") or []
        for side in ("inward", "outward")
        if f"{side}Issue" in link
    ]
    facts = {
        "reporter": _at(fields, "reporter.displayName"),
        "created": _at(fields, "created")[:16],
        "resolution": _at(fields, "resolution.name"),
        "parent": _at(fields, "parent.key"),
        "labels": ", ".join(fields.get("labels") or []),
        "links": ", ".join(links),
    }
    details = _row(*(f"{name} {fact}" for name, fact in facts.items() if fact))
    return "\n".join([_issue_row(issue), details, clean(_at(fields, "description"))]).strip()


@_from_json
def jira_comments(document: Any, clean: _Clean) -> str:
    lines = [
        f"{_at(comment, 'created')[:16]} {_at(comment, 'author.displayName')}: "
        + shorten(clean(_at(comment, "body")), 1500)
        for comment in document["comments"]
    ]
    return _listing(lines, document, "older comments; see them in Jira")


def _page_row(result: Any) -> str:
    paths = ("content.id", "content.title", "resultGlobalContainer.title")
    return _row(*(_at(result, path) for path in paths), _at(result, "lastModified")[:10])


@_from_json
def confluence_results(document: Any, clean: _Clean) -> str:
    lines = []
    for result in document["results"]:
        excerpt = html_text(re.sub("@@@(end)?hl@@@", "", _at(result, "excerpt")))
        lines.append(_row(_page_row(result), shorten(clean(excerpt), 250)))
    return _listing(lines, document, "more pages match; add words")


@_from_json
def confluence_page(document: Any, clean: _Clean, first_line: int = 1) -> str:
    if not document["results"]:
        return "There is no such page, or the token may not see it."
    page = document["results"][0]
    text = clean(html_text(_at(page, "content.body.storage.value")))
    return f"{_page_row(page)}\n{lines_from(text, first_line)}"
