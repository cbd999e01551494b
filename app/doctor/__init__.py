"""Checks an installation, component by component, and says how to fix what is wrong."""
