commitlint:
  ran: echo added stuff | commitlint -x @commitlint/config-conventional
  log: |
    ⧗   input: added stuff
    ✖   subject may not be empty [subject-empty]
    ✖   type may not be empty [type-empty]

    ✖   found 2 problems, 0 warnings
    ⓘ   Get help: https://github.com/conventional-changelog/commitlint/#what-is-commitlint
  failures:
    - cause: policy
      in_code: false
      findings:
        - rule: policy-commit-message
          message: 'The commit message breaks a rule: subject may not be empty [subject-empty]'
        - rule: policy-commit-message
          message: 'The commit message breaks a rule: type may not be empty [type-empty]'

title:
  written: after the tool's source or public logs
  log: |
    ##[error]No release type found in pull request title "Add cart". Add a prefix to indicate what kind of release this pull request corresponds to.
  failures:
    - cause: policy
      in_code: false
      findings:
        - rule: policy-title
          message: No release type found in pull request title "Add cart". Add a prefix to indicate what kind of release this pull request corresponds to.

sign-off:
  written: after the tool's source or public logs
  log: |
    Commit sha: 1a2b3c4, Author: Shop, Committer: Shop; The sign-off is missing.
  failures:
    - cause: policy
      in_code: false
      findings:
        - rule: policy-sign-off
          message: 'Commit sha: 1a2b3c4, Author: Shop, Committer: Shop; The sign-off is missing.'

changelog:
  written: after the tool's source or public logs
  log: |
    ##[error]No update to CHANGELOG.md found!
  failures:
    - cause: policy
      findings:
        - rule: policy-changelog
          message: No update to CHANGELOG.md found!

label:
  written: after the tool's source or public logs
  log: |
    ##[error]Label error. Requires exactly 1 of: patch, minor, major. Found:
  failures:
    - cause: policy
      in_code: false
      findings:
        - rule: policy-label
          message: 'Label error. Requires exactly 1 of: patch, minor, major. Found:'
