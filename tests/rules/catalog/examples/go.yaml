build:
  ran: go build ./...
  log: |
    # example.com/shop/cart
    cart/cart.go:3:8: "os" imported and not used
    cart/cart.go:5:27: undefined: totl
  failures:
    - cause: compile
      findings:
        - rule: go-build
          path: cart/cart.go
          line: 3
          message: '"os" imported and not used'
          next: go vet ./...
        - rule: go-build
          path: cart/cart.go
          line: 5
          message: 'undefined: totl'
          next: go vet ./...

crash:
  ran: go test ./...
  log: |
    panic: no database

    goroutine 1 [running]:
    example.com/shop.init.0()
    	/home/runner/work/shop/shop/a_test.go:3 +0x25
    FAIL	example.com/shop	0.004s
    FAIL
  failures:
    - cause: test
      findings:
        - rule: go-package
          message: 'The tests of example.com/shop failed: panic: no database'
          next: go test example.com/shop

gofmt:
  ran: gofmt -d .
  log: |
    diff cart/cart.go.orig cart/cart.go
    --- cart/cart.go.orig
    +++ cart/cart.go
    @@ -1,8 +1,11 @@
     package cart

    -import ("fmt"; "os")
    +import (
    +	"fmt"
    +	"os"
    +)

     func Total() {
    -  fmt.Printf("%d", "a")
    -  os.Remove("a")
    +	fmt.Printf("%d", "a")
    +	os.Remove("a")
     }
  failures:
    - cause: format
      findings:
        - rule: gofmt
          path: cart/cart.go
          message: cart/cart.go is not formatted as gofmt would
          next: gofmt -w cart/cart.go
          remedy: gofmt

module:
  ran: go build ./...
  log: |
    a.go:3:8: cannot find module providing package github.com/google/uuid: import lookup disabled by -mod=readonly
  failures:
    - cause: dependency
      findings:
        - rule: go-module
          message: cannot find module providing package github.com/google/uuid

passing:
  ran: go test -v -run OK ./...
  log: |
    === RUN   TestOK
        cart_test.go:9: fine
    --- PASS: TestOK (0.00s)
    PASS
    ok  	example.com/shop/cart	0.003s
  failures: []

sum:
  ran: go build ./...
  log: |
    a.go:3:8: missing go.sum entry for module providing package github.com/google/uuid (imported by example.com/shop); to add:
    	go get example.com/shop
  failures:
    - cause: dependency
      findings:
        - rule: go-mod-tidy
          message: go.mod and go.sum do not match the code
          next: go mod tidy
          remedy: go-mod-tidy

test-verbose:
  ran: go test -v ./...
  same as: test
  log: |
    === RUN   TestTotal
    === RUN   TestTotal/two_items
        cart_test.go:6: got 2, want 3
    --- FAIL: TestTotal (0.00s)
        --- FAIL: TestTotal/two_items (0.00s)
    === RUN   TestOK
        cart_test.go:9: fine
    --- PASS: TestOK (0.00s)
    === RUN   TestEmpty
    --- FAIL: TestEmpty (0.00s)
    panic: assignment to entry in nil map [recovered, repanicked]

    goroutine 9 [running]:
    testing.tRunner.func1.2({0x55a8c0, 0x6cbdd0})
    	/usr/local/go/src/testing/testing.go:1974 +0x232
    testing.tRunner.func1()
    	/usr/local/go/src/testing/testing.go:1977 +0x349
    panic({0x55a8c0?, 0x6cbdd0?})
    	/usr/local/go/src/runtime/panic.go:860 +0x13a
    example.com/shop/cart.TestEmpty(0x3f69fe9a908?)
    	/home/runner/work/shop/shop/cart/cart_test.go:13 +0x25
    testing.tRunner(0x3f69fe9a908, 0x5930f0)
    	/usr/local/go/src/testing/testing.go:2036 +0xea
    created by testing.(*T).Run in goroutine 1
    	/usr/local/go/src/testing/testing.go:2101 +0x4c5
    FAIL	example.com/shop/cart	0.004s
    FAIL
  failures:
    - cause: test
      findings:
        - rule: go-test
          path: cart_test.go
          line: 6
          message: 'TestTotal/two_items failed: got 2, want 3'
          next: go test -run '^TestTotal/two_items$' example.com/shop/cart
    - cause: test
      findings:
        - rule: go-test
          message: 'TestEmpty failed: panic: assignment to entry in nil map'
          next: go test -run '^TestEmpty$' example.com/shop/cart

