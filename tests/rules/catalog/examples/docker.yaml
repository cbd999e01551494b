image:
  written: after the tool's source or public logs
  log: |
    ERROR: failed to solve: python:3.99: failed to resolve source metadata for docker.io/library/python:3.99: docker.io/library/python:3.99: not found
  failures:
    - cause: dependency
      findings:
        - rule: docker-image
          message: 'The image could not be pulled: failed to resolve source metadata for docker.io/library/python:3.99: docker.io/library/python:3.99: not found'

parse:
  written: after the tool's source or public logs
  log: |
    ERROR: failed to solve: dockerfile parse error on line 2: unknown instruction: RNU
  failures:
    - cause: config
      findings:
        - rule: docker-file
          message: 'dockerfile parse error on line 2: unknown instruction: RNU'

copy:
  written: after the tool's source or public logs
  log: |
    ERROR: failed to solve: failed to compute cache key: failed to calculate checksum of ref 7f1c::k3x9: "/requirements.txt": not found
  failures:
    - cause: config
      findings:
        - rule: docker-copy
          message: requirements.txt is not in the build context

daemon:
  ran: docker -H unix:///home/runner/work/shop/shop/docker.sock ps
  log: |
    Cannot connect to the Docker daemon at unix:///home/runner/work/shop/shop/docker.sock. Is the docker daemon running?
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: docker-daemon
          message: The Docker daemon is not running

run:
  written: after the tool's source or public logs
  log: |
    ERROR: failed to solve: process "/bin/sh -c ./build.sh" did not complete successfully: exit code: 2
  failures: []
