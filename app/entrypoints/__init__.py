"""Webhooks, Slack events, the API, the dashboard, set-up, the command line and MCP."""
