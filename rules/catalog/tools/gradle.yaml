defaults:
  rank: symptom
  until: '^BUILD FAILED'
  lookups:
    - {below: '^> (?P<text>.+)', within: 2}
  message: ['{task} failed: {text}', '{task} failed']
  next: './gradlew {task}'
rules:
  - id: gradle-test
    cause: test
    rank: complaint
    pattern: '^(?P<suite>[\w.$]+)(?: > .+?)? > (?P<test>[^>]+?)(?:\(\))? FAILED$'
    until: '^\S'
    lookups:
      - {below: '^ +(?P<error>\S+?)(?: at (?P<path>\S+):(?P<line>\d+))?$', within: 1}
      - {below: '^ +(?P<error>\S.*)', within: 1}
    message: ['{suite}.{test} failed: {error}', '{suite}.{test} failed']
    identity: '{suite}.{test}'
    next: './gradlew test --tests {suite}.{test}'

  - id: gradle-resolve
    cause: dependency
    pattern: '^ *> (?P<text>Could not (?:find|resolve) [\w.-]+:[\w.-]+:\S*?)\.?$|^(?P<plugin>Plugin \[id: .*\] was not found)'
    message: ['{text}', '{plugin}']
    next: ./gradlew dependencies

  - id: gradle-format
    cause: format
    pattern: '^Execution failed for task ''(?P<task>\S*(?:spotless|:format|Format|[Ff]mt)\w*)'''

  - id: gradle-lint
    cause: lint
    pattern: '^Execution failed for task ''(?P<task>\S*(?:(?::|kt|es)lint|Lint|(?i:checkstyle|pmd|spotbugs|detekt|codenarc|licen[cs]e|apiCheck|javadoc|(?:build|project)Health))\w*)'''

  - id: gradle-compile
    cause: compile
    pattern: '^Execution failed for task ''(?P<task>\S*:(?:compile|kapt|ksp)\w*)'''

  - id: gradle-tests
    cause: test
    pattern: '^Execution failed for task ''(?P<task>\S*(?::test\w*|Test))'''
    identity: ''

  - id: gradle-task
    cause: unknown
    pattern: '^Execution failed for task ''(?P<task>\S+)'''

  - id: gradle-script
    cause: config
    pattern: '^A problem occurred (?:evaluating|configuring) '
    message: ['The build script failed: {text}', The build script failed]
    next: ./gradlew help
