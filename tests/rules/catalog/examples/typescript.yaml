config:
  ran: tsc -p none.json
  log: |
    error TS5058: The specified path does not exist: '/home/runner/work/shop/shop/none.json'.
  failures:
    - cause: config
      findings:
        - rule: tsc-config
          message: 'TS5058 The specified path does not exist: ''/home/runner/work/shop/shop/none.json''.'
          next: npx tsc --noEmit

plain:
  ran: tsc --noEmit
  log: |
    src/cart.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.
  failures:
    - cause: types
      findings:
        - rule: tsc-error
          path: src/cart.ts
          line: 1
          message: TS2322 Type 'string' is not assignable to type 'number'.
          next: npx tsc --noEmit

pnpm-recursive:
  ran: pnpm -r build
  same as: plain
  log: |
    packages/api build$ true
    packages/web build$ tsc --noEmit
    packages/api build: Done
    packages/web build: src/cart.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.
    packages/web build: Failed
    [ELIFECYCLE] Command failed with exit code 2.
    Error: ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL

      × "pnpm recursive run" failed in /home/runner/work/shop/shop/packages/web
  failures:
    - cause: types
      findings:
        - rule: tsc-error
          path: src/cart.ts
          line: 1
          message: TS2322 Type 'string' is not assignable to type 'number'.
          next: npx tsc --noEmit

pretty:
  ran: tsc --noEmit --pretty
  same as: plain
  log: |
    src/cart.ts:1:7 - error TS2322: Type 'string' is not assignable to type 'number'.

    1 const total: number = "1";
            ~~~~~


    Found 1 error in src/cart.ts:1
  failures:
    - cause: types
      findings:
        - rule: tsc-error
          path: src/cart.ts
          line: 1
          message: TS2322 Type 'string' is not assignable to type 'number'.
          next: npx tsc --noEmit

next:
  written: after the tool's source or public logs
  log: |
    Failed to compile.

    ./src/app/page.tsx:4:9
    Type error: Type 'string' is not assignable to type 'number'.
  failures:
    - cause: types
      findings:
        - rule: tsc-next
          path: src/app/page.tsx
          line: 4
          message: Type 'string' is not assignable to type 'number'.
          next: npx tsc --noEmit

turborepo:
  ran: turbo run typecheck
  same as: plain
  log: |2
       • turbo 2.11.18
       • Packages in scope: @shop/web
       • Running typecheck in 1 package
       • Remote caching disabled

    @shop/web:typecheck: cache miss, executing f3e41b7459745dc7
    @shop/web:typecheck:
    @shop/web:typecheck: > typecheck
    @shop/web:typecheck:
    @shop/web:typecheck: src/cart.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.
    @shop/web:typecheck: npm error Lifecycle script `typecheck` failed with error:
    @shop/web:typecheck: npm error code 2
    @shop/web:typecheck: npm error path /home/runner/work/shop/shop/web
    @shop/web:typecheck: npm error workspace @shop/web
    @shop/web:typecheck: npm error location /home/runner/work/shop/shop/web
    @shop/web:typecheck: npm error command failed
    @shop/web#typecheck:  ERROR  command (/home/runner/work/shop/shop/web) /usr/bin/npm run typecheck exited (2)

     Tasks:    0 successful, 1 total
    Cached:    0 cached, 1 total
      Time:    12.835s
    Failed:    @shop/web#typecheck

     ERROR  run failed: command  exited (2)
  failures:
    - cause: types
      findings:
        - rule: tsc-error
          message: TS2322 Type 'string' is not assignable to type 'number'.
          path: src/cart.ts
          line: 1
          next: npx tsc --noEmit
