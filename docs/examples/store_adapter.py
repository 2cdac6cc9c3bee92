"""A store of two keys that shows nothing but the results of `get`. With --loses-write, one write is lost."""
import json
import sys
from typing import Any, Optional

values: list[Optional[int]] = []
for line in sys.stdin:
    request = json.loads(line)
    reply: dict[str, Any] = {"state": {}}
    if request["op"] == "reset":
        values = [None, None]
    elif request["action"] == "get":
        reply["returns"] = values[request["args"]["k"]]
    elif not ("--loses-write" in sys.argv and request["action"] == "del" and values == [1, 0]):
        values[request["args"]["k"]] = request["args"].get("v")
    print(json.dumps(reply), flush=True)
