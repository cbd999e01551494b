"""The dashboard: pages rendered on the server, for people who have signed in with GitHub."""
