#!/usr/bin/env python3
"""What processes, channels, payloads, bounded sets and clocks cost, each beside a twin that does without them.

usage: bench_language.py [PAIR…]     (default: all)
"""
import json
import sys
import tempfile
from pathlib import Path

from harness import ROOT, VERVET, heading, measure, require, row

ANY_END = "\nfinal anywhere: true\n"


def processes():
    head = "type Thread = 0..4\nvar total: 0..3\n"
    return head + """
        process worker(t: Thread) {
          var seen: 0..3
          loop {
            idle:  seen = 0
            read:  seen = total
            think: seen = (seen + 1) % 4
            bump:  seen = (seen + t) % 4
            check: if seen == total { seen = (seen + 2) % 4 }
            write: total = seen
          }
        }""", head + """
        enum Label { Idle, Read, Think, Bump, Check, Write }
        var pc: array[Thread] of Label
        var seen: array[Thread] of 0..3
        action idle(t: Thread) when pc[t] == Idle { seen[t] = 0; pc[t] = Read }
        action read(t: Thread) when pc[t] == Read { seen[t] = total; pc[t] = Think }
        action think(t: Thread) when pc[t] == Think { seen[t] = (seen[t] + 1) % 4; pc[t] = Bump }
        action bump(t: Thread) when pc[t] == Bump { seen[t] = (seen[t] + t) % 4; pc[t] = Check }
        action check(t: Thread) when pc[t] == Check {
          if seen[t] == total { seen[t] = (seen[t] + 2) % 4 }
          pc[t] = Write
        }
        action write(t: Thread) when pc[t] == Write { total = seen[t]; pc[t] = Idle }"""


def channels():
    return """
        var link: array[0..2] of channel[4] of 0..2
        action put(v: 0..2) { link[0].send(v) }
        action pass(i: 0..1) { link[i + 1].send(link[i].receive()) }
        action take { link[2].receive() }""", """
        var link: array[0..2] of list[4] of 0..2
        action put(v: 0..2) when len(link[0]) < 4 { link[0].push(v) }
        action pass(i: 0..1) when len(link[i]) > 0 and len(link[i + 1]) < 4 {
          link[i + 1].push(link[i][0]); link[i].remove(0)
        }
        action take when len(link[2]) > 0 { link[2].remove(0) }"""


def payloads():
    return """
        enum Slot { Empty, Asked(key: 0..2), Answered(key: 0..2, value: 0..2) }
        var slot: array[0..5] of Slot
        action ask(i: 0..5, k: 0..2) when slot[i] is Empty { slot[i] = Asked(k) }
        action answer(i: 0..5, v: 0..2) when slot[i] is Asked(k) { slot[i] = Answered(k, v) }
        action finish(i: 0..5) when slot[i] is Answered(k, v) { slot[i] = if k == v then Empty else Asked(v) }""", """
        enum Kind { Empty, Asked, Answered }
        record Slot { kind: Kind, key: 0..2, value: 0..2 }
        var slot: array[0..5] of Slot
        action ask(i: 0..5, k: 0..2) when slot[i].kind == Empty { slot[i] = Slot(kind: Asked, key: k) }
        action answer(i: 0..5, v: 0..2) when slot[i].kind == Asked { slot[i].kind = Answered; slot[i].value = v }
        action finish(i: 0..5) when slot[i].kind == Answered {
          slot[i] = if slot[i].key == slot[i].value then Slot() else Slot(kind: Asked, key: slot[i].value)
        }"""


def network(highest_hop):
    return f"""
        record Packet {{ to: 0..3, hop: 0..{highest_hop} }}
        var net: set[6] of Packet
        action send(to: 0..3) when len(net) < 6 {{ net |= {{Packet(to: to)}} }}
        action forward(p in net) {{
          net -= {{p}}
          if p.hop < 9 {{ net |= {{Packet(to: p.to, hop: p.hop + 1)}} }}
        }}"""


def sorted_list():
    return network(15), """
        record Packet { to: 0..3, hop: 0..15 }
        var net: list[6] of Packet
        def rank(p: Packet) = 16 * p.to + p.hop
        def insert(p: Packet) {
          if p in net { return }
          net.push(p)
          var i: 0..5 = len(net) - 1
          while i > 0 and rank(net[i - 1]) > rank(p) { net[i] = net[i - 1]; i -= 1 }
          net[i] = p
        }
        action send(to: 0..3) when len(net) < 6 { insert(Packet(to: to)) }
        action forward(i: 0..5) when i < len(net) {
          let p = net[i]
          net.remove(i)
          if p.hop < 9 { insert(Packet(to: p.to, hop: p.hop + 1)) }
        }"""


def many_values():
    return network(1_000_000_000), network(15)


def milliseconds():
    seconds = (ROOT / "models" / "crossing.vet").read_text(encoding="utf-8")
    return seconds.replace("const SECOND = 1\n", "const SECOND = 1000\n"), seconds


PAIRS = {
    processes: ("processes", "actions and a program counter"),
    channels: ("channels", "lists with guards"),
    payloads: ("payloads", "a record with a tag"),
    sorted_list: ("a `set[6]` of messages", "a list that is sorted by hand"),
    many_values: ("that set, of 4 billion values", "of 64 values"),
    milliseconds: ("the crossing in milliseconds", "in seconds"),
}


def check(text):
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.vet"
        model.write_text(text + ANY_END, encoding="utf-8")
        run = measure(VERVET, "check", model, "--threads=1", "--reduction=off", "--format=json", repeat=3)
    return json.loads(run.output)["states"], run.seconds


def main():
    heading("model", "twin", "states", "model, s", "twin, s", "ratio")
    for pair, names in PAIRS.items():
        if sys.argv[1:] and pair.__name__ not in sys.argv:
            continue
        (states, seconds), (twin_states, twin_seconds) = map(check, pair())
        require(states == twin_states, f"{names[0]} has {states} states, and its twin {twin_states}")
        row(*names, states, f"{seconds:.3f}", f"{twin_seconds:.3f}", f"{seconds / twin_seconds:.2f}")


main()
