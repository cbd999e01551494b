"""Creates the GitHub App in the browser, for whoever holds the link that the server printed."""
