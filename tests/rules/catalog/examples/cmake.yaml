ctest:
  ran: ctest --test-dir build
  log: |
    Internal ctest changing into directory: /home/runner/work/shop/shop/build
    Test project /home/runner/work/shop/shop/build
        Start 1: cart
    1/1 Test #1: cart .............................***Failed    0.00 sec

    0% tests passed, 1 tests failed out of 1

    Total Test time (real) =   0.00 sec

    The following tests FAILED:
    	  1 - cart (Failed)
    Errors while running CTest
    Output from these tests are in: /home/runner/work/shop/shop/build/Testing/Temporary/LastTest.log
    Use "--rerun-failed --output-on-failure" to re-run the failed cases verbosely.
  failures:
    - cause: test
      findings:
        - rule: ctest-failed
          message: 'cart: Failed'
          next: ctest --output-on-failure -R '^cart$'

error:
  ran: cmake -B build
  log: |
    CMake Error at CMakeLists.txt:3 (add_subdirectory):
      add_subdirectory given source "pay" which is not an existing directory.


    -- Configuring incomplete, errors occurred!
    See also "/home/runner/work/shop/shop/build/CMakeFiles/CMakeOutput.log".
  failures:
    - cause: config
      findings:
        - rule: cmake-error
          path: CMakeLists.txt
          line: 3
          message: add_subdirectory given source "pay" which is not an existing directory.

package:
  ran: cmake -B build
  log: |
    CMake Error at CMakeLists.txt:3 (find_package):
      By not providing "FindPay.cmake" in CMAKE_MODULE_PATH this project has
      asked CMake to find a package configuration file provided by "Pay", but
      CMake did not find one.

      Could not find a package configuration file provided by "Pay" with any of
      the following names:

        PayConfig.cmake
        pay-config.cmake

      Add the installation prefix of "Pay" to CMAKE_PREFIX_PATH or set "Pay_DIR"
      to a directory containing one of the above files.  If "Pay" provides a
      separate development package or SDK, be sure it has been installed.


    -- Configuring incomplete, errors occurred!
    See also "/home/runner/work/shop/shop/build/CMakeFiles/CMakeOutput.log".
  failures:
    - cause: dependency
      findings:
        - rule: cmake-package
          message: CMake could not find Pay

autoconf:
  ran: ./configure
  log: |
    checking for pay... no
    configure: error: pay is needed
  failures:
    - cause: config
      findings:
        - rule: configure-error
          message: pay is needed
