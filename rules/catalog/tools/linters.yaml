defaults:
  cause: lint
  message: '{text} ({code})'
rules:
  - id: yamllint
    tool: yamllint
    pattern: '^ +(?P<line>\d+):(?P<column>\d+) +error +(?P<text>.+?) +\((?P<code>[a-z-]+)\)$'
    lookups: &file
      - {above: '^(?:::group::|##\[group\])?(?P<path>\S+\.ya?ml)$'}
    next: 'yamllint {path}'

  - id: yamllint-github
    tool: yamllint
    pattern: '^(?P<line>\d+):(?P<column>\d+) \[(?P<code>[a-z-]+)\] (?P<text>.+)'
    lookups: *file
    next: 'yamllint {path}'

  - id: yamllint-parsable
    tool: yamllint
    pattern: '^(?P<path>\S+):(?P<line>\d+):(?P<column>\d+): \[error\] (?P<text>.+) \((?P<code>[a-z-]+)\)$'
    next: 'yamllint {path}'

  - id: shellcheck
    tool: shellcheck
    pattern: '^ *\^-*\^? (?P<code>SC\d{4})(?: \(\w+\))?: (?P<text>.+)'
    lookups:
      - {above: '^In (?P<path>.+) line (?P<line>\d+):$', required: true}
    next: 'shellcheck {path}'

  - id: shellcheck-gcc
    tool: shellcheck
    pattern: '^(?P<path>\S+):(?P<line>\d+):\d+: (?:error|warning|note): (?P<text>.+) \[(?P<code>SC\d{4})\]$'
    next: 'shellcheck {path}'

  - id: markdownlint
    tool: markdownlint
    pattern: '^(?P<path>\S+\.mdx?):(?P<line>\d+)(?::\d+)?:? (?:error )?(?P<code>MD\d{3})\S* (?P<text>.+)'
    next: 'npx markdownlint-cli --fix {path}'

  - id: codespell
    tool: codespell
    pattern: '^(?P<path>\S+):(?P<line>\d+): (?P<text>\S+ ==> .+)'
    message: '{text}'
    next: 'codespell -w {path}'

  - id: hadolint
    tool: hadolint
    pattern: '^(?P<path>\S*Dockerfile\S*?):(?P<line>\d+) (?P<code>(?:DL|SC)\d{4}) (?:\w+: )?(?P<text>.+)'
    next: 'hadolint {path}'

  - id: sphinx-warning
    tool: sphinx
    rank: symptom
    pattern: '^(?P<path>\S+\.(?:rst|md|py))(?::(?P<line>\d+)|:docstring of \S+)?: (?:WARNING|ERROR): (?P<text>.+)'
    message: '{text}'
    identity: '{file} {text}'

  # A link that cannot be reached is a fault of the page, not of the runner's network.
  - id: broken-link
    tool: links
    pattern: '^ *(?:\d+\. \[L0*(?P<line>\d+)\] (?:\d{3})? |\[✖\] |\* +External link |\* \[(?:\d{3}|ERROR|TIMEOUT)\] <?)(?P<link>https?://[^\s>]+)'
    message: 'Broken link: {link}'
    identity: '{link}'
