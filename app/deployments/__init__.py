"""Deployments and running services: their failures, logged errors, approvals and fixes.

`updates` receives reports and schedules checks, `triage` explains failed deployments, and `tracker`
turns both into incidents.
"""
