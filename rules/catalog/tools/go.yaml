rules:
  - id: go-test
    cause: test
    pattern: '^ *--- FAIL: (?P<test>(?:(?P<parent>\S+)/)?[^\s/]+) \('
    until: '^ *--- |^=== |^(?:FAIL|PASS|ok|goroutine)\b'
    lookups:
      - &package {below: '^FAIL\s+(?P<suite>\S+)\s+(?:\d|\[)', within: 20000}
      - &testify {below: '^\s+Error: +\t?(?P<error>.+)', within: 4}
      - &logged {below: '^\s+(?P<path>\S+\.go):(?P<line>\d+):(?: (?P<error>.+))?$', within: 1}
      - {below: '^(?P<error>panic: .+?)(?: \[recovered.*)?$', within: 1}
      # With -v, a test's messages follow its RUN line.
      - twin: '^=== RUN +(?P<test>\S+)$'
      - *testify
      - *logged
    message: ['{test} failed: {error}', '{test} failed']
    identity: ['{suite} {test}', '{test}']
    next: ['go test -run ^{test:regex}$ {suite}', 'go test -run ^{test:regex}$ ./...']

  - id: gotestsum-failed
    cause: test
    pattern: '^=== FAIL: (?P<package>\S+) (?P<test>(?:(?P<parent>\S+)/)?[^\s/]+) \('
    absent: '^--- FAIL: '
    until: '^=== |^DONE '
    block: quotes
    lookups: [*testify, *logged]
    message: ['{test} failed: {error}', '{test} failed']
    identity: '{package} {test}'
    next: 'go test -run ^{test:regex}$ ./{package}'

  - id: ginkgo-failed
    cause: test
    pattern: '^ *\[(?:FAIL|Fail|PANICKED!|TIMEDOUT)\] (?P<test>.*\[(?:It|\w+Each|\w+Suite)\] ?(?P<name>.*))$'
    lookups:
      - {below: '^ *(?P<path>\S+\.go):(?P<line>\d+)$', within: 1}
      # The whole suite is one Go test, which fails with it.
      - {below: '^--- FAIL: (?P<parent>\S+)', within: 200}
      - *package
    message: '{test} failed'
    identity: '{test}'
    next: 'ginkgo -r --focus {name:regex}'

  - id: go-test-timeout
    cause: test
    pattern: '^panic: test timed out after (?P<limit>\S+)'
    lookups:
      - {below: '^\s+(?P<test>Test\S+) \(', within: 3}
    message: ['{test} did not end within {limit}', 'The tests did not end within {limit}']
    identity: ['{test} timed out', timed out]
    next: 'go test -run ^{test:regex}$ ./...'

  - id: go-package
    cause: test
    rank: tally
    pattern: '^FAIL\s+(?P<suite>\S+)\s+[\d.]+s$'
    lookups:
      - {above: '^(?P<error>(?:panic|fatal error): .+)', within: 500}
    message: ['The tests of {suite} failed: {error}', 'The tests of {suite} failed']
    next: 'go test {suite}'

  - id: go-mod-tidy
    cause: dependency
    pattern: 'missing go\.sum entry|^go: updates to go\.(?:mod|sum) needed|^(?:\+\+\+ tidy|diff --git a(?:/\S+)?)/go\.(?:mod|sum)\b'
    message: go.mod and go.sum do not match the code
    next: go mod tidy
    remedy: go-mod-tidy

  - id: go-module
    cause: dependency
    pattern: '(?P<text>no required module provides package [^\s;]+|cannot find (?:module providing )?package "?[^\s":]+|\S+@\S+ invalid version: .*|go\.mod requires go >= \S+|verifying \S+ checksum mismatch)'
    message: '{text}'

  - id: go-vet
    cause: lint
    pattern: '^(?:vet: )?(?P<path>\S+\.go):(?P<line>\d+):(?P<column>\d+): (?P<text>.*(?: format %|passes lock by value|copies lock value|unkeyed fields|struct field tag|unreachable code|self-assignment|non-constant format string|context leak| \(S[AT]?\d{4}\)$).*)'
    unless: &linter ' \([a-z][a-z0-9_]+\)$'
    message: '{text}'
    next: go vet ./...

  - id: go-build
    cause: compile
    pattern: '^(?:vet: )?(?P<path>\S+\.go):(?P<line>\d+):(?P<column>\d+): (?P<text>.+)'
    unless: *linter
    message: '{text}'
    next: go vet ./...

  - id: gofmt
    cause: format
    pattern: '^diff (?:-u )?\S+\.go\.orig (?P<path>\S+\.go)$'
    message: '{path} is not formatted as gofmt would'
    next: 'gofmt -w {path}'
    remedy: gofmt

  - id: gofmt-list
    cause: format
    pattern: '^(?P<path>[\w./@+-]+\.go)$'
    requires: '\bgofmt\b.* -l\b|\bgo fmt\b'
    message: '{path} is not formatted as gofmt would'
    next: 'gofmt -w {path}'
    remedy: gofmt
