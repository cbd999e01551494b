actionlint-errors:
  ran: actionlint
  log: |
    .github/workflows/ci.yml:6:23: property "os" is not defined in object type {} [expression]
      |
    6 |       - run: echo ${{ matrix.os }}
      |                       ^~~~~~~~~
  failures:
    - cause: config
      findings:
        - rule: actionlint
          path: .github/workflows/ci.yml
          line: 6
          message: property "os" is not defined in object type {} [expression]
          next: actionlint .github/workflows/ci.yml

invalid:
  written: after the tool's source or public logs
  log: |
    ##[error]The template is not valid. .github/workflows/ci.yml (Line: 12, Col: 15): Unexpected value ''
  failures:
    - cause: config
      findings:
        - rule: workflow-invalid
          path: .github/workflows/ci.yml
          line: 12
          message: Unexpected value ''
          next: actionlint

action:
  written: after the tool's source or public logs
  log: |
    ##[error]Unable to resolve action `actions/checkout@v99`, unable to find version `v99`
  failures:
    - cause: config
      findings:
        - rule: workflow-action
          message: Unable to resolve action `actions/checkout@v99`, unable to find version `v99`

artifact:
  written: after the tool's source or public logs
  log: |
    ##[error]Unable to download artifact(s): Artifact not found for name: dist
  failures:
    - cause: config
      findings:
        - rule: workflow-artifact
          message: 'Artifact not found for name: dist'

gate:
  written: after the tool's source or public logs
  log: |
    # ❌ Some of the required to succeed jobs failed 😢😢😢
  failures:
    - cause: policy
      in_code: false
      findings:
        - rule: workflow-gate
          message: This job only reports that another job failed
