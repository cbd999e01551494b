from difflib import unified_diff

from rules.patch import parse_patch
from rules.patch.change import changes_of


def changes(path, before, after):
    lines = unified_diff(before.splitlines(True), after.splitlines(True), f"a/{path}", f"b/{path}")
    return changes_of(parse_patch("".join(lines)), {path: before})
