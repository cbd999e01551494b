lock:
  ran: yarn --frozen-lockfile --offline
  log: |
    yarn install v1.22.22
    warning package.json: No license field
    warning shop@1.0.0: No license field
    [1/4] Resolving packages...
    error Your lockfile needs to be updated, but yarn was run with `--frozen-lockfile`.
    info Visit https://yarnpkg.com/en/docs/cli/install for documentation about this command.
  failures:
    - cause: dependency
      findings:
        - rule: yarn-lock
          message: yarn.lock does not match package.json
          next: yarn install

no-version:
  ran: yarn install
  log: |
    yarn install v1.22.22
    info No lockfile found.
    [1/4] Resolving packages...
    error Couldn't find any versions for "ms" that matches "99.0.0"
    info Visit https://yarnpkg.com/en/docs/cli/install for documentation about this command.
  failures:
    - cause: dependency
      findings:
        - rule: yarn-refused
          message: Couldn't find any versions for "ms" that matches "99.0.0"
