# The GitHub App. docs/security.md gives the reason for each permission.
name: Autofix
description: Explains failed checks and deployments, and fixes them with proof.
url: https://autofix.example.com
hook_attributes:
  url: https://autofix.example.com/webhooks/github
callback_urls:
  - https://autofix.example.com/sign-in/callback
public: false

default_permissions:
  actions: write
  checks: write
  contents: write
  deployments: read
  issues: write
  metadata: read
  pull_requests: write
  statuses: read

default_events:
  - check_run
  - delete
  - deployment_status
  - issue_comment
  - issues
  - pull_request
  - pull_request_review
  - pull_request_review_comment
  - status
  - workflow_job
  - workflow_run
