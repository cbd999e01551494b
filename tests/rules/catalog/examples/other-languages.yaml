scala:
  written: after the tool's source or public logs
  log: |
    [error] /home/runner/work/shop/shop/src/main/scala/Cart.scala:3:20: not found: value totl
  failures:
    - cause: compile
      findings:
        - rule: scala-error
          path: src/main/scala/Cart.scala
          line: 3
          message: 'not found: value totl'

scalatest:
  written: after the tool's source or public logs
  log: |
    [info] - should add two items *** FAILED ***
  failures:
    - cause: test
      findings:
        - rule: scalatest-failed
          message: should add two items failed

xctest:
  written: after the tool's source or public logs
  log: |
    /Users/runner/work/shop/shop/Tests/CartTests.swift:8: error: -[ShopTests.CartTests testAdds] : XCTAssertEqual failed: ("2") is not equal to ("3")
  failures:
    - cause: test
      findings:
        - rule: xctest-failed
          path: Tests/CartTests.swift
          line: 8
          message: '-[ShopTests.CartTests testAdds] failed: XCTAssertEqual failed: ("2") is not equal to ("3")'

swift:
  written: after the tool's source or public logs
  log: |
    /Users/runner/work/shop/shop/Sources/Cart.swift:3:12: error: cannot find 'totl' in scope
  failures:
    - cause: compile
      findings:
        - rule: swift-error
          path: Sources/Cart.swift
          line: 3
          message: cannot find 'totl' in scope

ghc:
  written: after the tool's source or public logs
  log: |
    src/Cart.hs:4:9: error:
        Variable not in scope: totl
  failures:
    - cause: compile
      findings:
        - rule: ghc-error
          path: src/Cart.hs
          line: 4
          message: 'Variable not in scope: totl'

exunit:
  ran: mix test
  log: |
    Generated shop app


      1) test adds two items (CartTest)
         test/cart_test.exs:4
         Assertion with == failed
         code:  assert 1 + 1 == 3
         left:  2
         right: 3
         stacktrace:
           test/cart_test.exs:5: (test)


    Finished in 0.1 seconds (0.00s async, 0.1s sync)
    1 test, 1 failure

    Randomized with seed 892889
  failures:
    - cause: test
      findings:
        - rule: exunit-failed
          message: 'adds two items failed: Assertion with == failed'
          path: test/cart_test.exs
          line: 4
          next: mix test test/cart_test.exs:4

elixir:
  ran: mix compile
  log: |
    Compiling 1 file (.ex)

    == Compilation error in file lib/cart.ex ==
    ** (CompileError) lib/cart.ex:3: undefined function totl/0 (expected Cart to define such a function or for it to be imported, but none are available)
  failures:
    - cause: compile
      findings:
        - rule: elixir-error
          message: undefined function totl/0 (expected Cart to define such a function or for it to be imported, but none are available)
          path: lib/cart.ex
          line: 3

pester:
  written: after the tool's source or public logs
  log: |2
      [-] Cart.adds two items 54ms (50ms|4ms)
  failures:
    - cause: test
      findings:
        - rule: pester-failed
          message: Cart.adds two items failed
