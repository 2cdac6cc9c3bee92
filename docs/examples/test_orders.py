"""A web shop, tested over HTTP from pytest."""
import json
from contextlib import closing
from http.client import HTTPConnection
from typing import Any

import vervet
from orders_server import Shop


@vervet.model("orders.vet", cases={"cover": []})
class Orders:
    refusals = PermissionError

    def __init__(self) -> None:
        self.server, self.token, self.ids = Shop(), "", {1: "", 2: ""}

    def post(self, path: str) -> Any:
        with closing(HTTPConnection("127.0.0.1", self.server.server_port, timeout=10)) as connection:
            connection.request("POST", path, headers={"Token": self.token})
            response = connection.getresponse()
            body = json.load(response)
        if response.status in (401, 409):
            raise PermissionError(response.status)
        return body

    def login(self) -> None:
        self.token = self.post("/login")

    def logout(self) -> None:
        self.post("/logout")

    def buy(self, o: int) -> None:
        self.ids[o] = self.post(f"/buy/{self.ids[o]}")

    def cancel(self, o: int) -> None:
        self.post(f"/cancel/{self.ids[o]}")

    def state(self) -> dict[str, object]:
        orders = self.post("/orders")
        return {"status": [orders.get(name, "Absent") for name in self.ids.values()]}

    def teardown(self) -> None:
        self.server.shutdown()
        self.server.server_close()
