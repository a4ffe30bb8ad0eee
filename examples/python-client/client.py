"""Lists the tools of `hermes-compile serve --http`, and calls one. It needs only Python's standard library.

    MCP_TOKEN=... python3 client.py http://127.0.0.1:8080/mcp my_orders '{"limit": 5}'
"""

import json
import os
import sys
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

VERSION = "2026-07-28"
META = {"io.modelcontextprotocol/protocolVersion": VERSION, "io.modelcontextprotocol/clientCapabilities": {}}


def ask(url, method, **params):
    """This revision of MCP has no handshake, so each request stands alone."""
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {**params, "_meta": META}}
    request = Request(url, json.dumps(body).encode())
    request.add_header("Content-Type", "application/json")
    request.add_header("Accept", "application/json, text/event-stream")
    request.add_header("MCP-Protocol-Version", VERSION)
    request.add_header("Mcp-Method", method)
    if "name" in params:
        request.add_header("Mcp-Name", params["name"])
    if os.environ.get("MCP_TOKEN"):
        request.add_unredirected_header("Authorization", f"Bearer {os.environ['MCP_TOKEN']}")
    try:
        with urlopen(request, timeout=120) as response:
            text = response.read().decode()
    except HTTPError as error:
        sys.exit(f"HTTP {error.code}: {error.headers['WWW-Authenticate'] or error.read().decode()}")
    except URLError as error:
        sys.exit(f"Cannot reach {url}: {error.reason}")
    # A long call may be answered as a stream of events, of which the last is the reply.
    events = [line[len("data:") :] for line in text.split("\n") if line.startswith("data:")]
    reply = json.loads(events[-1] if events else text)
    if "error" in reply:
        sys.exit(reply["error"]["message"])
    return reply["result"]


def main(url, tool=None, arguments="{}"):
    if tool is None:
        for listed in ask(url, "tools/list")["tools"]:
            print(f"{listed['name']}: {listed['description']}")
        return 0
    result = ask(url, "tools/call", name=tool, arguments=json.loads(arguments))
    print("\n".join(block["text"] for block in result["content"] if block["type"] == "text"))
    return 1 if result.get("isError") else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if 2 <= len(sys.argv) <= 4 else __doc__)
