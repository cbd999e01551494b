# Model-written logs, each of two different faults: «this|that». ‹time›, ‹secs›, ‹n›, ‹pid›, ‹hex› and
# ‹tmp› differ from run to run, and neighbouring lines that begin with ~ come in any order.
flyway: |
  Flyway Community Edition 10.4.1 by Redgate
  Database: jdbc:postgresql://localhost:‹pid›/shop (PostgreSQL 16.1)
  Successfully validated ‹n› migrations (execution time 00:00.0‹n›s)
  ERROR: Migration of schema "public" failed! Changes successfully rolled back.
  SQL State  : «42701|42P01»
  Message    : «column "vat" of relation "orders" already exists|relation "coupons" does not exist»
  Location   : ‹tmp›/sql/V12__tax.sql
grype: |
  [0000]  INFO grype version: 0.74.0
  NAME      INSTALLED  FIXED-IN  TYPE  VULNERABILITY        SEVERITY
  ~busybox   1.36.1     1.36.2    apk   CVE-2023-«42363|42366»       High
  ~libcrypto 3.1.4      3.1.5     apk   CVE-2024-0727        High
  1 error occurred:
  * discovered vulnerabilities at or above the severity threshold
ansible: |
  PLAY [web] *********************************************************************
  TASK [«Install nginx|Copy the certificate»] *************************************
  ~ok: [web1]
  ~ok: [web3]
  fatal: [web2]: FAILED! => {"changed": false, "msg": "non-zero return code", "rc": 1, "start": "‹time›", "delta": "0:00:0‹secs›"}
  PLAY RECAP *********************************************************************
  web2 : ok=3 changed=0 unreachable=0 failed=1 skipped=0
cloudformation: |
  Waiting for changeset to be created..
  ~‹time› CREATE_COMPLETE AWS::IAM::Role ApiRole
  ~‹time› CREATE_COMPLETE AWS::Logs::LogGroup ApiLogs
  ‹time› CREATE_FAILED «AWS::S3::Bucket Assets shop-assets already exists|AWS::SQS::Queue Jobs Invalid value for VisibilityTimeout» (RequestId: ‹hex›)
  ‹time› ROLLBACK_COMPLETE AWS::CloudFormation::Stack shop
  Error: Failed to create/update the stack: shop, Waiter StackCreateComplete failed
sphinx: |
  Running Sphinx v7.2.6
  building [html]: targets for ‹n› source files that are out of date
  reading sources... [100%] usage
  ‹tmp›/docs/usage.rst:‹n›: WARNING: «undefined label: 'install'|Title underline too short.»
  looking for now-outdated files... none found
  build finished with problems, 1 warning.
  ERROR: the documentation did not build
lychee: |
  Issues found in 1 input. Find details below.
  [README.md]:
  ✗ [«404|410»] https://example.test/guide | Failed: Network error
  🔍 ‹n› Total (in ‹secs›s) ✅ ‹n› OK 🚫 1 Error
bazel: |
  INFO: Invocation ID: ‹hex›
  Loading: 0 packages loaded
  Analyzing: ‹n› targets (‹n› packages loaded, ‹n› targets configured)
  ERROR: ‹tmp›/cart/BUILD:‹n›:8: Executing genrule //cart:schema failed: (Exit 1)
  «schema.json: key "price" is repeated|schema.json: trailing comma»
  INFO: Elapsed time: ‹secs›s, Critical Path: ‹secs›s
  INFO: ‹n› processes: ‹n› remote cache hit, ‹n› internal.
  ERROR: Build did NOT complete successfully
size-limit: |
  Adding to empty webpack project
  Package size limit has exceeded by «1.2|48.9» kB
  Size limit: 50 kB
  Loading time: ‹n› ms on slow 3G
  error: size check failed
sonar: |
  ‹time› INFO Analysis report uploaded in ‹n›ms
  ‹time› INFO Waiting for the analysis report to be processed (max 300s)
  Condition: «new_coverage is 61.0, less than 80|new_duplicated_lines is 9.1, more than 3»
  ‹time› INFO Total time: ‹secs›s
  ‹time› INFO Final Memory: ‹n›M/‹n›M
  ‹time› ERROR QUALITY GATE STATUS: FAILED
