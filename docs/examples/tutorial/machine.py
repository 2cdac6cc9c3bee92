"""The vending machine of the tutorial, with its adapter."""
import json
import sys


class Machine:
    def __init__(self) -> None:
        self.credit = 0
        self.stock = 2

    def coin(self, value: int) -> None:
        if self.credit < 3:
            self.credit += value

    def buy(self) -> None:
        if self.credit >= 3 and (self.stock > 0 or "--oversell" in sys.argv):
            self.credit -= 3
            self.stock -= 1

    def refund(self) -> int:
        change, self.credit = self.credit, 0
        return min(change, 3) if "--stingy" in sys.argv else change

    def restock(self) -> None:
        if self.stock == 0:
            self.stock = 2


for line in sys.stdin:
    request = json.loads(line)
    result = None
    if request["op"] == "reset":
        machine = Machine()
    else:
        result = getattr(machine, request["action"])(**request["args"])
    print(json.dumps({"state": vars(machine), "returns": result}), flush=True)
