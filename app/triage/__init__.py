"""Turns the results of CI into incidents.

`workflow_runs` and `other_ci` read results from GitHub, and `scopes` finds where they count.
`results` picks the new ones, calls back to have `job_logs` run the rules on each new failure,
enters them in the `ledger`, and saves it.
"""
