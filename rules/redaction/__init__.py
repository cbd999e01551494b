"""Finds the secrets that only their context gives away: a name, a syntax and a value."""
