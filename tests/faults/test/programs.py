"""Programs under test, each with one fault. usage: programs.py NAME"""
import json
import sys

name = sys.argv[1]
PAYMENTS = {"pay": ("New", "Paid"), "ship": ("Paid", "Shipped"), "refund": ("Shipped", "Refunded")}
for line in sys.stdin:
    request = json.loads(line)
    action, reply = request.get("action"), {"state": {}}
    if request["op"] == "reset":
        steps, x, stage, notes = 0, 0, "New", 0
    steps += 1
    if name in ("counter", "constant", "misspelt"):
        x = x + 1 if action == "up" and x < 3 else 0 if action == "reset" and x == 3 else x
        reply["state"] = {"limit": 3} if name == "constant" else {"x": x}
        if name == "misspelt":
            reply["eror"] = "the disk is full"
    elif name in ("shop", "charges_twice"):
        if action == "note":
            reply["refused"], notes = notes == 2, min(notes + 1, 2)
        elif action:
            allowed = stage == PAYMENTS[action][0]
            reply["refused"] = not allowed and not (name == "charges_twice" and action == "pay")
            stage = PAYMENTS[action][1] if allowed else stage
            if allowed and action == "ship":
                reply["returns"] = 7
        reply["state"] = {"s": stage, "notes": notes}
    elif name == "overruns" and steps > 70:
        reply = {"error": "buffer overrun"}
    elif name == "bad_room":
        x = {None: 0, "a_b": 1, "b_c": 2, "c_d": 3, "a_d": 3, "d_a": 0}[action]
        reply["state"] = {"room": 9 if x == 3 else x}
    print(json.dumps(reply), flush=True)
