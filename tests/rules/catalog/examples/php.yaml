composer:
  ran: COMPOSER_ALLOW_SUPERUSER=1 COMPOSER_DISABLE_NETWORK=1 composer update
  log: |
    Composer is operating significantly slower than normal because you do not have the PHP curl extension enabled.
    Loading composer repositories with package information
    Updating dependencies
    Your requirements could not be resolved to an installable set of packages.

      Problem 1
        - Root composer.json requires php ^5.0 but your php version (8.2.37) does not satisfy that requirement.
  failures:
    - cause: dependency
      findings:
        - rule: composer-refused
          message: Root composer.json requires php ^5.0 but your php version (8.2.37) does not satisfy that requirement.
          next: composer update

fatal:
  ran: php cart.php
  log: |
    PHP Fatal error:  Uncaught Error: Class "Pay" not found in /home/runner/work/shop/shop/cart.php:2
    Stack trace:
    #0 {main}
      thrown in /home/runner/work/shop/shop/cart.php on line 2
  failures:
    - cause: unknown
      findings:
        - rule: php-fatal
          path: cart.php
          line: 2
          message: 'Uncaught Error: Class "Pay" not found'

phpcs:
  ran: phpcs --standard=PSR12 cart.php
  log: |
    FILE: /home/runner/work/shop/shop/cart.php
    ----------------------------------------------------------------------
    FOUND 1 ERROR AFFECTING 1 LINE
    ----------------------------------------------------------------------
     3 | ERROR | [x] Expected 1 space(s) after IF keyword; 0 found
    ----------------------------------------------------------------------
    PHPCBF CAN FIX THE 1 MARKED SNIFF VIOLATIONS AUTOMATICALLY
    ----------------------------------------------------------------------

    Time: 32ms; Memory: 6MB
  failures:
    - cause: lint
      findings:
        - rule: phpcs
          path: cart.php
          line: 3
          message: Expected 1 space(s) after IF keyword; 0 found
          next: vendor/bin/phpcbf cart.php

phpunit:
  ran: phpunit tests
  log: |
    PHPUnit 9.6.7 by Sebastian Bergmann and contributors.

    FE                                                                  2 / 2 (100%)

    Time: 00:00.003, Memory: 4.00 MB

    There was 1 error:

    1) Shop\CartTest::testReads
    RuntimeException: no price

    /home/runner/work/shop/shop/tests/CartTest.php:5

    --

    There was 1 failure:

    1) Shop\CartTest::testAdds
    Failed asserting that 2 is identical to 3.

    /home/runner/work/shop/shop/tests/CartTest.php:4

    ERRORS!
    Tests: 2, Assertions: 1, Errors: 1, Failures: 1.
  failures:
    - cause: test
      findings:
        - rule: phpunit-failed
          path: tests/CartTest.php
          line: 5
          message: 'Shop\CartTest::testReads failed: RuntimeException: no price'
          next: vendor/bin/phpunit --filter testReads tests/CartTest.php
    - cause: test
      findings:
        - rule: phpunit-failed
          path: tests/CartTest.php
          line: 4
          message: 'Shop\CartTest::testAdds failed: Failed asserting that 2 is identical to 3.'
          next: vendor/bin/phpunit --filter testAdds tests/CartTest.php

syntax:
  ran: php -l cart.php
  log: |
    PHP Parse error:  syntax error, unexpected token ";", expecting variable in cart.php on line 2
    Errors parsing cart.php
  failures:
    - cause: compile
      findings:
        - rule: php-syntax
          path: cart.php
          line: 2
          message: syntax error, unexpected token ";", expecting variable
          next: php -l cart.php

phpstan:
  written: after the tool's source or public logs
  log: |2
     ------ -----------------------------------------------------------
      Line   src/Cart.php
     ------ -----------------------------------------------------------
      12     Method Cart::total() should return int but returns string.
     ------ -----------------------------------------------------------

     [ERROR] Found 1 error
  failures:
    - cause: types
      findings:
        - rule: phpstan
          path: src/Cart.php
          line: 12
          message: Method Cart::total() should return int but returns string.
          next: vendor/bin/phpstan analyse

cs-fixer:
  written: after the tool's source or public logs
  log: |2
       1) src/Cart.php

    Found 1 of 4 files that can be fixed in 0.021 seconds, 16.00 MB memory used
  failures:
    - cause: format
      findings:
        - rule: php-cs-fixer
          path: src/Cart.php
          message: src/Cart.php is not formatted as PHP CS Fixer would
          next: vendor/bin/php-cs-fixer fix src/Cart.php
