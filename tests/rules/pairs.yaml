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
liquibase: |
  Starting Liquibase at ‹time› (version 4.25.0)
  Running Changeset: db/changelog.xml::«add-tax|drop-tip»::ann
  UPDATE SUMMARY
  Run:                          1
  Previously run:              ‹n›
  Unexpected error running Liquibase: Migration failed
  For more information, please use the --log-level flag
pip-audit: |
  Found 1 known vulnerability in 1 package
  Name     Version ID                  Fix Versions
  -------- ------- ------------------- ------------
  «jinja2   3.1.2   PYSEC-2024-11       3.1.3|idna     3.6     PYSEC-2024-60       3.7»
  Error: audit failed after ‹secs› seconds
cdk: |
  ✨  Synthesis time: ‹secs›s
  ShopStack: deploying... [1/1]
  ShopStack | ‹n›/99 | ‹time› | UPDATE_FAILED | AWS::Lambda::Function | «Api Unzipped size must be smaller|Worker The role cannot be assumed» (RequestToken: ‹hex›)
  ❌  ShopStack failed: Error: The stack named ShopStack failed to deploy: UPDATE_ROLLBACK_COMPLETE
vercel: |
  Vercel CLI 33.0.1
  Inspect: https://deploy.example.test/acme/shop/‹hex› [‹n›s]
  Building: Creating an optimized production build ...
  Building: «Export encountered problems on /cart|Page /tax is 300 MB, over the limit»
  Error: Command "npm run build" exited with 1
  Error: the deployment failed
packer: |
  ==> docker.shop: Creating a temporary directory for sharing data...
  ==> docker.shop: Container ID: ‹hex›
      docker.shop: «useradd: user 'app' already exists|tar: app.tgz: short read»
  ==> docker.shop: Killing the container: ‹hex›
  Build 'docker.shop' errored after ‹n› seconds ‹n› milliseconds: Script failed
  ==> Wait completed after ‹n› seconds ‹n› milliseconds
  ==> Some builds didn't complete successfully and had errors:
dbt: |
  ‹time›  Found ‹n› models, ‹n› tests, 0 snapshots
  ~‹time›  ‹n› of 99 OK created sql view model stg_orders ........ [CREATE VIEW in ‹secs›s]
  ~‹time›  ‹n› of 99 OK created sql view model stg_users ......... [CREATE VIEW in ‹secs›s]
  ‹time›  Completed with 1 error and 0 warnings:
  ‹time›    Database Error in model orders (models/orders.sql)
    «column "vat" is ambiguous|division by zero»
  ‹time›  Done. PASS=‹n› WARN=0 ERROR=1 SKIP=0 TOTAL=‹n›
latex: |
  This is pdfTeX, Version 3.141592653
  ! Undefined control sequence.
  l.‹n› «\citep|\autoref»
  Latexmk: Errors, so I did not complete making targets
hugo: |
  Start building sites …
  Total in ‹pid› ms
  Error: error building site: render: failed to render pages:
    «shortcode "note" is unclosed|nil pointer evaluating page.Params»
codesign: |
  Conducting pre-submission checks for Shop.zip
    id: ‹hex›
    status: Invalid
    message: «The binary is not signed.|The signature does not include a secure timestamp.»
  Error: notarization was refused
twine: |
  Uploading shop-1.0-py3-none-any.whl
  100% ━━━━━━━━━━━━━━━━━━━━ 12.1/12.1 kB • 00:0‹n› • ‹secs› MB/s
  ERROR    HTTPError: 400 Bad Request from https://upload.example.test/legacy/
           «File already exists.|The description is not valid reStructuredText.»
newman: |
  → Get cart
    GET http://localhost:‹pid›/cart [200 OK, ‹n›B, ‹n›ms]
  │ total run duration: ‹n›ms │
    #  failure         detail
   1.  AssertionError  the response is right
                       «expected 3 to equal 4|expected null to equal 4»
go-panic: |
  --- FAIL: TestTotal (‹secs›s)
  panic: runtime error: invalid memory address or nil pointer dereference [recovered]
  [signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x‹hex›]
  goroutine ‹n› [running]:
  shop/cart.«Total|Discount»(0x‹hex›)
  	‹tmp›/cart/«cart|discount».go:‹n› +0x1d
  FAIL	shop/cart	‹secs›s
gradle-wrapper: |
  > Task :app:processResources UP-TO-DATE
  > Task :app:mergeManifest FAILED
  	«Attribute application@label is also present in the library|minSdk 19 is lower than the library's 21»
  FAILURE: Build failed with an exception.
  * What went wrong:
  Execution failed for task ':app:mergeManifest'.
  > Manifest merger failed with multiple errors, see logs
  BUILD FAILED in ‹n›s
  ‹n› actionable tasks: ‹n› executed, ‹n› up-to-date
dotnet-test: |2
    Failed Shop.CartTests.Total [‹n› ms]
    Error Message:
     System.AggregateException : One or more errors occurred.
  ---- «System.IO.IOException : the disk is read-only|System.FormatException : bad price»
    Stack Trace:
       at Shop.CartTests.Total() in ‹tmp›/CartTests.cs:line ‹n›
  Failed!  - Failed:     1, Passed:    ‹n›, Skipped:     0, Total:    ‹n›, Duration: ‹n› ms - Shop.dll (net8.0)
rspec: |
  Randomized with seed ‹pid›
  Failures:
    1) Cart adds up
       Failure/Error: expect(total).to eq(4)
         expected: 4
              got: «3|nil»
  Finished in ‹secs› seconds (files took ‹secs› seconds to load)
  ‹n› examples, 1 failure
  Failed examples:
  rspec ./spec/cart_spec.rb:‹n› # Cart adds up
  Randomized with seed ‹pid›
