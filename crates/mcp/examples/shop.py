"""The tools of `assistant.rs`, served with Python's `mcp`. The orders are pretend."""

from mcp.server.mcpserver import MCPServer

ORDERS: dict[int, str] = {17: "one brass bell, paid, not yet sent"}

server = MCPServer("shop")


@server.tool()
def find_order(order: int) -> str:
    """Look up an order by its number."""
    return f"Order {order}: {ORDERS.get(order, 'there is no such order')}."


@server.tool()
def cancel_order(order: int) -> str:
    """Cancel an order."""
    return f"Order {order} is cancelled." if order in ORDERS else f"There is no order {order}."


server.run()
