"""A web shop on loopback. It appends its access log to the file that ORDERS_LOG names.

ORDERS_FAULT may be stale-token, settles-cancelled or never-settles.
"""
import json
import os
import secrets
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

FAULT = os.environ.get("ORDERS_FAULT")
LOG = os.environ.get("ORDERS_LOG") or os.devnull


class Shop(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.lock = threading.Lock()
        self.tokens: set[str] = set()
        self.orders: dict[str, str] = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def settle(self, order: str) -> None:
        with self.lock:
            status = self.orders.get(order)
            if (status == "Paying" and FAULT != "never-settles") or (status and FAULT == "settles-cancelled"):
                self.orders[order] = "Paid"

    def perform(self, action: str, t: str = "", o: str = "") -> tuple[int, object]:
        if action == "orders":
            return 200, dict(self.orders)
        if action == "reset":
            self.tokens, self.orders = set(), {}
        elif action == "login":
            self.tokens.add(t := secrets.token_hex(4))
            return 200, t
        elif t not in self.tokens and not (FAULT == "stale-token" and action == "buy"):
            return 401, None
        elif action == "logout":
            self.tokens.remove(t)
        elif action == "buy":
            self.orders[o := secrets.token_hex(4)] = "Paying"
            threading.Timer(0.02, self.settle, (o,)).start()
            return 200, o
        elif action == "cancel" and self.orders.get(o) == "Paying":
            self.orders[o] = "Cancelled"
        else:
            return 409, None
        return 200, None


class Handler(BaseHTTPRequestHandler):
    server: Shop

    def do_POST(self) -> None:
        action, args = self.path[1:], json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            code, result = self.server.perform(action, **args)
        if action != "orders":
            line = {"action": action, "args": args, "returns": result, "refused": code != 200}
            with open(LOG, "a", encoding="utf-8") as log:
                print(json.dumps({"op": "reset"} if action == "reset" else line), file=log)
        self.send_response_only(code)
        self.end_headers()
        self.wfile.write(json.dumps(result).encode())
