npm:
  written: after the tool's source or public logs
  log: |
    # npm audit report

    minimist  <0.2.4
    Severity: critical
  failures:
    - cause: dependency
      findings:
        - rule: audit-vulnerable
          message: A dependency has a known vulnerability

dependabot:
  written: after the tool's source or public logs
  log: |
    | dependency_file_not_resolvable | {                   |
    ##[error]Dependabot encountered an error performing the update
  failures:
    - cause: dependency
      in_code: false
      findings:
        - rule: dependabot-update
          message: 'Dependabot could not make its update: dependency_file_not_resolvable'
