defaults:
  cause: compile
  message: ['{code} {text}', '{text}']
rules:
  - id: cargo-test
    cause: test
    pattern: '^---- (?P<test>.+?)(?: \(line (?P<case>\d+)\))? stdout ----$'
    until: '^---- .* stdout ----$|^failures:$|^test result: '
    block: quotes
    lookups:
      - {above: '^(?:(?P<heading>failures)|successes):$', required: true}
      - &place {below: 'panicked at (?:''(?P<error>.*)'', )?(?P<path>\S+\.rs):(?P<line>\d+)'}
      - &error {below: '^\s*(?P<error>assertion .*|called `.*|Error: .*)'}
    <<: &test
      message: ['{test} failed: {error}', '{test} failed']
      identity: '{test}'
      next: 'cargo test {test}'

  - id: cargo-test-line
    cause: test
    pattern: '^test (?P<test>\S+)(?: - should panic)? \.\.\. FAILED$'
    absent: '^---- .* stdout ----$|^ +Summary \['
    <<: *test

  - id: cargo-nextest
    cause: test
    pattern: '^ +(?:TRY \d+ )?(?:FAIL|SIG[A-Z]+|TIMEOUT) \[ *[\d.]+s\] (?:\( *\S+\) )?(?P<suite>\S+) (?P<test>\S+)$'
    until: '^ +(?:(?:TRY \d+ )?[A-Z]+|Summary) \[|^error: test run failed'
    block: quotes
    lookups: [*place, *error]
    <<: *test
    next: 'cargo nextest run {test}'

  - id: clippy
    cause: lint
    pattern: '^error: (?P<text>.+)'
    until: &diagnostic '^(?:error|warning)\b|^For more information|^Some errors'
    lookups:
      - &arrow {below: '^ *--> (?P<path>\S+\.rs):(?P<line>\d+):(?P<column>\d+)', within: 1, required: true}
      - {below: 'rust-clippy/|clippy::', required: true}
    next: cargo clippy --all-targets

  - id: rustc-error
    pattern: '^error(?:\[(?P<code>E\d+)\])?: (?P<text>.+)'
    until: *diagnostic
    lookups: [*arrow]
    identity: &by_code ['{path} {code}', '{path} {text}']
    next: cargo check --all-targets

  - id: rustc-short
    pattern: '^(?P<path>\S+\.rs):(?P<line>\d+):(?P<column>\d+): error(?:\[(?P<code>E\d+)\])?: (?P<text>.+)'
    identity: *by_code
    next: cargo check --all-targets

  - id: rustfmt
    cause: format
    pattern: '^Diff in (?:\\\\\?\\)?(?P<path>.+\.rs)(?: at line |:)(?P<line>\d+):$'
    message: '{path} is not formatted as rustfmt would'
    identity: '{file} rustfmt'
    next: cargo fmt
    remedy: rustfmt

  - id: cargo-lock
    cause: dependency
    pattern: '^error: .*lock file (?P<path>.*Cargo\.lock) .*--(?:locked|frozen) was passed'
    message: Cargo.lock does not match Cargo.toml
    identity: Cargo.lock
    next: cargo update --workspace
    remedy: cargo-lock

  - id: cargo-resolve
    cause: dependency
    rank: symptom
    pattern: '^error: (?P<text>failed to (?:select a version|get `|download|load source|run custom build command).*|no matching package.*|.* (?:requires|is not supported by).* (?:rustc|following package).*)'
