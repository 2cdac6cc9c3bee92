"""A web shop on loopback. ORDERS_FAULT may be stale-token, settles-cancelled or never-settles."""
import json
import os
import threading
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer

FAULT = os.environ.get("ORDERS_FAULT")


class Shop(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.lock = threading.Lock()
        self.tokens: set[str] = set()
        self.orders: dict[str, str] = {}
        threading.Thread(target=self.serve_forever, args=(0.001,), daemon=True).start()

    def settle(self, order: str) -> None:
        with self.lock:
            if FAULT != "never-settles" and (self.orders[order] == "Paying" or FAULT == "settles-cancelled"):
                self.orders[order] = "Paid"

    def perform(self, verb: str, name: str, token: str) -> tuple[int, object]:
        if verb == "orders":
            return 200, dict(self.orders)
        if verb == "login" and token not in self.tokens:
            self.tokens.add(token := uuid.uuid4().hex)
            return 200, token
        if token not in self.tokens and not (FAULT == "stale-token" and token and verb == "buy"):
            return 401, None
        if verb == "logout":
            self.tokens.remove(token)
        elif verb == "buy" and name not in self.orders:
            self.orders[name := uuid.uuid4().hex] = "Paying"
            threading.Timer(0.02, self.settle, (name,)).start()
        elif verb == "cancel" and self.orders.get(name) == "Paying":
            self.orders[name] = "Cancelled"
        else:
            return 409, None
        return 200, name


class Handler(BaseHTTPRequestHandler):
    server: Shop

    def do_POST(self) -> None:
        verb, _, name = self.path[1:].partition("/")
        with self.server.lock:
            code, body = self.server.perform(verb, name, self.headers.get("Token", ""))
        self.send_response_only(code)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())
