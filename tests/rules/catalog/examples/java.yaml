exception:
  ran: java Cart.java
  log: |
    Exception in thread "main" java.lang.IllegalStateException: no price
    	at Cart.main(Cart.java:1)
  failures:
    - cause: unknown
      findings:
        - rule: java-exception
          message: 'java.lang.IllegalStateException: no price'

javac:
  ran: javac src/Cart.java
  log: |
    src/Cart.java:1: error: cannot find symbol
    class Cart { int total() { return totl; } }
                                      ^
      symbol:   variable totl
      location: class Cart
    1 error
  failures:
    - cause: compile
      findings:
        - rule: javac-error
          path: src/Cart.java
          line: 1
          message: 'cannot find symbol: variable totl'

jdk:
  ran: javac --release 99 Cart.java
  log: |
    error: release version 99 not supported
    Usage: javac <options> <source files>
    use --help for a list of possible options
  failures:
    - cause: config
      findings:
        - rule: java-class-version
          message: 'The JDK is the wrong version: error: release version 99 not supported'

checkstyle:
  ran: checkstyle -c checks.xml src
  log: |
    Starting audit...
    [ERROR] /home/runner/work/shop/shop/src/main/java/Cart.java:3:8: Unused import - java.util.List. [UnusedImports]
    Audit done.
    Checkstyle ends with 1 errors.
  failures:
    - cause: lint
      findings:
        - rule: checkstyle
          message: Unused import - java.util.List. [UnusedImports]
          path: src/main/java/Cart.java
          line: 3

kotlin:
  written: after the tool's source or public logs
  log: |
    e: file:///home/runner/work/shop/shop/src/main/kotlin/Cart.kt:4:12 Unresolved reference: totl
  failures:
    - cause: compile
      findings:
        - rule: kotlin-error
          path: src/main/kotlin/Cart.kt
          line: 4
          message: 'Unresolved reference: totl'

kotlin-script:
  written: after the tool's source or public logs
  log: |
    e: file:///home/runner/work/shop/shop/build.gradle.kts:28:31: Unresolved reference: util
  failures:
    - cause: compile
      findings:
        - rule: kotlin-error
          path: build.gradle.kts
          line: 28
          message: 'Unresolved reference: util'

ktlint:
  written: after the tool's source or public logs
  log: |
    /home/runner/work/shop/shop/src/main/kotlin/Cart.kt:1:1: Wildcard import (standard:no-wildcard-imports)
  failures:
    - cause: lint
      findings:
        - rule: kotlin-lint
          path: src/main/kotlin/Cart.kt
          line: 1
          message: Wildcard import (standard:no-wildcard-imports)

kotlin-on-windows:
  written: after the tool's source or public logs
  log: |
    e: file:///D:/a/shop/shop/src/main/kotlin/Cart.kt:4:12 Unresolved reference 'totl'.
  failures:
    - cause: compile
      findings:
        - rule: kotlin-error
          message: Unresolved reference 'totl'.
          path: src/main/kotlin/Cart.kt
          line: 4
