esbuild:
  ran: esbuild --bundle src/index.js
  log: |
    ✘ [ERROR] Could not resolve "./pay"

        src/index.js:1:7:
          1 │ import "./pay";
            ╵        ~~~~~~~

    1 error
  failures:
    - cause: compile
      findings:
        - rule: esbuild-error
          path: src/index.js
          line: 1
          message: Could not resolve "./pay"

sass:
  ran: sass src/cart.scss
  log: |
    Error: Undefined variable.
      ╷
    2 │   color: $brand;
      │          ^^^^^^
      ╵
      src/cart.scss 2:10  root stylesheet
  failures:
    - cause: compile
      findings:
        - rule: sass-error
          path: src/cart.scss
          line: 2
          message: Undefined variable.

vite:
  ran: vite build
  log: |
    vite v8.4.6 building client environment for production...
    transforming...
    ✓ 4 modules transformed.
    ✗ Build failed in 58ms
    error during build:
      Build failed with 1 error:

      [UNRESOLVED_IMPORT] Could not resolve './pay' in src/index.js
         ╭─[ src/index.js:1:8 ]
         │
       1 │ import "./pay";
         │        ───┬───
         │           ╰───── Module not found.
         │
         │ Help: 'src/index.js' is imported by the following path:
         │         - src/index.js
         │         - index.html
      ───╯

          at aggregateBindingErrorsIntoJsError (file:///home/runner/work/shop/shop/node_modules/rolldown/dist/shared/error-CU4ae_tH.mjs:142:18)
          at unwrapBindingResult (file:///home/runner/work/shop/shop/node_modules/rolldown/dist/shared/error-CU4ae_tH.mjs:110:128)
          at #build (file:///home/runner/work/shop/shop/node_modules/rolldown/dist/shared/rolldown-bwPoLpsE.mjs:120:26)
          at async buildEnvironment (file:///home/runner/work/shop/shop/node_modules/vite/dist/node/chunks/node.js:36185:66)
          at async Object.build (file:///home/runner/work/shop/shop/node_modules/vite/dist/node/chunks/node.js:36647:19)
          at async Object.buildApp (file:///home/runner/work/shop/shop/node_modules/vite/dist/node/chunks/node.js:36644:153)
          at async CAC.<anonymous> (file:///home/runner/work/shop/shop/node_modules/vite/dist/node/cli.js:1045:3) {
        errors: [Getter/Setter]
      }
  failures:
    - cause: compile
      findings:
        - rule: vite-error
          message: '[UNRESOLVED_IMPORT] Could not resolve ''./pay'' in src/index.js'

webpack:
  ran: webpack --mode production --no-stats-error-details | head -30
  log: |
    assets by status 114 bytes [cached] 1 asset
    ./src/index.js 16 bytes [built] [code generated]

    ERROR[ERR_WEBPACK_MODULE_NOT_FOUND] in ./src/index.js 1:0-15
    Module not found: Error: Can't resolve './pay' in '/home/runner/work/shop/shop/src'

    webpack 5.114.5 compiled with 1 error in 198 ms
  failures:
    - cause: compile
      findings:
        - rule: webpack-error
          path: src/index.js
          line: 1
          message: 'Module not found: Error: Can''t resolve ''./pay'' in ''/home/runner/work/shop/shop/src'''

next:
  written: after the tool's source or public logs
  log: |
    ./src/app/page.tsx
    Module not found: Can't resolve './pay'
  failures:
    - cause: compile
      findings:
        - rule: webpack-module
          message: 'Module not found: Can''t resolve ''./pay'''
