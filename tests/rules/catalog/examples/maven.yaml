compile:
  ran: mvn -o -B test
  log: |
    [INFO] Scanning for projects...
    [INFO]
    [INFO] -----------------------------< shop:shop >------------------------------
    [INFO] Building shop 1
    [INFO] --------------------------------[ jar ]---------------------------------
    [INFO]
    [INFO] --- maven-resources-plugin:3.3.1:resources (default-resources) @ shop ---
    [INFO] skip non existing resourceDirectory /home/runner/work/shop/shop/src/main/resources
    [INFO]
    [INFO] --- maven-compiler-plugin:3.13.0:compile (default-compile) @ shop ---
    [INFO] Recompiling the module because of changed source code.
    [INFO] Compiling 1 source file with javac [debug target 17] to target/classes
    [INFO] -------------------------------------------------------------
    [ERROR] COMPILATION ERROR :
    [INFO] -------------------------------------------------------------
    [ERROR] /home/runner/work/shop/shop/src/main/java/Cart.java:[1,35] cannot find symbol
      symbol:   variable totl
      location: class Cart
    [INFO] 1 error
    [INFO] -------------------------------------------------------------
    [INFO] ------------------------------------------------------------------------
    [INFO] BUILD FAILURE
    [INFO] ------------------------------------------------------------------------
    [INFO] Total time:  0.617 s
    [INFO] Finished at: 2027-01-02T10:26:58Z
    [INFO] ------------------------------------------------------------------------
    [ERROR] Failed to execute goal org.apache.maven.plugins:maven-compiler-plugin:3.13.0:compile (default-compile) on project shop: Compilation failure
    [ERROR] /home/runner/work/shop/shop/src/main/java/Cart.java:[1,35] cannot find symbol
    [ERROR]   symbol:   variable totl
    [ERROR]   location: class Cart
    [ERROR] -> [Help 1]
    [ERROR]
    [ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch.
    [ERROR] Re-run Maven using the -X switch to enable full debug logging.
    [ERROR]
    [ERROR] For more information about the errors and possible solutions, please read the following articles:
    [ERROR] [Help 1] http://cwiki.apache.org/confluence/display/MAVEN/MojoFailureException
  failures:
    - cause: compile
      findings:
        - rule: javac-maven
          path: src/main/java/Cart.java
          line: 1
          message: 'cannot find symbol: variable totl'

passing:
  ran: mvn -o -B test
  log: |
    [INFO] Scanning for projects...
    [INFO]
    [INFO] -----------------------------< shop:shop >------------------------------
    [INFO] Building shop 1
    [INFO] --------------------------------[ jar ]---------------------------------
    [INFO]
    [INFO] --- maven-resources-plugin:3.3.1:resources (default-resources) @ shop ---
    [INFO] skip non existing resourceDirectory /home/runner/work/shop/shop/src/main/resources
    [INFO]
    [INFO] --- maven-compiler-plugin:3.13.0:compile (default-compile) @ shop ---
    [INFO] No sources to compile
    [INFO]
    [INFO] --- maven-resources-plugin:3.3.1:testResources (default-testResources) @ shop ---
    [INFO] skip non existing resourceDirectory /home/runner/work/shop/shop/src/test/resources
    [INFO]
    [INFO] --- maven-compiler-plugin:3.13.0:testCompile (default-testCompile) @ shop ---
    [INFO] Recompiling the module because of changed source code.
    [INFO] Compiling 1 source file with javac [debug target 17] to target/test-classes
    [INFO]
    [INFO] --- maven-surefire-plugin:3.2.5:test (default-test) @ shop ---
    [WARNING] The POM for org.apache.maven:maven-core:jar:3.2.5 is missing, no dependency information available
    [INFO] Using auto detected provider org.apache.maven.surefire.junitplatform.JUnitPlatformProvider
    [INFO]
    [INFO] -------------------------------------------------------
    [INFO]  T E S T S
    [INFO] -------------------------------------------------------
    [INFO] Running shop.CartTest
    [INFO] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.045 s -- in shop.CartTest
    [INFO]
    [INFO] Results:
    [INFO]
    [INFO] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0
    [INFO]
    [INFO] ------------------------------------------------------------------------
    [INFO] BUILD SUCCESS
    [INFO] ------------------------------------------------------------------------
    [INFO] Total time:  1.131 s
    [INFO] Finished at: 2027-01-02T10:27:01Z
    [INFO] ------------------------------------------------------------------------
  failures: []

resolve:
  ran: mvn -o -B -q compile
  log: |
    [ERROR] Failed to execute goal on project shop: Could not resolve dependencies for project shop:shop:jar:1: Cannot access central (https://repo.maven.apache.org/maven2) in offline mode and the artifact shop:pay:jar:9 has not been downloaded from it before. -> [Help 1]
    [ERROR]
    [ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch.
    [ERROR] Re-run Maven using the -X switch to enable full debug logging.
    [ERROR]
    [ERROR] For more information about the errors and possible solutions, please read the following articles:
    [ERROR] [Help 1] http://cwiki.apache.org/confluence/display/MAVEN/DependencyResolutionException
  failures:
    - cause: dependency
      findings:
        - rule: maven-resolve
          message: 'Could not resolve dependencies for project shop:shop:jar:1: Cannot access central (https://repo.maven.apache.org/maven2) in offline mode and the artifact shop:pay:jar:9 has not been downloaded from it before. -> [Help 1]'
          next: mvn -U dependency:resolve

surefire:
  ran: mvn -o -B test
  log: |
    [INFO] Scanning for projects...
    [INFO]
    [INFO] -----------------------------< shop:shop >------------------------------
    [INFO] Building shop 1
    [INFO] --------------------------------[ jar ]---------------------------------
    [INFO]
    [INFO] --- maven-resources-plugin:3.3.1:resources (default-resources) @ shop ---
    [INFO] skip non existing resourceDirectory /home/runner/work/shop/shop/src/main/resources
    [INFO]
    [INFO] --- maven-compiler-plugin:3.13.0:compile (default-compile) @ shop ---
    [INFO] No sources to compile
    [INFO]
    [INFO] --- maven-resources-plugin:3.3.1:testResources (default-testResources) @ shop ---
    [INFO] skip non existing resourceDirectory /home/runner/work/shop/shop/src/test/resources
    [INFO]
    [INFO] --- maven-compiler-plugin:3.13.0:testCompile (default-testCompile) @ shop ---
    [INFO] Recompiling the module because of changed source code.
    [INFO] Compiling 1 source file with javac [debug target 17] to target/test-classes
    [INFO]
    [INFO] --- maven-surefire-plugin:3.2.5:test (default-test) @ shop ---
    [WARNING] The POM for org.apache.maven:maven-core:jar:3.2.5 is missing, no dependency information available
    [INFO] Using auto detected provider org.apache.maven.surefire.junitplatform.JUnitPlatformProvider
    [INFO]
    [INFO] -------------------------------------------------------
    [INFO]  T E S T S
    [INFO] -------------------------------------------------------
    [INFO] Running shop.CartTest
    [ERROR] Tests run: 1, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.038 s <<< FAILURE! -- in shop.CartTest
    [ERROR] shop.CartTest.adds -- Time elapsed: 0.022 s <<< FAILURE!
    org.opentest4j.AssertionFailedError: expected: <3> but was: <2>
    	at org.junit.jupiter.api.AssertionFailureBuilder.build(AssertionFailureBuilder.java:151)
    	at org.junit.jupiter.api.AssertionFailureBuilder.buildAndThrow(AssertionFailureBuilder.java:132)
    	at org.junit.jupiter.api.AssertEquals.failNotEqual(AssertEquals.java:197)
    	at org.junit.jupiter.api.AssertEquals.assertEquals(AssertEquals.java:150)
    	at org.junit.jupiter.api.AssertEquals.assertEquals(AssertEquals.java:145)
    	at org.junit.jupiter.api.Assertions.assertEquals(Assertions.java:531)
    	at shop.CartTest.adds(CartTest.java:4)
    	at java.base/java.lang.reflect.Method.invoke(Method.java:569)
    	at java.base/java.util.ArrayList.forEach(ArrayList.java:1511)
    	at java.base/java.util.ArrayList.forEach(ArrayList.java:1511)

    [INFO]
    [INFO] Results:
    [INFO]
    [ERROR] Failures:
    [ERROR]   CartTest.adds:4 expected: <3> but was: <2>
    [INFO]
    [ERROR] Tests run: 1, Failures: 1, Errors: 0, Skipped: 0
    [INFO]
    [INFO] ------------------------------------------------------------------------
    [INFO] BUILD FAILURE
    [INFO] ------------------------------------------------------------------------
    [INFO] Total time:  1.236 s
    [INFO] Finished at: 2027-01-02T10:27:00Z
    [INFO] ------------------------------------------------------------------------
    [ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:3.2.5:test (default-test) on project shop: There are test failures.
    [ERROR]
    [ERROR] Please refer to /home/runner/work/shop/shop/target/surefire-reports for the individual test results.
    [ERROR] Please refer to dump files (if any exist) [date].dump, [date]-jvmRun[N].dump and [date].dumpstream.
    [ERROR] -> [Help 1]
    [ERROR]
    [ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch.
    [ERROR] Re-run Maven using the -X switch to enable full debug logging.
    [ERROR]
    [ERROR] For more information about the errors and possible solutions, please read the following articles:
    [ERROR] [Help 1] http://cwiki.apache.org/confluence/display/MAVEN/MojoFailureException
  failures:
    - cause: test
      findings:
        - rule: surefire-failed
          message: 'shop.CartTest.adds failed: org.opentest4j.AssertionFailedError: expected: <3> but was: <2>'
          next: mvn test '-Dtest=shop.CartTest#adds'

surefire-older:
  written: after the tool's source or public logs
  log: |
    adds(shop.CartTest)  Time elapsed: 0.02 sec  <<< FAILURE!
    java.lang.AssertionError: expected:<3> but was:<2>
  failures:
    - cause: test
      findings:
        - rule: surefire-failed-older
          message: 'shop.CartTest.adds failed: java.lang.AssertionError: expected:<3> but was:<2>'
          next: mvn test '-Dtest=shop.CartTest#adds'

spotless:
  written: after the tool's source or public logs
  log: |
    [ERROR] Failed to execute goal com.diffplug.spotless:spotless-maven-plugin:2.43.0:check (default) on project shop: The following files had format violations:
  failures:
    - cause: format
      findings:
        - rule: maven-format
          message: 'spotless-maven-plugin failed: The following files had format violations:'

spotbugs:
  written: after the tool's source or public logs
  log: |
    [ERROR] Failed to execute goal com.github.spotbugs:spotbugs-maven-plugin:4.8.6.0:check (default) on project shop: failed with 1 bugs and 0 errors -> [Help 1]
  failures:
    - cause: lint
      findings:
        - rule: maven-lint
          message: 'spotbugs-maven-plugin failed: failed with 1 bugs and 0 errors -> [Help 1]'

fork-died:
  written: after the tool's source or public logs
  log: |
    [ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:3.2.5:test (default-test) on project shop: The forked VM terminated without properly saying goodbye.
  failures:
    - cause: test
      findings:
        - rule: maven-tests
          message: 'maven-surefire-plugin failed: The forked VM terminated without properly saying goodbye.'

compiler:
  written: after the tool's source or public logs
  log: |
    [ERROR] Failed to execute goal org.apache.maven.plugins:maven-compiler-plugin:3.13.0:compile (default-compile) on project shop: Compilation failure
  failures:
    - cause: compile
      findings:
        - rule: maven-compile
          message: 'maven-compiler-plugin failed: Compilation failure'

goal:
  written: after the tool's source or public logs
  log: |
    [ERROR] Failed to execute goal org.codehaus.mojo:exec-maven-plugin:3.1.0:exec (schema) on project shop: Command execution failed.
  failures:
    - cause: unknown
      findings:
        - rule: maven-goal
          message: 'exec-maven-plugin failed: Command execution failed.'
