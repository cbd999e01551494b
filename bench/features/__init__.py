"""Times every feature through every interface, on a small and a large input.

The inputs are drawn anew for each run, so nothing can be tuned to them. GitHub, Slack, the model
and Atlassian are stand-ins; Redis, git, the sandbox and the projects' tools are real. A case whose
answer is wrong is reported, and not timed.
"""
