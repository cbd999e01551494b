conflict:
  ran: npm i
  log: |
    npm error code ERESOLVE
    npm error ERESOLVE unable to resolve dependency tree
    npm error
    npm error While resolving: shop@1.0.0
    npm error Found: react@17.0.2
    npm error node_modules/react
    npm error   react@"17.0.2" from the root project
    npm error
    npm error Could not resolve dependency:
    npm error peer react@"^18.2.0" from react-dom@18.2.0
    npm error node_modules/react-dom
    npm error   react-dom@"18.2.0" from the root project
    npm error
    npm error Fix the upstream dependency conflict, or retry this command with --force or --legacy-peer-deps to accept an incorrect (and potentially broken) dependency resolution.
    npm error
    npm error
    npm error For a full report see:
    npm error /home/runner/.npm/_logs/2027-01-02T10_25_40_210Z-eresolve-report.txt
    npm error A complete log of this run can be found in: /home/runner/.npm/_logs/2027-01-02T10_25_40_210Z-debug-0.log
  failures:
    - cause: dependency
      findings:
        - rule: npm-conflict
          message: npm cannot resolve peer react@"^18.2.0" from react-dom@18.2.0
          next: npm install

lock:
  ran: npm ci 2>&1 | head -8
  log: |
    npm error code EUSAGE
    npm error
    npm error `npm ci` can only install packages when your package.json and package-lock.json or npm-shrinkwrap.json are in sync. Please update your lock file with `npm install` before continuing.
    npm error
    npm error Missing: ms@2.1.3 from lock file
    npm error
    npm error Clean install a project
    npm error
  failures:
    - cause: dependency
      findings:
        - rule: npm-lock
          path: package-lock.json
          message: 'package-lock.json does not match package.json. Missing: ms@2.1.3 from lock file'
          next: npm install --package-lock-only
          remedy: npm-lock

no-lock:
  ran: npm ci 2>&1 | head -8
  log: |
    npm error code EUSAGE
    npm error
    npm error The `npm ci` command can only install with an existing package-lock.json or
    npm error npm-shrinkwrap.json with lockfileVersion >= 1. Run an install with npm@5 or
    npm error later to generate a package-lock.json file, then try again.
    npm error
    npm error Clean install a project
    npm error
  failures:
    - cause: dependency
      findings:
        - rule: npm-no-lock
          message: The repository has no lockfile
          next: npm install --package-lock-only

no-version:
  ran: npm i
  log: |
    npm error code ETARGET
    npm error notarget No matching version found for ms@99.0.0.
    npm error notarget In most cases you or one of your dependencies are requesting a package version that doesn't exist.
    npm error A complete log of this run can be found in: /home/runner/.npm/_logs/2027-01-02T10_25_39_897Z-debug-0.log
  failures:
    - cause: dependency
      findings:
        - rule: npm-no-version
          message: npm found no release that matches ms@99.0.0

passing:
  ran: npm i --no-audit
  log: |
    added 1 package in 226ms
  failures: []

script:
  ran: npm run lint
  log: |
    npm error Missing script: "lint"
    npm error
    npm error Did you mean this?
    npm error   npm link # Symlink a package folder
    npm error
    npm error To see a list of scripts, run:
    npm error   npm run
    npm error A complete log of this run can be found in: /home/runner/.npm/_logs/2027-01-02T10_25_40_911Z-debug-0.log
  failures:
    - cause: config
      findings:
        - rule: npm-script
          message: package.json has no script "lint"
          next: npm run

integrity:
  ran: npm ci --no-audit --cache c2
  log: |
    npm warn tarball tarball data for pay@file:/home/runner/work/shop/shop/pay-1.0.0.tgz (sha512-appYCAdwT1kwBHBvWRN+ESpv8djOgoSzd6NHpMWAPYzT1mLoSlFZQU1OUjSatZULsSS84ydwcire62cSDlETdQ==) seems to be corrupted. Trying again.
    npm warn tarball tarball data for pay@file:/home/runner/work/shop/shop/pay-1.0.0.tgz (sha512-appYCAdwT1kwBHBvWRN+ESpv8djOgoSzd6NHpMWAPYzT1mLoSlFZQU1OUjSatZULsSS84ydwcire62cSDlETdQ==) seems to be corrupted. Trying again.
    npm error code EINTEGRITY
    npm error sha512-appYCAdwT1kwBHBvWRN+ESpv8djOgoSzd6NHpMWAPYzT1mLoSlFZQU1OUjSatZULsSS84ydwcire62cSDlETdQ== integrity checksum failed when using sha512: wanted sha512-appYCAdwT1kwBHBvWRN+ESpv8djOgoSzd6NHpMWAPYzT1mLoSlFZQU1OUjSatZULsSS84ydwcire62cSDlETdQ== but got sha512-Ozd5E4DgXB9/dmT6EapTGT68mEuUtzCken1QQixP62Vi3Zdj7raFpx8PqRrmw8VoiANZO/FhNIa4NLdchfn4Pg==. (158 bytes)
    npm error A complete log of this run can be found in: /home/runner/work/shop/shop/c2/_logs/2027-01-02T13_34_35_796Z-debug-0.log
  failures:
    - cause: dependency
      findings:
        - rule: npm-refused
          message: 'npm refused to install: EINTEGRITY'
