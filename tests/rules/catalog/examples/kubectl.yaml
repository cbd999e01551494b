kustomize:
  ran: kubectl kustomize .
  log: |
    error: accumulating resources: accumulation err='accumulating resources from 'web.yaml': evalsymlink failure on '/home/runner/work/shop/shop/web.yaml' : lstat /home/runner/work/shop/shop/web.yaml: no such file or directory': must build at directory: not a valid directory: evalsymlink failure on '/home/runner/work/shop/shop/web.yaml' : lstat /home/runner/work/shop/shop/web.yaml: no such file or directory
  failures:
    - cause: config
      findings:
        - rule: kubectl-manifest
          message: 'accumulating resources: accumulation err=''accumulating resources from ''web.yaml'': evalsymlink failure on ''/home/runner/work/shop/shop/web.yaml'' : lstat /home/runner/work/shop/shop/web.yaml: no such file or directory'': must build at directory: not a valid directory: evalsymlink failure on ''/home/run…'

rollout:
  written: after the tool's source or public logs
  log: |
    Waiting for deployment "web" rollout to finish: 1 old replicas are pending termination...
    error: deployment "web" exceeded its progress deadline
  failures:
    - cause: unknown
      findings:
        - rule: kubectl-rollout
          message: 'The rollout did not finish: deployment "web" exceeded its progress deadline'
          next: kubectl describe deployment web

unreachable:
  ran: kubectl --kubeconfig config get pods
  log: |
    E0102 13:32:49.247631   27759 memcache.go:265] "Unhandled Error" err="couldn't get current server API group list: Get \"https://127.0.0.1:36547/api?timeout=32s\": dial tcp 127.0.0.1:36547: connect: connection refused"
    The connection to the server 127.0.0.1:36547 was refused - did you specify the right host or port?
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: kubectl-unreachable
          message: 'The cluster could not be reached: The connection to the server 127.0.0.1:36547 was refused - did you specify the right host or port?'

no-context:
  written: after the tool's source or public logs
  log: |
    The connection to the server localhost:8080 was refused - did you specify the right host or port?
  failures:
    - cause: config
      in_code: false
      findings:
        - rule: kubectl-no-context
          message: No cluster is configured for this job
          next: kubectl config current-context

unreachable-apply:
  ran: kubectl --kubeconfig config apply -f app.yaml
  log: |
    error: error validating "app.yaml": error validating data: failed to download openapi: Get "https://127.0.0.1:36547/openapi/v2?timeout=32s": dial tcp 127.0.0.1:36547: connect: connection refused; if you choose to ignore these errors, turn validation off with --validate=false
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: kubectl-unreachable
          message: 'The cluster could not be reached: error: error validating "app.yaml": error validating data: failed to download openapi: Get "https://127.0.0.1:36547/openapi/v2?timeout=32s": dial tcp 127.0.0.1:36547: connect: connection refused; if you choose to ignore these errors, turn validation off with --vali…'

no-context-apply:
  written: after the tool's source or public logs
  log: |
    error: error validating "app.yaml": error validating data: failed to download openapi: Get "http://localhost:8080/openapi/v2?timeout=32s": dial tcp [::1]:8080: connect: connection refused; if you choose to ignore these errors, turn validation off with --validate=false
  failures:
    - cause: config
      in_code: false
      findings:
        - rule: kubectl-no-context
          message: No cluster is configured for this job
          next: kubectl config current-context
