"""Runs one command: its start, its output and its limits."""
