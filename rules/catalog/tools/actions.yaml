defaults:
  cause: config
  rank: symptom
  message: '{text}'
rules:
  - id: workflow-invalid
    rank: complaint
    pattern: '(?:(?P<path>\.github/\S+\.ya?ml) )?\(Line: (?P<line>\d+), Col: \d+\): (?P<text>.+)'
    next: actionlint

  - id: actionlint
    rank: complaint
    pattern: '^(?P<path>\.github/workflows/\S+):(?P<line>\d+):(?P<column>\d+): (?P<text>.+ \[[a-z-]+\])$'
    next: 'actionlint {path}'

  - id: workflow-action
    pattern: '^(?:Error: )?(?P<text>(?:Unable to resolve action|Can''t find ''action\.ya?ml''|This request has been automatically failed because it uses a deprecated version|Input required and not supplied:|Unable to process file command|The version ''.+'' with architecture|Unable to find Node version|An error occurred trying to start process).*)'

  - id: workflow-artifact
    pattern: '(?P<text>Artifact not found for name: \S+|No files were found with the provided path: .+?\.(?: |$)|an artifact with this name already exists)'
    unless: '^##\[warning\]|^Warning'

  - id: workflow-gate
    cause: policy
    in_code: false
    pattern: 'Some of the required to succeed jobs failed'
    message: This job only reports that another job failed
    identity: ''