conftest: |
  ~WARN - deploy/db.yaml - main - no owner label
  ~FAIL - deploy/api.yaml - main - containers must set limits
  ~FAIL - deploy/web.yaml - main - «containers must not run as root|images must be pinned»
  ‹n› tests, ‹n› passed, 1 warning, 2 failures, 0 exceptions
alembic: |
  INFO  [alembic.runtime.migration] Context impl PostgresqlImpl.
  INFO  [alembic.runtime.migration] Running upgrade «add tax|drop tip»
  FAILED: the upgrade was undone after ‹secs›s
cargo-deny: |
  error[rejected]: failed to satisfy license requirements
    ┌─ «left-pad 1.0.0|ring 0.17.7» (registry)
    = rejected: not explicitly allowed
  advisories ok, bans ok, licenses FAILED, sources ok
checkov: |
  Passed checks: ‹n›, Failed checks: 1, Skipped checks: 0
  Check: CKV_AWS_«18|21»: "Ensure the bucket is protected"
  	FAILED for resource: aws_s3_bucket.assets
  	File: /main.tf:‹n›-‹n›
helm-wait: |
  ready.go:‹n›: [debug] Deployment is not ready: shop/«api|worker». 0 out of 2 expected pods are ready
  upgrade.go:‹n›: [debug] warning: Upgrade "shop" failed
  Error: UPGRADE FAILED: release shop failed, and has been rolled back due to atomic being set
serverless: |
  Deploying shop to stage dev (eu-west-1)
  ✖ Stack shop-dev failed to deploy (‹n›s)
  Environment: linux, node 20.10.0, framework 3.38.0
  Error:
  CREATE_FAILED: «ApiLogGroup|JobsQueue» already exists in stack ‹hex›
phpunit: |
  ..F.                                                  4 / 4 (100%)
  Time: 00:00.0‹n›, Memory: ‹n›.00 MB
  There was 1 failure:
  1) Shop\CartTest::testTotal
  Failed asserting that two strings are identical.
  --- Expected
  +++ Actual
  -'4 EUR'
  +'«3 EUR|4 USD»'
  ‹tmp›/tests/CartTest.php:‹n›
  FAILURES!
  Tests: ‹n›, Assertions: ‹n›, Failures: 1.
unittest: |
  ======================================================================
  ERROR: test_total (tests.test_cart.CartTest.test_total)
  ----------------------------------------------------------------------
  Traceback (most recent call last):
    File "‹tmp›/«cart|tax».py", line ‹n›, in «total|rate»
      return item.price
  AttributeError: 'NoneType' object has no attribute 'price'
  ----------------------------------------------------------------------
  Ran ‹n› tests in ‹secs›s
  FAILED (errors=1)
junit-npe: |
  [ERROR] shop.CartTest.total -- Time elapsed: ‹secs› s <<< ERROR!
  java.lang.NullPointerException
  	at shop.«Cart.total(Cart|Tax.rate(Tax».java:‹n›)
  	at shop.CartTest.total(CartTest.java:‹n›)
  [ERROR] Tests run: ‹n›, Failures: 0, Errors: 1, Skipped: 0
  [INFO] BUILD FAILURE
  [INFO] Total time:  ‹secs› s
  [INFO] Finished at: ‹time›
vitest: |2
   ✓ src/tax.test.ts (‹n› tests) ‹n›ms
   FAIL  src/cart.test.ts > cart > renders
  Error: Snapshot `cart > renders 1` mismatched
  - Expected
  + Received
  -   <b>4</b>
  +   «<b>3</b>|<i>4</i>»
   ❯ src/cart.test.ts:‹n›:20
        Tests  1 failed | ‹n› passed (‹n›)
     Duration  ‹secs›s
swiftpm: |
  ~Fetching https://git.example.test/log.git
  ~Fetching https://git.example.test/nio.git
  Computing version for https://git.example.test/nio.git
  error: Dependencies could not be resolved:
  root depends on «'nio' 9.0.0|'log' 4.0.0»
fly: |
  ==> Verifying app config
  Updating existing machines in 'shop' with rolling strategy
  Machine ‹hex› has state: started
  «Out of memory: the app used 256 MB|The app is listening on the wrong address»
  Error: smoke checks for ‹hex› failed: the app appears to be crashing
codeql: |
  [‹time›] [build] Compiling ‹n› source files
  [‹time›] [build] «Toolchain 21 is absent|Plugin lombok is absent»
  Error: We were unable to automatically build your code.
lighthouse: |
  Checking assertions against 1 URL(s), 3 total run(s)
  1 result(s) for http://localhost:‹pid›/ :
    ✘  categories.«performance|accessibility» failure for minScore assertion
        expected: >=0.9
  Assertion failed. Exiting with status code 1.
semantic-release: |
  [‹time›] [semantic-release] › ℹ  Found ‹n› commits since last release
  [‹time›] [semantic-release] › ✘  Failed step "verifyConditions" of plugin "npm"
  [‹time›] [semantic-release] › ✘  «EINVALIDNPMTOKEN|ENOPKGNAME»
  AggregateError: see above
valgrind: |
  ==‹pid›== 40 bytes in 1 blocks are definitely lost in loss record 1 of 1
  ==‹pid›==    by 0x‹hex›: «cart_new (cart.c|tax_new (tax.c»:‹n›)
  ==‹pid›== ERROR SUMMARY: 1 errors from 1 contexts
knip: |
  Unused exports (1)
  «formatPrice  src/price.ts|oldTotal  src/cart.ts»
  error: knip found dead code in ‹secs›s
