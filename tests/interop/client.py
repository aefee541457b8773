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


def server_at(target, data, log):
    if target.startswith("http"):
        return target
    return stdio_client(StdioServerParameters(command=target, args=["--stdio", data]), log)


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
        async with Client(server_at(target, data, log), mode=mode, message_handler=on_message) as client:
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


async def talk(target, mode, data):
    actions = iter(["accept", "decline", "cancel"])

    async def answer(_context, _params):
        action = next(actions)
        return types.ElicitResult(action=action, content={"name": "Ana"} if action == "accept" else None)

    async def on_progress(_done, _total, message):
        print(message)

    with open(Path(data).with_name("log"), "w") as log, anyio.fail_after(60):
        async with Client(server_at(target, data, log), mode=mode, elicitation_callback=answer) as client:
            for _ in range(3):
                print((await client.call_tool("greet", progress_callback=on_progress)).content[0].text)


async def idle(url, *pauses):
    async with Client(url) as client:
        for seconds in pauses:
            await anyio.sleep(float(seconds))
            assert (await client.read_resource(PRODUCTS)).contents


async def crowd(url, count):
    """Several default clients at once. Each adds a task, and slowly answers a question with its own number."""

    async def one(number):
        async def answer(_context, _params):
            await anyio.sleep(4)
            return types.ElicitResult(action="accept", content={"stars": number})

        async with Client(url, elicitation_callback=answer) as client:
            added = await client.call_tool("add", {"task": {"title": f"task {number}", "steps": []}})
            assert json.loads(added.content[0].text)["title"] == f"task {number}"
            assert (await client.call_tool("rate")).content[0].text == f"{number}.0 stars"

    async with anyio.create_task_group() as group:
        for number in range(int(count)):
            group.start_soon(one, number)


logging.basicConfig(level=logging.WARNING)
anyio.run({"tour": tour, "talk": talk, "idle": idle, "crowd": crowd}[sys.argv[1]], *sys.argv[2:])
