codespell-typo:
  ran: codespell
  log: |
    ./README.md:1: teh ==> the
  failures:
    - cause: lint
      findings:
        - rule: codespell
          path: README.md
          line: 1
          message: teh ==> the
          next: codespell -w README.md

hadolint:
  ran: hadolint --no-color Dockerfile
  log: |
    Dockerfile:1 DL3006 warning: Always tag the version of an image explicitly
  failures:
    - cause: lint
      findings:
        - rule: hadolint
          path: Dockerfile
          line: 1
          message: Always tag the version of an image explicitly (DL3006)
          next: hadolint Dockerfile

markdownlint-errors:
  ran: markdownlint README.md
  log: |
    README.md:1 error MD022/blanks-around-headings Headings should be surrounded by blank lines [Expected: 1; Actual: 0; Below] [Context: "# a"]
    README.md:2 error MD001/heading-increment Heading levels should only increment by one level at a time [Expected: h2; Actual: h3]
    README.md:2 error MD022/blanks-around-headings Headings should be surrounded by blank lines [Expected: 1; Actual: 0; Above] [Context: "### b"]
  failures:
    - cause: lint
      findings:
        - rule: markdownlint
          path: README.md
          line: 1
          message: 'Headings should be surrounded by blank lines [Expected: 1; Actual: 0; Below] [Context: "# a"] (MD022)'
          next: npx markdownlint-cli --fix README.md
        - rule: markdownlint
          path: README.md
          line: 2
          message: 'Heading levels should only increment by one level at a time [Expected: h2; Actual: h3] (MD001)'
          next: npx markdownlint-cli --fix README.md
        - rule: markdownlint
          path: README.md
          line: 2
          message: 'Headings should be surrounded by blank lines [Expected: 1; Actual: 0; Above] [Context: "### b"] (MD022)'
          next: npx markdownlint-cli --fix README.md

shellcheck-gcc:
  ran: shellcheck -f gcc run.sh
  same as: shellcheck-tty
  log: |
    run.sh:2:4: note: Double quote to prevent globbing and word splitting. [SC2086]
  failures:
    - cause: lint
      findings:
        - rule: shellcheck-gcc
          path: run.sh
          line: 2
          message: Double quote to prevent globbing and word splitting. (SC2086)
          next: shellcheck run.sh

shellcheck-tty:
  ran: shellcheck run.sh
  log: |
    In run.sh line 2:
    rm $1
       ^-- SC2086 (info): Double quote to prevent globbing and word splitting.

    Did you mean:
    rm "$1"

    For more information:
      https://www.shellcheck.net/wiki/SC2086 -- Double quote to prevent globbing ...
  failures:
    - cause: lint
      findings:
        - rule: shellcheck
          path: run.sh
          line: 2
          message: Double quote to prevent globbing and word splitting. (SC2086)
          next: shellcheck run.sh

sphinx-warning:
  ran: sphinx-build -q -W . out
  log: |
    /home/runner/work/shop/shop/index.rst:4: WARNING: undefined label: 'cart' [ref.ref]
  failures:
    - cause: lint
      findings:
        - rule: sphinx-warning
          path: index.rst
          line: 4
          message: 'undefined label: ''cart'' [ref.ref]'

yamllint-github:
  ran: yamllint -f github .
  same as: yamllint-standard
  log: |
    ::group::./a.yml
    ::error file=./a.yml,line=3,col=1::3:1 [key-duplicates] duplication of key "a" in mapping
    ::endgroup::
  failures:
    - cause: lint
      findings:
        - rule: yamllint-github
          path: a.yml
          line: 3
          message: duplication of key "a" in mapping (key-duplicates)
          next: yamllint a.yml

yamllint-parsable:
  ran: yamllint -f parsable .
  same as: yamllint-standard
  log: |
    ./a.yml:3:1: [error] duplication of key "a" in mapping (key-duplicates)
  failures:
    - cause: lint
      findings:
        - rule: yamllint-parsable
          path: a.yml
          line: 3
          message: duplication of key "a" in mapping (key-duplicates)
          next: yamllint a.yml

yamllint-standard:
  ran: yamllint -f standard .
  log: |
    ./a.yml
      3:1       error    duplication of key "a" in mapping  (key-duplicates)
  failures:
    - cause: lint
      findings:
        - rule: yamllint
          path: a.yml
          line: 3
          message: duplication of key "a" in mapping (key-duplicates)
          next: yamllint a.yml

links:
  ran: markdown-link-check README.md
  log: |
    FILE: README.md
      [✖] http://127.0.0.1:33347/cart

      1 links checked.

      ERROR: 1 dead links found!
      [✖] http://127.0.0.1:33347/cart → Status: 404
  failures:
    - cause: lint
      findings:
        - rule: broken-link
          message: 'Broken link: http://127.0.0.1:33347/cart'

links-unreachable:
  written: after the tool's source or public logs
  log: |2
      [✖] https://shop.example/cart → Status: 0 Error: getaddrinfo ENOTFOUND shop.example
  failures:
    - cause: lint
      findings:
        - rule: broken-link
          message: 'Broken link: https://shop.example/cart'
