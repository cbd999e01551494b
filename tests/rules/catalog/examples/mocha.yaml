failures:
  ran: mocha
  log: |2
      cart
        1) reads
        total
          2) adds


      0 passing (2ms)
      2 failing

      1) cart
           reads:
         TypeError: Cannot read properties of null (reading 'price')
          at Context.<anonymous> (test/cart.js:6:26)
          at process.processImmediate (node:internal/timers:483:21)

      2) cart
           total
             adds:

          AssertionError [ERR_ASSERTION]: 2 == 3
          + expected - actual

          -2
          +3

          at Context.<anonymous> (test/cart.js:4:29)
          at process.processImmediate (node:internal/timers:483:21)
  failures:
    - cause: test
      findings:
        - rule: mocha-failed
          path: test/cart.js
          line: 6
          message: 'reads failed: TypeError: Cannot read properties of null (reading ''price'')'
          next: npx mocha --fgrep reads
    - cause: test
      findings:
        - rule: mocha-failed
          path: test/cart.js
          line: 4
          message: 'adds failed: AssertionError [ERR_ASSERTION]: 2 == 3'
          next: npx mocha --fgrep adds

passing:
  ran: mocha
  log: |2
      cart
        ✔ reads
        total
          ✔ adds


      2 passing (1ms)
  failures: []

older:
  ran: mocha
  log: |2
      cart total
        1) adds


      0 passing (17ms)
      1 failing

      1) cart total adds:

          AssertionError [ERR_ASSERTION]: 2 == 3
          + expected - actual

          -2
          +3

          at Context.<anonymous> (test/cart.js:4:10)
          at process.processImmediate (node:internal/timers:483:21)
  failures:
    - cause: test
      findings:
        - rule: mocha-failed-one-line
          message: 'cart total adds failed: AssertionError [ERR_ASSERTION]: 2 == 3'
          path: test/cart.js
          line: 4
          next: npx mocha --fgrep 'cart total adds'
