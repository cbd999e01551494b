prove:
  ran: prove t
  log: |
    #   Failed test 'adds'
    #   at t/cart.t line 2.
    #          got: '2'
    #     expected: '3'
    # Looks like you failed 1 test of 1.
    t/cart.t ..
    Dubious, test returned 1 (wstat 256, 0x100)
    Failed 1/1 subtests

    Test Summary Report
    -------------------
    t/cart.t (Wstat: 256 (exited 1) Tests: 1 Failed: 1)
      Failed test:  1
      Non-zero exit status: 1
    Files=1, Tests=1,  0 wallclock secs ( 0.01 usr  0.00 sys +  0.02 cusr  0.00 csys =  0.03 CPU)
    Result: FAIL
  failures:
    - cause: test
      findings:
        - rule: tap-prove
          path: t/cart.t
          message: t/cart.t failed
          next: prove -v t/cart.t

bats:
  ran: bats a.bats
  log: |
    1..3
    ok 1 starts
    not ok 2 adds two items
    # (in test file a.bats, line 3)
    #   `[ 2 -eq 3 ]' failed
    ok 3 refunds # skip
  failures:
    - cause: test
      findings:
        - rule: tap-not-ok
          message: adds two items failed
          path: a.bats
          line: 3
