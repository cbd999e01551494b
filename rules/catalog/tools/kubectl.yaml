defaults:
  cause: config
  rank: symptom
  message: '{text}'
rules:
  - id: kubectl-rollout
    cause: unknown
    pattern: '^error: (?P<text>deployment "(?P<name>[^"]+)" exceeded its progress deadline|timed out waiting for the condition.*)'
    message: 'The rollout did not finish: {text}'
    next: ['kubectl describe deployment {name}', kubectl get pods]

  - id: kubectl-manifest
    pattern: '^(?:error: |Error from server \((?:Invalid|BadRequest|NotFound)\): )?(?P<text>(?:error (?:validating|parsing|when creating) "?\S+\.(?:ya?ml|json)|resource mapping not found|accumulating resources|The \w+ "[^"]+" is invalid).*)'
    unless: 'failed to download openapi'

  - id: kubectl-unreachable
    cause: infrastructure
    rank: reason
    in_code: false
    pattern: 'Unable to connect to the server|The connection to the server \S+ was refused|failed to download openapi: .*(?:dial tcp|timeout)|Kubernetes cluster unreachable'
    unless: 'localhost:8080'
    message: 'The cluster could not be reached: {output}'
    identity: unreachable

  - id: kubectl-no-context
    in_code: false
    pattern: 'The connection to the server localhost:8080 was refused|(?:cluster unreachable|failed to download openapi): .*localhost:8080'
    message: No cluster is configured for this job
    next: kubectl config current-context
