"""Seeing one command through: its start, its output and its limits."""
