"""Deployments and running services: their reports, verdicts, errors and approval."""