test:
  ran: go test ./...
  log: |
    --- FAIL: TestTotal (0.00s)
        --- FAIL: TestTotal/two_items (0.00s)
            cart_test.go:6: got 2, want 3
    --- FAIL: TestEmpty (0.00s)
    panic: assignment to entry in nil map [recovered, repanicked]

    goroutine 9 [running]:
    testing.tRunner.func1.2({0x55a8c0, 0x6cbdd0})
    	/usr/local/go/src/testing/testing.go:1974 +0x232
    testing.tRunner.func1()
    	/usr/local/go/src/testing/testing.go:1977 +0x349
    panic({0x55a8c0?, 0x6cbdd0?})
    	/usr/local/go/src/runtime/panic.go:860 +0x13a
    example.com/shop/cart.TestEmpty(0x226635320908?)
    	/home/runner/work/shop/shop/cart/cart_test.go:13 +0x25
    testing.tRunner(0x226635320908, 0x5930f0)
    	/usr/local/go/src/testing/testing.go:2036 +0xea
    created by testing.(*T).Run in goroutine 1
    	/usr/local/go/src/testing/testing.go:2101 +0x4c5
    FAIL	example.com/shop/cart	0.008s
    FAIL
  failures:
    - cause: test
      findings:
        - rule: go-test
          path: cart_test.go
          line: 6
          message: 'TestTotal/two_items failed: got 2, want 3'
          next: go test -run '^TestTotal/two_items$' example.com/shop/cart
    - cause: test
      findings:
        - rule: go-test
          message: 'TestEmpty failed: panic: assignment to entry in nil map'
          next: go test -run '^TestEmpty$' example.com/shop/cart

tidy:
  ran: go mod tidy -diff
  log: |
    diff current/go.mod tidy/go.mod
    --- current/go.mod
    +++ tidy/go.mod
    @@ -2,6 +2,4 @@

     go 1.22

    -require example.com/a v1.0.0
    -
     replace example.com/a => ./a
  failures:
    - cause: dependency
      findings:
        - rule: go-mod-tidy
          message: go.mod and go.sum do not match the code
          next: go mod tidy
          remedy: go-mod-tidy

timeout:
  ran: go test -timeout 100ms ./... | head -12
  log: |
    panic: test timed out after 100ms
    	running tests:
    		TestSlow (0s)

    goroutine 5 [running]:
    testing.(*M).startAlarm.func1()
    	/usr/local/go/src/testing/testing.go:2802 +0x354
    created by time.goFunc
    	/usr/local/go/src/time/sleep.go:215 +0x2d

    goroutine 1 [chan receive]:
    testing.(*T).Run(0x2d49b515e008, {0x5857e8?, 0x0?}, 0x592e10)
  failures:
    - cause: test
      findings:
        - rule: go-test-timeout
          message: TestSlow did not end within 100ms
          next: go test -run '^TestSlow$' ./...

vet:
  ran: go vet ./...
  log: |
    cart/cart.go:6:15: fmt.Printf format %d has arg "a" of wrong type string
  failures:
    - cause: lint
      findings:
        - rule: go-vet
          path: cart/cart.go
          line: 6
          message: fmt.Printf format %d has arg "a" of wrong type string
          next: go vet ./...

ginkgo:
  written: after the tool's source or public logs
  log: |
    Summarizing 1 Failure:
      [FAIL] Cart [It] adds two items
      /home/runner/work/shop/shop/cart/cart_test.go:14

    Ran 2 of 2 Specs in 0.001 seconds
    FAIL! -- 1 Passed | 1 Failed | 0 Pending | 0 Skipped
    --- FAIL: TestCart (0.00s)
    FAIL	example.com/shop/cart	0.005s
  failures:
    - cause: test
      findings:
        - rule: ginkgo-failed
          path: cart/cart_test.go
          line: 14
          message: Cart [It] adds two items failed
          next: ginkgo -r --focus 'adds two items'

gotestsum:
  ran: gotestsum
  log: |
    ✖  cart (11ms)

    === Failed
    === FAIL: cart TestTotal/two_items (0.00s)
        cart_test.go:5: got 2, want 3

    === FAIL: cart TestTotal (0.00s)

    DONE 2 tests, 2 failures in 1.803s
  failures:
    - cause: test
      findings:
        - rule: gotestsum-failed
          message: 'TestTotal/two_items failed: got 2, want 3'
          path: cart_test.go
          line: 5
          next: go test -run '^TestTotal/two_items$' ./cart

gofmt-list:
  ran: gofmt -l .
  same as: gofmt
  log: |
    cart/cart.go
  failures:
    - cause: format
      findings:
        - rule: gofmt-list
          path: cart/cart.go
          message: cart/cart.go is not formatted as gofmt would
          next: gofmt -w cart/cart.go
          remedy: gofmt

gotestsum-testname:
  ran: gotestsum --format testname
  log: |
    === RUN   TestTotal/two_items
        cart_test.go:5: got 2, want 3
    --- FAIL: TestTotal/two_items (0.00s)
    FAIL cart.TestTotal/two_items (0.00s)
    === RUN   TestTotal
    --- FAIL: TestTotal (0.00s)
    FAIL cart.TestTotal (0.00s)
    FAIL cart

    === Failed
    === FAIL: cart TestTotal/two_items (0.00s)
        cart_test.go:5: got 2, want 3

    === FAIL: cart TestTotal (0.00s)

    DONE 2 tests, 2 failures in 0.677s
  failures:
    - cause: test
      findings:
        - rule: go-test
          message: 'TestTotal/two_items failed: got 2, want 3'
          path: cart_test.go
          line: 5
          next: go test -run '^TestTotal/two_items$' ./...
