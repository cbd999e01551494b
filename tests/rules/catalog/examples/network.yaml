rate-limit:
  written: after the tool's source or public logs
  log: |
    Error response from daemon: toomanyrequests: You have reached your pull rate limit.
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: network-rate-limit
          message: 'A rate limit was reached: Error response from daemon: toomanyrequests: You have reached your pull rate limit.'

dns:
  written: after the tool's source or public logs
  log: |
    fatal: unable to access 'https://github.com/acme/shop/': Could not resolve host: github.com
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: network-dns
          message: 'A host name could not be resolved: fatal: unable to access ''https://github.com/acme/shop/'': Could not resolve host: github.com'

server:
  written: after the tool's source or public logs
  log: |
    [ERROR] Failed to execute goal on project shop: Could not resolve dependencies for project shop:shop:jar:1: Could not transfer artifact shop:pay:jar:9: status code: 502, reason phrase: Bad Gateway (502)
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: network-server
          message: 'A remote server failed: [ERROR] Failed to execute goal on project shop: Could not resolve dependencies for project shop:shop:jar:1: Could not transfer artifact shop:pay:jar:9: status code: 502, reason phrase: Bad Gateway (502)'

npm:
  written: after the tool's source or public logs
  log: |
    npm error code ECONNRESET
    npm error network aborted
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: network-connection
          message: 'A connection failed: npm error code ECONNRESET'

pip-gave-up:
  written: after the tool's source or public logs
  log: |
    WARNING: Retrying (Retry(total=0, connect=None, read=None, redirect=None, status=None)) after connection broken by 'ReadTimeoutError("HTTPSConnectionPool(host='pypi.org', port=443): Read timed out. (read timeout=15)")': /simple/six/
    ERROR: Could not find a version that satisfies the requirement six (from versions: none)
    ERROR: No matching distribution found for six
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: network-connection
          message: 'A connection failed: WARNING: Retrying (Retry(total=0, connect=None, read=None, redirect=None, status=None)) after connection broken by ''ReadTimeoutError("HTTPSConnectionPool(host=''pypi.org'', port=443): Read timed out. (read timeout=15)")'': /simple/six/'

pip-retried:
  written: after the tool's source or public logs
  log: |
    WARNING: Retrying (Retry(total=4, connect=None, read=None, redirect=None, status=None)) after connection broken by 'ReadTimeoutError("HTTPSConnectionPool(host='pypi.org', port=443): Read timed out. (read timeout=15)")': /simple/six/
    ERROR: Could not find a version that satisfies the requirement six==99.0 (from versions: 1.16.0)
    ERROR: No matching distribution found for six==99.0
  failures:
    - cause: dependency
      findings:
        - rule: pip-no-version
          message: pip found no release that matches six==99.0

own-server:
  ran: curl -sS --noproxy "*" http://localhost:36547/
  log: |
    curl: (7) Failed to connect to localhost port 36547 after 0 ms: Couldn't connect to server
  failures: []
