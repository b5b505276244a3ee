"""A small shop, served with Python's `mcp`: on stdio, or over HTTP on the loopback port given."""

import base64
import os
import sys
from typing import Any

from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel

server = MCPServer("shop")


class Address(BaseModel):
    city: str
    postcode: str | None = None


class Parcel(BaseModel):
    order: int
    to: Address
    note: str | None
    labels: dict[str, Any]


@server.tool()
def find_order(order: int) -> str:
    """Look up an order by its number."""
    if order != 17:
        raise ToolError(f"there is no order {order}")
    return "Order 17: one bell, paid."


@server.tool(name="parcel.ship")
def ship(order: int, to: Address, note: str | None, labels: dict[str, Any]) -> Parcel:
    """Send an order to an address."""
    return Parcel(order=order, to=to, note=note, labels=labels)


@server.tool()
def photo() -> Image:
    """Show the shop."""
    return Image(data=base64.b64decode("R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs="), format="gif")


@server.tool()
def crash() -> str:
    """Stop the server in the middle of a call."""
    os._exit(1)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
