"""The wording of comments, issues, pull requests and Slack messages, from stored state."""
