"""Logs for `vervet conform`: true runs of two models, by interleaved clients, in which no id comes twice."""
import json
import random

SHOP = """
type Order = symmetric(3) as opaque
enum Status { Absent, Paying, Paid }
var status: array[Order] of Status
action buy -> Order {
  choose o in Order if status[o] == Absent
  status[o] = Paying
  return o
}
spontaneous action settle(o: Order) when status[o] == Paying { status[o] = Paid }
action cancel(o: Order) when status[o] == Paying { status[o] = Absent }
action ship(o: Order) when status[o] == Paid { status[o] = Absent }
"""
# Its amounts make nearly every line leave a state that no line has left before.
TILL = """
type Order = symmetric(3) as opaque
var due: array[Order] of 0..999
var takings: 0..999999
action buy(price: 1..999) -> Order {
  choose o in Order if due[o] == 0
  due[o] = price
  return o
}
action cancel(o: Order) when due[o] > 0 { due[o] = 0 }
action ship(o: Order) when due[o] > 0 {
  takings = (takings + due[o]) % 1000000
  due[o] = 0
}
"""


def write_log(file, lines, has_amounts):
    """A thousand clients are there at a time, and each leaves after about a hundred requests."""
    generator = random.Random(1)

    def new_id():
        return f"{generator.getrandbits(64):016x}"
    clients = [{"name": new_id(), "due": {}, "takings": 0} for _ in range(1000)]
    for number in range(lines):
        client = generator.choice(clients)
        due = client["due"]
        line = {"time": 1_700_000_000_000 + number, "client": client["name"]}
        if generator.random() < 0.01:
            line["op"] = "close"
            client.update(name=new_id(), due={}, takings=0)
        elif len(due) <= generator.randrange(3):
            order, price = new_id(), generator.randrange(1, 1000)
            due[order] = price
            line.update(action="buy", args={"price": price} if has_amounts else {}, returns=order)
        else:
            order = generator.choice(list(due))
            line.update(action=generator.choice(("cancel", "ship")), args={"o": order})
            price = due.pop(order)
            if line["action"] == "ship" and has_amounts:
                client["takings"] = (client["takings"] + price) % 1_000_000
                line["state"] = {"takings": client["takings"]}
        print(json.dumps(line), file=file)
