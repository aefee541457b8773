"""The official Python client, for clients.test.js. Warnings go to stderr, which must stay empty."""

import json
import logging
import sys
import warnings
from pathlib import Path

import anyio
import mcp_types as types
from mcp import Client, MCPError, StdioServerParameters, stdio_client

PRODUCTS = "mcp://products"


async def tour(target, mode, data, sales):
    is_stdio = not target.startswith("http")
    updated = anyio.Event()

    async def on_message(message):
        if isinstance(message, types.ResourceUpdatedNotification) and message.params.uri == PRODUCTS:
            updated.set()

    async def edit_products():
        Path(data, "products.json").write_text("[]")
        if is_stdio:
            await client.call_tool("describe_data")

    with open(Path(data).with_name("log"), "w") as log, anyio.fail_after(60):
        server = (
            stdio_client(StdioServerParameters(command=target, args=["--stdio", data]), log) if is_stdio else target
        )
        async with Client(server, mode=mode, message_handler=on_message) as client:
            assert client.protocol_version == ("2025-11-25" if mode == "legacy" else "2026-07-28")
            resources = (await client.list_resources()).resources
            assert len(resources) == 3
            for resource in resources:
                text = (await client.read_resource(resource.uri)).contents[0].text
                assert text == Path(data, resource.uri.removeprefix("mcp://") + ".json").read_text("utf-8")
            assert len(json.loads((await client.read_resource("mcp://customers?country=España")).contents[0].text)) == 4
            try:
                await client.read_resource("mcp://nope")
                raise AssertionError("an unknown resource was read")
            except MCPError as error:
                assert error.code == (-32002 if mode == "legacy" else -32602)

            assert len((await client.list_tools()).tools) == 3
            print(
                json.dumps(
                    (await client.call_tool("aggregate_records", json.loads(sales))).structured_content["records"]
                )
            )
            assert len((await client.list_resource_templates()).resource_templates) == 2
            name = (await client.list_prompts()).prompts[0].name
            assert "totalAmount" in (await client.get_prompt(name, {"table": "orders"})).messages[0].content.text
            completed = await client.complete(types.PromptReference(name=name), {"name": "table", "value": "o"})
            assert completed.completion.values == ["orders"]

            if mode == "legacy":
                # The SDK warns of this method on any server: it is the old era's only way.
                with warnings.catch_warnings(action="ignore"):
                    await client.subscribe_resource(PRODUCTS)
                await edit_products()
                await updated.wait()
            else:
                async with client.listen(resource_subscriptions=[PRODUCTS]) as events:
                    await edit_products()
                    assert (await anext(aiter(events))).uri == PRODUCTS


async def idle(url, *pauses):
    async with Client(url) as client:
        for seconds in pauses:
            await anyio.sleep(float(seconds))
            assert (await client.read_resource(PRODUCTS)).contents


logging.basicConfig(level=logging.WARNING)
anyio.run({"tour": tour, "idle": idle}[sys.argv[1]], *sys.argv[2:])
