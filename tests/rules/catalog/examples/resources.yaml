disk:
  ran: cp a.txt /dev/full
  log: |
    cp: error writing '/dev/full': No space left on device
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: disk-full
          message: The runner's disk is full

node-heap:
  ran: 'ulimit -c 0; node --max-old-space-size=16 -e ''Array.from({length: 3e6}, (_, i) => ({i}))'' 2>&1 | grep -v ''^ *[0-9]*: 0x'''
  log: |
    <--- Last few GCs --->
    [2564:0x32b954d0]       32 ms: Mark-Compact 26.8 (26.9) -> 26.0 (28.4) MB, 10.89 / 0.00 ms  (average mu = 1.000, current mu = 1.000) allocation failure; scavenge might not succeed


    <--- JS stacktrace --->

    FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory
    ----- Native stack trace -----
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: out-of-memory
          message: 'The job ran out of memory: FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory'

shutdown:
  written: after the tool's source or public logs
  log: |
    ##[error]The runner has received a shutdown signal. This can happen when the runner service is stopped, or a manually started runner is canceled.
    ##[error]The operation was canceled.
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: runner-lost
          message: 'The runner was lost: The runner has received a shutdown signal. This can happen when the runner service is stopped, or a manually started runner is canceled.'

billing:
  written: after the tool's source or public logs
  log: |
    The job was not started because recent account payments have failed or your spending limit needs to be increased.
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: runner-billing
          message: The job was not started because recent account payments have failed or your spending limit needs to be increased.

timeout:
  written: after the tool's source or public logs
  log: |
    ##[error]The action 'Test' has timed out after 30 minutes.
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: job-timeout
          message: 'The job ran out of time: The action ''Test'' has timed out after 30 minutes.'

killed:
  written: after the tool's source or public logs
  log: |
    ##[error]Process completed with exit code 137.
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: process-killed
          message: A process was killed, which most often means that memory ran out

command-timeout:
  written: after the tool's source or public logs
  log: |
    ##[error]Process completed with exit code 124.
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: command-timeout
          message: 'A command ran out of time: Process completed with exit code 124.'

cancelled:
  written: after the tool's source or public logs
  log: |
    ##[error]The operation was canceled.
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: job-cancelled
          message: The job was cancelled, or reached its time limit
