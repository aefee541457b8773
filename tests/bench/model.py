"""Asks a language model twenty questions about the sample, and lets it call our tools.

Usage: model.py BINARY ADDRESS [MODEL]

ADDRESS is that of a server with the OpenAI-compatible chat API, which you have started.
"""

import json
import re
import sys
import time
import urllib.error
import urllib.request
from collections import Counter
from pathlib import Path

import harness

DATA = Path(__file__).resolve().parents[2] / "data"
MAX_ROUNDS = 8
MAX_TOKENS = 250


def questions():
    """Each question with its answer, worked out here from the files."""
    customers, products, orders = (
        json.loads((DATA / f"{name}.json").read_text("utf-8"))
        for name in ["customers", "products", "extensions/orders"]
    )
    countries = Counter(customer["country"] for customer in customers)
    statuses = Counter(order["status"] for order in orders)
    price = {product["name"]: product["price"] for product in products}
    customer = {each["name"]: each for each in customers}
    return [
        ("How many products are there?", len(products)),
        ("How many orders are there?", len(orders)),
        ("How many customers live in Colombia?", countries["Colombia"]),
        ("¿Cuántos clientes hay en México?", countries["México"]),
        ("How many orders are pending?", statuses["pending"]),
        ("How many orders were completed?", statuses["completed"]),
        ("How many products are in the category Audio?", sum(p["category"] == "Audio" for p in products)),
        ("How many products cost more than 100?", sum(value > 100 for value in price.values())),
        ("How many products are in stock?", sum(p["inStock"] for p in products)),
        ("What is the price of the Silla ergonómica?", price["Silla ergonómica"]),
        ("¿Cuánto cuesta el Teclado mecánico?", price["Teclado mecánico"]),
        ("What is the email of Camila Restrepo?", customer["Camila Restrepo"]["email"]),
        ("In which country does Noelia Vargas live?", customer["Noelia Vargas"]["country"]),
        ("What is the name of the cheapest product?", min(price, key=price.get)),
        ("What is the highest price of a product?", max(price.values())),
        ("What is the status of order 1020?", next(o["status"] for o in orders if o["id"] == 1020)),
        ("What is the total amount of all orders?", sum(o["totalAmount"] for o in orders)),
        ("How many units were ordered in all?", sum(o["quantity"] for o in orders)),
        ("What is the average price of a product?", sum(price.values()) / len(price)),
        ("In how many different countries do customers live?", len(countries)),
    ]


def says(answer, expected):
    """A text must be in the answer. A number must be there to the cent, and be one of at most four."""
    if isinstance(expected, str):
        return expected.lower() in answer.lower() and len(answer) < 400
    numbers = re.findall(r"\d+(?:[.,]\d+)?", re.sub(r"(?<=\d),(?=\d{3}\b)", "", answer))
    return len(numbers) <= 4 and any(abs(float(n.replace(",", ".")) - expected) < 0.011 for n in numbers)


def api(address, path, body=None):
    url = address.rstrip("/").removesuffix("/v1") + "/v1/" + path
    request = urllib.request.Request(url, body and json.dumps(body).encode(), {"Content-Type": "application/json"})
    with urllib.request.urlopen(request, timeout=600) as response:
        return json.load(response)


def result_of(server, call):
    try:
        params = {"name": call["name"], "arguments": json.loads(call["arguments"])}
        return server.call("tools/call", params, may_fail=True)["content"][0]["text"]
    except (ValueError, KeyError):
        return "That call is not valid. Use one of the tools, with a JSON object as its arguments."


def converse(server, ask, messages):
    """Gives the model's answer, and the usage of each request."""
    usages = []
    for _ in range(MAX_ROUNDS):
        try:
            reply = ask(messages)
        except urllib.error.HTTPError as error:
            print(f"  the model's server said {error.code}: {error.read()[:200]!r}")
            break
        usages.append(reply["usage"])
        message = reply["choices"][0]["message"]
        if not message.get("tool_calls"):
            return message["content"] or "", usages
        messages.append(message)
        for call in message["tool_calls"]:
            messages.append(
                {"role": "tool", "tool_call_id": call["id"], "content": result_of(server, call["function"])}
            )
    return "", usages


def main(binary, address, model=""):
    try:
        model = model or api(address, "models")["data"][0]["id"]
    except OSError as error:
        sys.exit(f"No model answers at {address}: {error}. Start one, and give its address in MODEL_URL.")
    with harness.Running(*harness.start([binary, "--port", "{port}", DATA, DATA / "extensions"], None)) as server:
        instructions = server.call("initialize", {"protocolVersion": "2025-11-25"}, session=None)["instructions"]
        tools = []
        for tool in server.call("tools/list", {})["tools"]:
            function = {"name": tool["name"], "description": tool["description"], "parameters": tool["inputSchema"]}
            tools.append({"type": "function", "function": function})

        def ask(messages):
            body = {"model": model, "messages": messages, "tools": tools, "temperature": 0, "max_tokens": MAX_TOKENS}
            return api(address, "chat/completions", body)

        right, usages, started = 0, [], time.perf_counter()
        for question, expected in questions():
            messages = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
            answer, used = converse(server, ask, messages)
            # An answer that no tool gave is only a guess.
            is_right = len(used) > 1 and says(answer, expected)
            right += is_right
            usages += used
            print(f"{'right' if is_right else 'WRONG'}  {question}  {answer[:100]!r}", flush=True)
    print(f"{model}: {right} of {len(questions())} right, in {time.perf_counter() - started:.0f} s")
    if usages:
        total = sum(usage["total_tokens"] for usage in usages)
        print(f"Tokens: {usages[0]['prompt_tokens']} in the first request, and {total} in all {len(usages)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
