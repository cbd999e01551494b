apt:
  ran: apt-get install --simulate libpay-dev
  log: |
    Reading package lists...
    Building dependency tree...
    Reading state information...
    E: Unable to locate package libpay-dev
  failures:
    - cause: dependency
      findings:
        - rule: system-package
          message: 'E: Unable to locate package libpay-dev'
