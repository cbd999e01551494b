dependency:
  ran: helm template chart
  log: |
    Error: an error occurred while checking for chart dependencies. You may need to run 'helm dependency build' to fetch missing dependencies: found in Chart.yaml, but missing in charts/ directory: redis
  failures:
    - cause: dependency
      findings:
        - rule: helm-dependency
          message: 'found in Chart.yaml, but missing in charts/ directory: redis'
          next: helm dependency build

lint:
  ran: helm lint chart
  log: |
    ==> Linting chart
    [INFO] Chart.yaml: icon is recommended
    [INFO] values.yaml: file does not exist
    [ERROR] templates/: shop/templates/a.yaml:1:13
      executing "shop/templates/a.yaml" at <.Values.image.tag>:
        nil pointer evaluating interface {}.tag

    Error: 1 chart(s) linted, 1 chart(s) failed
  failures:
    - cause: lint
      findings:
        - rule: helm-lint
          message: 'templates/: shop/templates/a.yaml:1:13: nil pointer evaluating interface {}.tag'
          next: helm lint

template:
  ran: helm template chart
  log: |
    Error: shop/templates/a.yaml:1:13
      executing "shop/templates/a.yaml" at <.Values.image.tag>:
        nil pointer evaluating interface {}.tag

    Use --debug flag to render out invalid YAML
  failures:
    - cause: config
      findings:
        - rule: helm-template
          message: 'shop/templates/a.yaml:1:13: nil pointer evaluating interface {}.tag'
          next: helm template --debug .

upgrade:
  written: after the tool's source or public logs
  log: |
    Error: UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress
  failures:
    - cause: config
      findings:
        - rule: helm-release
          message: 'UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress'
          next: helm list --all
