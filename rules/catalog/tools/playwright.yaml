rules:
  - id: playwright-failed
    cause: test
    pattern: '^ {1,2}\d+\) (?:\[[^\]]+\] › )?(?P<path>\S+):(?P<line>\d+):\d+ › (?P<test>.+?)(?: ─+)?$'
    requires: '^ +\d+ (?:failed|flaky)$'
    until: '^ {1,2}\d+\) |^ +\d+ (?:failed|flaky)$'
    block: quotes
    lookups:
      - {below: '^ +(?P<error>\S.*)', within: 2}
    message: ['{test} failed: {error}', '{test} failed']
    identity: '{path} {test}'
    next: 'npx playwright test {path}:{line}'