pulumi: |
  Updating (dev):
  ~    aws:s3:Bucket assets  (‹n›s)
  ~    aws:iam:Role api  (‹n›s)
  Diagnostics:
    aws:rds:Instance (db):
      «InvalidParameterCombination: no such engine version 12.3|StorageQuotaExceeded: over 100 GB»
      status code: 400, request id: ‹hex›
    pulumi:pulumi:Stack (shop-dev):
      error: update failed
  Duration: ‹n›s
oracle: |
  SQL*Plus: Release 19.0.0.0.0 - Production on ‹time›
  ERROR at line ‹n›:
  ORA-«00942|01031»
  Disconnected from Oracle Database
python-wrapper: |
  Traceback (most recent call last):
    File "‹tmp›/build.py", line ‹n›, in load
      return SETTINGS[name]
  KeyError: '«region|bucket»'
  The above exception was the direct cause of the following exception:
  Traceback (most recent call last):
    File "‹tmp›/build.py", line ‹n›, in <module>
      main()
  BuildError: the build failed
pytest-same-test: |
  =================================== FAILURES ===================================
  __________________________________ test_total __________________________________
  cart = <Cart object at 0x‹hex›>, tmp_path = PosixPath('‹tmp›/test_total0')
  E       AssertionError: assert {'net': 5} == {'net': 6}
  E         «Left contains 1 more item: {'vat': 1}|Right contains 1 more item: {'tip': 2}»
  tests/test_cart.py:‹n›: AssertionError
  =========================== short test summary info ============================
  FAILED tests/test_cart.py::test_total - AssertionError: assert {'net': 5} == {'net': 6}
  ==================== 1 failed, ‹n› passed in ‹secs›s ====================
pytest-and-a-gate: |
  =========================== short test summary info ============================
  ~FAILED tests/test_cart.py::test_total - assert 3 == 4
  1 failed, ‹n› passed in ‹secs›s
  «Wrote the report.|ERROR: the schema is out of date»
jest-same-test: |
  ~PASS src/tax.test.js (‹secs› s)
  ~PASS src/user.test.js
  FAIL src/cart.test.js
    ● cart › adds up
      expect(received).toBe(expected) // Object.is equality
      Expected: 4
      Received: «3|undefined»
      > ‹n› |   expect(total()).toBe(4);
        at Object.toBe (src/cart.test.js:‹n›:19)
  Test Suites: 1 failed, 2 passed, 3 total
  Tests:       1 failed, ‹n› passed, ‹n› total
  Time:        ‹secs› s
goreleaser: |
  • starting release...
  • building binaries
  ~  • building binary=dist/shop_linux/shop
  ~  • building binary=dist/shop_darwin/shop
  • took: ‹n›s
  • «signing artifacts|publishing to the tap»
  ⨯ release failed after ‹n›s error=exit status 2
buf: |
  «proto/cart.proto:‹n›:3:Field "2" on message "Cart" changed type.|proto/cart.proto:‹n›:1:Previously present message "Tip" was deleted.»
  Error: Failure: breaking changes
k6: |
  running (0m‹n›.0s), 00/10 VUs, ‹n› complete and 0 interrupted iterations
  «✗|✓» http_req_duration
  «✓|✗» http_req_failed
  time="‹time›" level=error msg="some thresholds have failed"
nix: |
  ~copying path '/nix/store/‹hex›-bash-5.2' from 'https://cache.example.test'...
  ~copying path '/nix/store/‹hex›-zlib-1.3' from 'https://cache.example.test'...
  error: builder for '/nix/store/‹hex›-shop.drv' failed with exit code 2;
         last 2 log lines:
         > «patch does not apply|hash mismatch in vendor folder»
  error: 1 dependencies of derivation '/nix/store/‹hex›-image.drv' failed to build
compose: |
  ~ Container shop-db-1  Started
  ~ Container shop-cache-1  Started
  api[‹pid›]: «DATABASE_URL is empty|the port is taken»
  dependency failed to start: container shop-api-1 is unhealthy
