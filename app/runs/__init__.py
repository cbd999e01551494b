"""A fix in the App, from its admission to its pull request."""
