"""Reads patches and validates them."""

from rules.patch.diff import parse_patch, render_patch
from rules.patch.model import FilePatch, PatchFormatError
from rules.patch.paths import is_test_file, is_workflow_file
from rules.patch.validator import validate

__all__ = [
    "FilePatch",
    "PatchFormatError",
    "is_test_file",
    "is_workflow_file",
    "parse_patch",
    "render_patch",
    "validate",
]
