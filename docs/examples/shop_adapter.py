"""A shop whose payments settle on a timer, with its adapter. Each option switches a fault on."""
import json
import sys
import threading

ALLOWED = {"pay": ("New",), "cancel": ("New", "Paying"), "archive": ("Paid", "Cancelled")}
RESULT = {"pay": "Paying", "cancel": "Cancelled", "archive": "New"}


class Shop:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.status = {1: "New", 2: "New"}
        self.payments: dict[int, object] = {}

    def settle(self, order: int, payment: object) -> None:
        with self.lock:
            if self.payments.get(order) is payment and "--never-settles" not in sys.argv:
                self.status[order] = "Paid"

    def perform(self, action: str, order: int) -> bool:
        with self.lock:
            is_allowed = self.status[order] in ALLOWED[action]
            if not is_allowed and not (action == "cancel" and "--cancels-anything" in sys.argv):
                return False
            self.status[order] = RESULT[action]
            if action == "pay":
                self.payments[order] = payment = object()
                threading.Timer(0.02, self.settle, (order, payment)).start()
            elif "--settles-cancelled" not in sys.argv:
                self.payments.pop(order, None)
            return True


shop = Shop()
for line in sys.stdin:
    request = json.loads(line)
    reply: dict[str, object] = {}
    if request["op"] == "reset":
        shop = Shop()
        reply["supports"] = ["refusals"]
    elif request["op"] == "step":
        reply["refused"] = not shop.perform(request["action"], request["args"]["o"])
    with shop.lock:
        reply["state"] = {"status": list(shop.status.values())}
    print(json.dumps(reply), flush=True)
