"""Turns the results of CI into incidents.

`workflow_runs` and `other_ci` read results from GitHub, `scopes` finds where they count, and
`job_logs` runs the rules on failures. `results` then enters them in the `ledger` and saves it.
"""
