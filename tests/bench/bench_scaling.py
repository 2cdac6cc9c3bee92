#!/usr/bin/env python3
"""`vervet check` on shapes of model that nothing was tuned for, each at one size and at about ten times that.

usage: bench_scaling.py [SHAPE…]     (default: all)
"""
import re
import sys
import tempfile
from pathlib import Path

from harness import VERVET, heading, measure, require, row

ANY_END = "\nfinal anywhere: true\n"


def sets_of_records(big):
    return f"""
        type Node = 0..{6 if big else 5}
        record Packet {{ from: Node, to: Node, hops: 0..7 }}
        var net: set of Packet
        action send(a: Node, b: Node) when a < b and len(net) < 4 {{ net |= {{Packet(from: a, to: b)}} }}
        action hop(p: Packet) when p in net and p.hops < {2 if big else 1} {{
          net = net - {{p}} | {{Packet(from: p.from, to: p.to, hops: p.hops + 1)}}
        }}
        invariant forwards: all(p.from < p.to for p in net)""" + ANY_END


def lists(big):
    return f"""
        var q: list[{7 if big else 6}] of 0..8
        action put(x: 0..8) when len(q) < {7 if big else 6} {{ q.push(x) }}
        action drop(i: 0..6) when i < len(q) {{ q.remove(i) }}
        action turn when len(q) > 0 {{ q = [q[i] for i in 1..len(q) - 1] + [q[0]] }}
        invariant short: sum(x for x in q) < 99"""


def many_argument_lists(big):
    return f"""
        var x: 0..{99_999 if big else 9_999}
        action go(a: 0..99, b: 0..49) when (x + a * b) % 101 == 0 {{
          x = (x * 7 + a + b) % {100_000 if big else 10_000}
        }}
        """ + ANY_END


def one_wide_choice(big):
    return f"""
        var limit: 0..{999_999 if big else 99_999}
        var chosen: bool
        action choose(k: 0..{999_999 if big else 99_999}) when not chosen {{ limit = k; chosen = true }}
        action use when chosen and limit > 0 {{ limit -= 1 }}""" + ANY_END


def wide_states(big):
    return f"""
        var cell: array[500] of 0..255
        var n: 0..{7 if big else 5}
        action touch(i: 0..19) when n < {7 if big else 5} {{ cell[i * 25] += 1; n += 1 }}
        invariant low: cell[0] < 9""" + ANY_END


def chain(big):
    last = 1_000_000 if big else 100_000
    return f"var x: 0..{last}\naction up when x < {last} {{ x += 1 }}" + ANY_END


def long_trace(big):
    return chain(big) + f"invariant short: x < {1_000_000 if big else 100_000}"


def long_lasso(big):
    return counters(1, 1_000_000 if big else 100_000) + "fair _\nltl settles: eventually(always(n[0] > 0))"


def counters(count, size):
    return f"var n: array[{count}] of 0..{size - 1}\naction up(i: 0..{count - 1}) {{ n[i] = (n[i] + 1) % {size} }}\n"


def many_properties(big):
    return counters(5, 10) + "".join(f"invariant i{i}: n[{i % 5}] * {i} != 99991\n"
                                     f"step s{i} on up({i % 5}): n != old(n)\n"
                                     for i in range(300 if big else 30))


def many_violations(big):
    return counters(5, 10) + "".join(f"invariant i{i}: n[0] + n[1] * 10 + n[2] * 100 != {i}\n"
                                     for i in range(300 if big else 30))


def many_lines(big):
    count = 2500 if big else 250
    return f"var at: 0..{count}\nvar odd: bool\n" + "".join(
        f"action a{i} when at == {i} {{\n  at = {i + 1}\n  odd = not odd\n}}\n" for i in range(count)) + ANY_END


def depth_first(big):
    return counters(7 if big else 6, 10)


def ctl(big):
    return counters(7 if big else 6, 8) + """
        strong fair up(i)
        ctl back: AG(EF(all(x == 0 for x in n)) and AF(n[0] == 0))"""


def many_fairness_constraints(big):
    return f"""
        var x: 0..99_999
        action add(k: 1..50) {{ x = (x + k) % 100_000 }}
        {"strong fair add(k)" if big else "".join(f"strong fair add({k}) " for k in range(1, 6))}
        ltl adds: always(eventually(taken(add(3))))"""


# With each, its options and exit code.
SHAPES = {sets_of_records: [0], lists: [0], many_argument_lists: [0], one_wide_choice: [0], wide_states: [0],
          chain: [0], long_trace: [1, "--format", "json"], long_lasso: [1], many_properties: [0],
          many_violations: [1], many_lines: [0], depth_first: [0, "--search", "dfs"], ctl: [0],
          many_fairness_constraints: [0]}


def describe(run):
    counts = re.search(r'"states":(\d+)|: ([\d,]+) states', run.output)
    require(counts, f"no counts in {run.output[-200:]}")
    return [int((counts[1] or counts[2]).replace(",", "")), f"{run.seconds:.2f} s, {run.megabytes:,.0f} MB"]


if __name__ == "__main__":
    heading("shape", "states", "small", "states", "large")
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch) / "model.vet"
        for shape, (code, *options) in SHAPES.items():
            if sys.argv[1:] and shape.__name__ not in sys.argv:
                continue
            cells = []
            for big in (False, True):
                model.write_text(shape(big))
                run = measure(VERVET, "check", model, "--threads", 1, "--reduction", "off", *options, codes=[code])
                cells += describe(run)
            row(shape.__name__.replace("_", " "), *cells)
