"""What Slack's events wake: answers, commands and approvals."""
