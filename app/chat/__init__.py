"""The conversation in Slack: questions, commands and approvals."""
