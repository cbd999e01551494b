clang-format:
  ran: clang-format --dry-run -Werror a.c
  log: |
    a.c:1:4: error: code should be clang-formatted [-Wclang-format-violations]
    int  a;
       ^
    a.c:2:4: error: code should be clang-formatted [-Wclang-format-violations]
    int  b;
       ^
  failures:
    - cause: format
      findings:
        - rule: clang-format
          path: a.c
          line: 1
          message: a.c is not formatted as clang-format would
          next: clang-format -i a.c
        - rule: clang-format
          path: a.c
          line: 2
          message: a.c is not formatted as clang-format would
          next: clang-format -i a.c

clang-tidy:
  ran: clang-tidy -checks=modernize-use-nullptr -warnings-as-errors='*' cart.cc --
  log: |
    1 warning generated.
    /home/runner/work/shop/shop/cart.cc:1:10: error: use nullptr [modernize-use-nullptr,-warnings-as-errors]
        1 | int *p = 0;
          |          ^
          |          nullptr
    1 warning treated as error
  failures:
    - cause: lint
      findings:
        - rule: clang-tidy
          path: cart.cc
          line: 1
          message: use nullptr [modernize-use-nullptr,-warnings-as-errors]
          next: clang-tidy cart.cc

gcc:
  ran: make
  log: |
    gcc -Wall -c src/cart.c
    src/cart.c: In function ‘total’:
    src/cart.c:1:33: error: ‘totl’ undeclared (first use in this function); did you mean ‘total’?
        1 | int total(void) { int a; return totl; }
          |                                 ^~~~
          |                                 total
    src/cart.c:1:33: note: each undeclared identifier is reported only once for each function it appears in
    src/cart.c:1:23: warning: unused variable ‘a’ [-Wunused-variable]
        1 | int total(void) { int a; return totl; }
          |                       ^
    src/cart.c:1:39: warning: control reaches end of non-void function [-Wreturn-type]
        1 | int total(void) { int a; return totl; }
          |                                       ^
    make: *** [Makefile:2: cart] Error 1
  failures:
    - cause: compile
      findings:
        - rule: c-compiler
          path: src/cart.c
          line: 1
          message: ‘totl’ undeclared (first use in this function); did you mean ‘total’?

gtest:
  ran: ./t
  log: |
    Running main() from ./googletest/src/gtest_main.cc
    [==========] Running 2 tests from 1 test suite.
    [----------] Global test environment set-up.
    [----------] 2 tests from Cart
    [ RUN      ] Cart.Adds
    cart_test.cc:2: Failure
    Expected equality of these values:
      2
      3
    [  FAILED  ] Cart.Adds (0 ms)
    [ RUN      ] Cart.Fine
    [       OK ] Cart.Fine (0 ms)
    [----------] 2 tests from Cart (0 ms total)

    [----------] Global test environment tear-down
    [==========] 2 tests from 1 test suite ran. (0 ms total)
    [  PASSED  ] 1 test.
    [  FAILED  ] 1 test, listed below:
    [  FAILED  ] Cart.Adds

     1 FAILED TEST
  failures:
    - cause: test
      findings:
        - rule: gtest-failed
          path: cart_test.cc
          line: 2
          message: Cart.Adds failed

header:
  ran: gcc -c a.c
  log: |
    a.c:1:10: fatal error: pay.h: No such file or directory
        1 | #include "pay.h"
          |          ^~~~~~~
    compilation terminated.
  failures:
    - cause: compile
      findings:
        - rule: c-compiler
          path: a.c
          line: 1
          message: 'pay.h: No such file or directory'

link:
  ran: gcc a.c
  log: |
    /usr/bin/ld: /tmp/ccREzwgo.o: in function `main':
    a.c:(.text+0x5): undefined reference to `pay'
    collect2: error: ld returned 1 exit status
  failures:
    - cause: compile
      findings:
        - rule: linker
          message: undefined reference to `pay'

passing:
  ran: gcc -Wall -c a.c
  log: |
    a.c: In function ‘f’:
    a.c:1:20: warning: unused variable ‘a’ [-Wunused-variable]
        1 | void f(void) { int a; }
          |                    ^
  failures: []

msvc:
  written: after the tool's source or public logs
  log: |
    D:\a\shop\shop\src\cart.cpp(4,12): error C2065: 'totl': undeclared identifier [D:\a\shop\shop\build\shop.vcxproj]
  failures:
    - cause: compile
      findings:
        - rule: msvc
          path: src/cart.cpp
          line: 4
          message: 'C2065: ''totl'': undeclared identifier'

sanitizer:
  ran: ./cart
  log: |
    =================================================================
    ==27522==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000010 at pc 0x55c8680201d2 bp 0x7ffece0778b0 sp 0x7ffece0778a8
    READ of size 4 at 0x602000000010 thread T0
        #0 0x55c8680201d1 in main /home/runner/work/shop/shop/cart.c:5
        #1 0x7f49de445249 in __libc_start_call_main ../sysdeps/nptl/libc_start_call_main.h:58
        #2 0x7f49de445304 in __libc_start_main_impl ../csu/libc-start.c:360
        #3 0x55c8680200b0 in _start (/home/runner/work/shop/shop/cart+0x10b0)

    0x602000000010 is located 0 bytes inside of 4-byte region [0x602000000010,0x602000000014)
    freed by thread T0 here:
        #0 0x7f49de6b76a8 in __interceptor_free ../../../../src/libsanitizer/asan/asan_malloc_linux.cpp:52
        #1 0x55c86802019a in main /home/runner/work/shop/shop/cart.c:4
        #2 0x7f49de445249 in __libc_start_call_main ../sysdeps/nptl/libc_start_call_main.h:58

    previously allocated by thread T0 here:
        #0 0x7f49de6b89cf in __interceptor_malloc ../../../../src/libsanitizer/asan/asan_malloc_linux.cpp:69
        #1 0x55c86802018a in main /home/runner/work/shop/shop/cart.c:3
        #2 0x7f49de445249 in __libc_start_call_main ../sysdeps/nptl/libc_start_call_main.h:58

    SUMMARY: AddressSanitizer: heap-use-after-free /home/runner/work/shop/shop/cart.c:5 in main
  failures:
    - cause: test
      findings:
        - rule: sanitizer
          message: 'AddressSanitizer: heap-use-after-free /home/runner/work/shop/shop/cart.c:5 in main'
          path: cart.c
          line: 5
