"""`setup`, `mcp` and `report`."""


def setup() -> None:
    """Teach coding agents to follow the plan."""


def mcp() -> None:
    """Serve the plan to an MCP client."""


def report() -> None:
    """Write the project as one HTML page."""
