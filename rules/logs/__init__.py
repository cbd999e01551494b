"""Reads logs: a CI job's (from `reader` to `excerpt`), and a service's (`entries`, `grouping`)."""
