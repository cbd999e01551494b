# For tools that have no rules of their own, and for scripts that wrap a tool in their own words.
rules:
  - id: tests-failed
    cause: test
    rank: tally
    pattern: '(?i)\b[1-9]\d* (?:tests?|specs?|examples?|test cases?|suites?) failed\b|\b(?:passed|passing|successes|tests?|examples?|specs?|assertions|ok)\b[,;:| ]+[1-9]\d* (?:failed|failures?|failing)\b|^\W*(?:tests:? +)?[1-9]\d* (?:failing$|failed(?:,| in | \|))|\b(?:tests run|tests|total|passed): \d+,.*\b(?:failures|failed): [1-9]|^FAILED \((?:failures|errors)=|^test result: FAILED|^Result: FAIL|\bfailed [1-9]\d*(?:/\d+)? (?:sub)?tests?\b|\btests failed *: +[1-9]|\([1-9]\d* FAILED\)|^TOTAL: [1-9]\d* FAILED|^failed tests: [1-9]|\bpassed \d+, failed [1-9]|\([1-9]\d* failed, \d+ passed\)'
    unless: '(?i)expected|retry'
    message: 'Tests failed: {output}'
    identity: ''

  - id: run-the-formatter
    cause: format
    rank: symptom
    pattern: '(?i)\b(?:please|forgot to|try|need to) (?:re-?)?run(?:ning)?\b.{0,30}(?:prettier|fmt|format|spotless)|\b(?:files?|code) (?:is|are) not (?:properly |correctly )?formatted|\bfiles? needs? (?:re)?formatting|\bformat failed due to --check'
    message: '{output}'

  - id: uncommitted-changes
    cause: policy
    rank: symptom
    pattern: '(?i)\b(?:working (?:tree|directory)|checkout|repository) (?:is )?(?:dirty|not clean)|\bgenerated (?:code|files?) (?:is|are) (?:out of date|not up.to.date|stale)|\band commit the (?:changes|result)s?\b'
    unless: 'Automatic merge failed'
    message: '{output}'
