check:
  ran: prettier --check src
  log: |
    Checking formatting...
    [warn] src/cart.js
    [warn] Code style issues found in the above file. Run Prettier with --write to fix.
  failures:
    - cause: format
      findings:
        - rule: prettier-check
          path: src/cart.js
          message: src/cart.js is not formatted as Prettier would
          next: npx prettier --write src/cart.js
          remedy: prettier

passing:
  ran: prettier --check src
  log: |
    Checking formatting...
    All matched files use Prettier code style!
  failures: []

syntax:
  ran: prettier --check src
  log: |
    Checking formatting...
    [error] src/a.js: SyntaxError: Unexpected token (1:10)
    [error] > 1 | let let (;
    [error]     |          ^
    [error]   2 |
    Error occurred when checking code style in the above file.
  failures:
    - cause: compile
      findings:
        - rule: prettier-syntax
          path: src/a.js
          line: 1
          message: 'SyntaxError: Unexpected token'

older:
  written: after the tool's source or public logs
  log: |
    Checking formatting...
    src/cart.css
    Code style issues found in the above file(s). Forgot to run Prettier?
  failures:
    - cause: format
      findings:
        - rule: prettier-check-bare
          path: src/cart.css
          message: src/cart.css is not formatted as Prettier would
          next: npx prettier --write src/cart.css
          remedy: prettier

version-2:
  ran: prettier --check src
  log: |
    Checking formatting...
    [warn] src/cart.css
    [warn] Code style issues found in the above file. Forgot to run Prettier?
  failures:
    - cause: format
      findings:
        - rule: prettier-check
          message: src/cart.css is not formatted as Prettier would
          path: src/cart.css
          next: npx prettier --write src/cart.css
          remedy: prettier
