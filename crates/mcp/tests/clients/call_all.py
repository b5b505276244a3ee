"""Python's `mcp` as a client of our server. The arguments are its URL and the greeting to use."""

import asyncio
import logging
import os
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

SHOWN: set[str] = {"content", "structured_content", "is_error"}


async def main(url: str, mode: str) -> None:
    headers: dict[str, str] = {"Authorization": f"Bearer {os.environ['SHOP_TOKEN']}"}
    async with httpx2.AsyncClient(headers=headers, trust_env=False) as http:
        async with Client(streamable_http_client(url, http_client=http), mode=mode) as client:
            print(client.protocol_version)
            for tool in (await client.list_tools()).tools:
                result = await client.call_tool(tool.name, {})
                print(result.model_dump_json(include=SHOWN, exclude_none=True, by_alias=True))


# A warning about the server then spoils the output, and fails the test.
logging.basicConfig(stream=sys.stdout)
asyncio.run(main(sys.argv[1], sys.argv[2]))
