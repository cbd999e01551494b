"""Writes comments, checks, issues and Slack threads from the stored state, when `refresh` asks."""
