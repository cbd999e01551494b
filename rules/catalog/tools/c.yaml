defaults:
  cause: compile
  message: '{text}'
  identity: ['{file} {text}', '{text}']
rules:
  - id: clang-format
    cause: format
    pattern: '^(?P<path>\S+):(?P<line>\d+):(?P<column>\d+): error: code should be clang-formatted'
    message: '{path} is not formatted as clang-format would'
    identity: '{file} clang-format'
    next: 'clang-format -i {path}'

  - id: clang-tidy
    cause: lint
    pattern: '^(?P<path>\S+):(?P<line>\d+):(?P<column>\d+): error: (?P<text>.+ \[\w[\w.,-]+,-warnings-as-errors\])'
    next: 'clang-tidy {path}'

  - id: c-compiler
    pattern: '^ *(?P<path>\S+\.(?:[ch](?:c|h|pp|xx|\+\+)?|cuh?|mm?|in[cl]|[it]pp)):(?P<line>\d+):(?:(?P<column>\d+):)? (?:fatal )?error: (?P<text>.+)'

  - id: msvc
    pattern: '^ *(?:\d+>)?(?P<path>\S.*?)\((?P<line>\d+)(?:,\d+)?\) ?: (?:fatal )?error (?P<text>C\d{4}: .+?)(?: \[\S+proj\])?$'

  - id: linker
    pattern: '(?P<text>undefined reference to .+|multiple definition of [^;]+|error LNK\d+: .+|Undefined symbols for architecture|error: undefined symbol: .+|ld: cannot find -l\w+|ld: library (?:not found for \S+|\S+ not found))'

  - id: gtest-failed
    cause: test
    pattern: '^(?:\d+: )?\[  FAILED  \] (?P<test>[\w/]+\.[\w/]+)(?:, where .*)? \(\d+ ms\)$'
    lookups:
      - {above: '^(?:\d+: )?(?:(?P<path>\S+):(?P<line>\d+): Failure$|\[ RUN )', within: 50}
    message: '{test} failed'
    identity: '{test}'

  - id: sanitizer
    cause: test
    rank: tally
    pattern: 'SUMMARY: (?P<text>\w+Sanitizer: .+)'
    lookups:
      - here: ' (?P<path>\S+\.\w+):(?P<line>\d+)(?::\d+)? in '
