tally:
  written: as a script might word it
  log: |
    Connecting to the fixture: Connection reset by peer
    12 passed, 1 failed
  failures:
    - cause: test
      findings:
        - rule: tests-failed
          message: 'Tests failed: 12 passed, 1 failed'

formatter:
  written: as a script might word it
  log: |
    Please run `make fmt` and push again.
  failures:
    - cause: format
      findings:
        - rule: run-the-formatter
          message: Please run `make fmt` and push again.

stale:
  written: as a script might word it
  log: |
    Generated files are out of date.
  failures:
    - cause: policy
      findings:
        - rule: uncommitted-changes
          message: Generated files are out of date.
