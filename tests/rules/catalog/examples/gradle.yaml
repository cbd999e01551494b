javac:
  ran: gradle --offline --no-daemon --console=plain compileJava
  log: |
    > Task :compileJava FAILED
    /home/runner/work/shop/shop/src/main/java/Cart.java:1: error: cannot find symbol
    class Cart { int total() { return totl; } }
                                      ^
      symbol:   variable totl
      location: class Cart
    1 error

    [Incubating] Problems report is available at: file:///home/runner/work/shop/shop/build/reports/problems/problems-report.html

    FAILURE: Build failed with an exception.

    * What went wrong:
    Execution failed for task ':compileJava'.
    > Compilation failed; see the compiler output below.
      /home/runner/work/shop/shop/src/main/java/Cart.java:1: error: cannot find symbol
      class Cart { int total() { return totl; } }
                                        ^
        symbol:   variable totl
        location: class Cart
      1 error

    * Try:
    > Check your code and dependencies to fix the compilation error(s)
    > Run with --scan to get full insights from a Build Scan (powered by Develocity).

    BUILD FAILED in 7s
    1 actionable task: 1 executed
  failures:
    - cause: compile
      findings:
        - rule: javac-error
          path: src/main/java/Cart.java
          line: 1
          message: 'cannot find symbol: variable totl'

resolve:
  ran: gradle --offline --no-daemon --console=plain compileJava
  log: |
    > Task :compileJava FAILED

    FAILURE: Build failed with an exception.

    * What went wrong:
    Execution failed for task ':compileJava'.
    > Could not resolve all files for configuration ':compileClasspath'.
       > Could not find shop:pay:9.
         Searched in the following locations:
           - file:/home/runner/.m2/repository/shop/pay/9/pay-9.pom
         Required by:
             root project 'shop'

    * Try:
    > If the artifact you are trying to retrieve can be found in the repository but without metadata in 'Maven POM' format, you need to adjust the 'metadataSources { ... }' of the repository declaration.
    > Run with --stacktrace option to get the stack trace.
    > Run with --info or --debug option to get more log output.
    > Run with --scan to get full insights from a Build Scan (powered by Develocity).
    > Get more help at https://help.gradle.org.

    BUILD FAILED in 5s
    1 actionable task: 1 executed
  failures:
    - cause: dependency
      findings:
        - rule: gradle-resolve
          message: Could not find shop:pay:9
          next: ./gradlew dependencies

script:
  ran: gradle --offline --no-daemon --console=plain build
  log: |
    FAILURE: Build failed with an exception.

    * Where:
    Build file '/home/runner/work/shop/shop/build.gradle' line: 1

    * What went wrong:
    A problem occurred evaluating root project 'shop'.
    > Could not get unknown property 'versoin' for root project 'shop' of type org.gradle.api.Project.

    * Try:
    > Run with --stacktrace option to get the stack trace.
    > Run with --info or --debug option to get more log output.
    > Run with --scan to get full insights from a Build Scan (powered by Develocity).
    > Get more help at https://help.gradle.org.

    BUILD FAILED in 11s
  failures:
    - cause: config
      findings:
        - rule: gradle-script
          message: 'The build script failed: Could not get unknown property ''versoin'' for root project ''shop'' of type org.gradle.api.Project.'
          next: ./gradlew help

task:
  ran: gradle --offline --no-daemon --console=plain schema
  log: |
    > Task :schema FAILED

    FAILURE: Build failed with an exception.

    * Where:
    Build file '/home/runner/work/shop/shop/build.gradle' line: 1

    * What went wrong:
    Execution failed for task ':schema'.
    > The schema is stale

    * Try:
    > Run with --stacktrace option to get the stack trace.
    > Run with --info or --debug option to get more log output.
    > Run with --scan to get full insights from a Build Scan (powered by Develocity).
    > Get more help at https://help.gradle.org.

    BUILD FAILED in 8s
    1 actionable task: 1 executed
  failures:
    - cause: unknown
      findings:
        - rule: gradle-task
          message: ':schema failed: The schema is stale'
          next: ./gradlew :schema

test:
  ran: gradle --offline --no-daemon --console=plain test
  log: |
    > Task :compileJava NO-SOURCE
    > Task :processResources NO-SOURCE
    > Task :classes UP-TO-DATE
    > Task :compileTestJava
    > Task :processTestResources NO-SOURCE
    > Task :testClasses

    > Task :test FAILED

    CartTest > adds FAILED
        java.lang.AssertionError at CartTest.java:2

    1 test completed, 1 failed

    FAILURE: Build failed with an exception.

    * What went wrong:
    Execution failed for task ':test'.
    > There were failing tests. See the report at: file:///home/runner/work/shop/shop/build/reports/tests/test/index.html

    * Try:
    > Run with --scan to get full insights from a Build Scan (powered by Develocity).

    BUILD FAILED in 11s
    2 actionable tasks: 2 executed
  failures:
    - cause: test
      findings:
        - rule: gradle-test
          path: CartTest.java
          line: 2
          message: 'CartTest.adds failed: java.lang.AssertionError'
          next: ./gradlew test --tests CartTest.adds

spotless:
  written: after the tool's source or public logs
  log: |
    Execution failed for task ':app:spotlessJavaCheck'.
    > The following files had format violations:
  failures:
    - cause: format
      findings:
        - rule: gradle-format
          message: ':app:spotlessJavaCheck failed: The following files had format violations:'
          next: ./gradlew :app:spotlessJavaCheck

lint:
  written: after the tool's source or public logs
  log: |
    Execution failed for task ':app:lintDebug'.
    > Lint found errors in the project; aborting build.
  failures:
    - cause: lint
      findings:
        - rule: gradle-lint
          message: ':app:lintDebug failed: Lint found errors in the project; aborting build.'
          next: ./gradlew :app:lintDebug

compile:
  ran: gradle --offline --no-daemon compileGroovy
  log: |
    > Task :compileJava NO-SOURCE

    > Task :compileGroovy
    startup failed:
    /home/runner/work/shop/shop/src/main/groovy/Cart.groovy: 1: unable to resolve class Totl
     @ line 1, column 14.
       class Cart { Totl total }
                    ^

    1 error


    > Task :compileGroovy FAILED

    FAILURE: Build failed with an exception.

    * What went wrong:
    Execution failed for task ':compileGroovy'.
    > Compilation failed; see the compiler error output for details.

    * Try:
    > Run with --scan to get full insights from a Build Scan (powered by Develocity).

    BUILD FAILED in 1m 5s
    1 actionable task: 1 executed
  failures:
    - cause: compile
      findings:
        - rule: gradle-compile
          message: ':compileGroovy failed: Compilation failed; see the compiler error output for details.'
          next: ./gradlew :compileGroovy

tests:
  written: after the tool's source or public logs
  log: |
    Execution failed for task ':app:test'.
    > There were failing tests. See the report at: file:///home/runner/work/shop/shop/build/reports/tests/test/index.html
  failures:
    - cause: test
      findings:
        - rule: gradle-tests
          message: ':app:test failed: There were failing tests. See the report at: file:///home/runner/work/shop/shop/build/reports/tests/test/index.html'
          next: ./gradlew :app:test

word-inside-a-task:
  written: after the tool's source or public logs
  log: |
    Execution failed for task ':app:compileKotlinTestJvm'.
    > Compilation error. See log for more details
  failures:
    - cause: compile
      findings:
        - rule: gradle-compile
          message: ':app:compileKotlinTestJvm failed: Compilation error. See log for more details'
          next: ./gradlew :app:compileKotlinTestJvm
