rules:
  - id: tap-not-ok
    cause: test
    pattern: '^not ok \d+ (?:- )?(?P<test>.+?)(?: # time=.*| in \d+ms)?$'
    unless: '(?i)# (?:TODO|SKIP)'
    absent: '^ +failureType: '''
    lookups:
      - {below: 'in test file (?P<path>\S+), line (?P<line>\d+)\)$', within: 3}
    message: '{test} failed'
    identity: '{test}'

  - id: tap-prove
    cause: test
    pattern: '^(?P<path>\S+) +\(Wstat: [1-9]\d*.* Tests: \d+ Failed: \d+\)'
    message: '{path} failed'
    next: 'prove -v {path}'
