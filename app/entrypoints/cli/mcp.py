"""`autofix mcp`."""


def mcp() -> None:
    """Serve Autofix's tools to a coding agent, over standard input and output."""
    from app.entrypoints.mcp import mcp_server

    mcp_server().run()
