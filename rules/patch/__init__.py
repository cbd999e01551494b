"""Reads patches and validates them."""

from rules.patch.model import FilePatch, PatchFormatError
from rules.patch.parsing import parse_patch
from rules.patch.paths import is_test_file, is_workflow_file
from rules.patch.rendering import render_patch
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
