"""A web shop, tested over HTTP from pytest."""
import json
from contextlib import closing
from http.client import HTTPConnection

import vervet
from orders_server import Shop

PORT = Shop().server_port


def post(path: str, **args: str) -> object:
    with closing(HTTPConnection("127.0.0.1", PORT, timeout=10)) as connection:
        connection.request("POST", path, json.dumps(args).encode())
        response = connection.getresponse()
        if response.status in (401, 409):
            raise PermissionError(response.status)
        return json.load(response)


@vervet.model("orders.vet")
class Orders:
    refusals = PermissionError

    def __init__(self) -> None:
        post("/reset")

    def login(self) -> object:
        return post("/login")

    def logout(self, t: str) -> None:
        post("/logout", t=t)

    def buy(self, t: str) -> object:
        return post("/buy", t=t)

    def cancel(self, t: str, o: str) -> None:
        post("/cancel", t=t, o=o)

    def state(self) -> dict[str, object]:
        return {"status": post("/orders")}
