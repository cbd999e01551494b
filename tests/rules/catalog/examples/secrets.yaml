environ:
  ran: python deploy.py
  log: |
    Traceback (most recent call last):
      File "/home/runner/work/shop/shop/deploy.py", line 2, in <module>
        os.environ["API_KEY"]
        ~~~~~~~~~~^^^^^^^^^^^
      File "<frozen os>", line 679, in __getitem__
    KeyError: 'API_KEY'
  failures:
    - cause: config
      in_code: false
      findings:
        - rule: secret-missing-named
          message: API_KEY is empty or not set
          next: gh secret list

ownership:
  ran: git status
  log: |
    fatal: detected dubious ownership in repository at '/home/runner/work/shop/shop'
    To add an exception for this directory, call:

    	git config --global --add safe.directory /home/runner/work/shop/shop
  failures:
    - cause: config
      findings:
        - rule: git-ownership
          message: Git refuses a checkout that belongs to another user
          next: git config --global --add safe.directory "$PWD"

unbound:
  ran: bash -eu step.sh
  log: |
    step.sh: line 1: NPM_TOKEN: unbound variable
  failures:
    - cause: config
      in_code: false
      findings:
        - rule: secret-missing-variable
          message: NPM_TOKEN is empty or not set
          next: gh secret list

input:
  written: after the tool's source or public logs
  log: |
    ##[error]Input required and not supplied: token
  failures:
    - cause: config
      in_code: false
      findings:
        - rule: secret-missing-input
          message: The secret for token is empty or not set
          next: gh secret list

gh:
  written: after the tool's source or public logs
  log: |
    gh: To use GitHub CLI in a GitHub Actions workflow, set the GH_TOKEN environment variable. Example:
  failures:
    - cause: config
      in_code: false
      findings:
        - rule: secret-missing-named
          message: GH_TOKEN is empty or not set
          next: gh secret list

login:
  written: after the tool's source or public logs
  log: |
    ##[error]Username and password required
  failures:
    - cause: config
      in_code: false
      findings:
        - rule: secret-missing-login
          message: 'The job has no credentials: Username and password required'
          next: gh secret list

token:
  written: after the tool's source or public logs
  log: |
    gh: Resource not accessible by integration (HTTP 403)
  failures:
    - cause: config
      in_code: false
      findings:
        - rule: permission-token
          message: 'The job''s token lacks a permission; see `permissions:` in the workflow. gh: Resource not accessible by integration (HTTP 403)'

push:
  written: after the tool's source or public logs
  log: |
    remote: Permission to acme/shop.git denied to github-actions[bot].
    fatal: unable to access 'https://github.com/acme/shop/': The requested URL returned error: 403
  failures:
    - cause: config
      in_code: false
      findings:
        - rule: permission-push
          message: 'Git was refused: Permission to acme/shop.git denied to github-actions[bot]'

aws:
  written: after the tool's source or public logs
  log: |
    An error occurred (AccessDenied) when calling the PutObject operation: Access Denied
  failures:
    - cause: config
      in_code: false
      findings:
        - rule: permission-refused
          message: 'The job''s credentials were refused: An error occurred (AccessDenied) when calling the PutObject operation: Access Denied'
