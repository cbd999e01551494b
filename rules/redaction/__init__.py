"""Finds the secrets that only their place gives away: a name, a syntax and a quoted value."""
