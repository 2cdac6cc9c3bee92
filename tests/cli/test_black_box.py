"""`vervet test` on programs that hide variables, and with the covers that have forbidden steps."""
import itertools
import json
import random

from driving import COUNTER, COUNTING, MICROWAVE, OVEN, DrivingCase, calls
from support import large
from test_ids import NEW_TEXTS, SERVING, SESSIONS, actions

STORE = """
var m: array[2] of optional 0..1
action put(k: 0..1, v: 0..1) { m[k] = v }
action del(k: 0..1) { m[k] = none }
action get(k: 0..1) -> optional 0..1 { return m[k] }
"""
STORING = """
if op == "reset": m = [None, None]
if action == "get": reply["returns"] = m[args["k"]]
elif action and [m, action, args] != lost: m[args["k"]] = args.get("v")
"""
# `table[state][input]` is the next state and the output, or None where the input is forbidden.
MEALY = """
if op == "reset": state, reply["supports"] = 0, ["refusals"] * refuses
elif table[state][args["i"]]: state, reply["returns"] = table[state][args["i"]]
elif refuses: reply["refused"] = True
"""


def mealy_source(table):
    def rows(part, default):
        return json.dumps([[move[part] if move else default for move in row] for row in table])
    grid = f"array[{len(table)}] of array[{len(table[0])}] of"
    return f"""const NEXT: {grid} -1..9 = {rows(0, -1)}
const OUT: {grid} 0..1 = {rows(1, 0)}
var state: 0..9
action go(i: 0..{len(table[0]) - 1}) -> 0..1 when NEXT[state][i] >= 0 {{
  let output = OUT[state][i]
  state = NEXT[state][i]
  return output
}}
"""


def answer(table, state, number):
    return table[state][number] or (state, "forbidden")


def can_differ(table, faulty, refuses):
    """Whether any requests that may be sent get another reply from the faulty machine."""
    pairs = [(0, 0)]
    for right, wrong in pairs:
        for number in range(len(table[0])):
            if table[right][number] or refuses:
                (target, output), (other, reply) = answer(table, right, number), answer(faulty, wrong, number)
                if output != reply:
                    return True
                if (target, other) not in pairs:
                    pairs.append((target, other))
    return False


def outputs(table, requests):
    state = 0
    for request in requests:
        state, output = (0, None) if request["op"] == "reset" else answer(table, state, request["args"]["i"])
        yield output


class StateIdentification(DrivingCase):
    def black_box(self, body, **options):
        return self.program('reply["state"] = {}', body, **options)

    def store(self, lost=None):
        return self.black_box(STORING, before=f"lost = {lost!r}")

    def test_a_right_store_has_every_transition_confirmed_within_the_limit(self):
        report = self.drive(STORE, self.store(), result="holds")
        self.assertEqual((report["covered"], report["confirmed"], report["unrevealed"]), (72, 72, []))
        self.assertLessEqual(report["identifying_steps"], 10 * (report["steps"] - report["identifying_steps"]))

    @large
    def test_every_lost_write_fails(self):
        writes = [("put", {"k": k, "v": v}) for k in (0, 1) for v in (0, 1)] + [("del", {"k": k}) for k in (0, 1)]
        faults = [[list(m), action, args] for m in itertools.product((None, 0, 1), repeat=2)
                  for action, args in writes if m[args["k"]] != args.get("v")]
        self.assertEqual(len(faults), 36)
        for fault in faults:
            with self.subTest(fault=fault):
                failure = self.drive(STORE, self.store(fault), result="violated")["failure"]
                self.assertEqual(calls(failure["trace"])[-1], f"get({fault[2]['k']})")

    @large
    def test_a_confirmed_transition_of_a_random_machine_can_have_no_wrong_target(self):
        whole = 0
        for seed in range(16):
            rng, refuses = random.Random(seed), seed % 2
            size = rng.randint(3, 6)
            table = [[[(state + 1) % size, 0]] + [[rng.randrange(size), int(rng.random() < 0.3)]
                                                  if rng.random() < 0.8 else None for _ in range(2)]
                     for state in range(size)]
            program = self.black_box(MEALY, before=f"table, refuses = {table}, {refuses}", record=True)
            report = self.drive(mealy_source(table), program)
            self.assertIn(report["result"], ("holds", "vacuous"))
            requests, survivors = self.requests(), set()
            for state, number, target in itertools.product(range(size), range(3), range(size)):
                faulty = json.loads(json.dumps(table))
                if faulty[state][number]:
                    faulty[state][number][0] = target
                    passes = list(outputs(table, requests)) == list(outputs(faulty, requests))
                    if passes and can_differ(table, faulty, refuses):
                        survivors.add((state, number))
            self.assertLessEqual(len(survivors), report["goals"] - report["confirmed"], table)
            whole += report["confirmed"] == report["goals"]
        self.assertGreater(whole, 10)

    def test_variables_that_nothing_reveals_are_named(self):
        source = """var on: bool
var flips: 0..3
var odd: bool
action flip { on = not on; flips = (flips + 1) % 4 }
action mark { odd = not odd }
action read -> bool { return on }
"""
        program = self.black_box("""
            on = action != "flip" and op != "reset" and on or action == "flip" and not on
            if action == "read": reply["returns"] = on""")
        report = self.drive(source, program, result="holds")
        self.assertEqual((report["unrevealed"], report["confirmed"]), (["flips", "odd"], report["goals"]))
        text = self.vervet("test", self.model(source), "--", *program).stdout
        self.assertIn("confirmed: 24 of 24 transitions", text)
        self.assertIn("nothing can reveal: flips and odd", text)

    def test_the_checks_of_a_counter_share_their_steps(self):
        source = "var n: 0..39\naction go(i: 0..0) -> 0..1 { n = (n + 1) % 40; return if n == 0 then 1 else 0 }\n"
        table = [[[(n + 1) % 40, int(n == 39)]] for n in range(40)]
        program = self.black_box(MEALY, before=f"table, refuses = {table}, 0", record=True)
        self.assertEqual(self.drive(source, program, result="holds")["confirmed"], 40)
        requests = self.requests()
        right = list(outputs(table, requests))
        for n, target in itertools.product(range(40), repeat=2):
            faulty = [*table[:n], [[target, table[n][0][1]]], *table[n + 1:]]
            self.assertEqual(list(outputs(faulty, requests)) == right, faulty == table)

    def test_the_steps_are_limited_and_the_rest_is_not_called_confirmed(self):
        source = """var n: 0..39
action up when n < 39 { n += 1 }
action down -> bool when n > 0 { n -= 1; return n == 0 }
"""
        program = self.black_box("""
            n = 0 if op == "reset" else n - 1 if action == "down" else n + 1
            if action == "down": reply["returns"] = n == 0""")
        report = self.drive(source, program, result="holds")
        self.assertEqual(report["identifying_steps"], 10 * (report["steps"] - report["identifying_steps"]))
        self.assertLess(report["confirmed"], report["goals"])

    def test_a_lost_write_behind_a_choice_of_the_program_fails(self):
        source = """var m: array[2] of 0..2
action add(observed k: 0..1) when m[k] == 0 { m[k] = 1 }
action set(k: 0..1, v: 0..2) when m[k] != 0 { m[k] = v }
action get(k: 0..1, observed v: 0..2) when v == m[k] {}
"""
        body = """
            if op == "reset": m = [0, 0]
            if action == "add":
                k = rng.choice([k for k in (0, 1) if m[k] == 0])
                m[k], reply["observed"] = 1, {"k": k}
            if action == "set" and [m, args] != lost: m[args["k"]] = args["v"]
            if action == "get": reply["observed"] = {"v": m[args["k"]]}"""
        for lost, result in ((None, "holds"), ([[2, 1], {"k": 1, "v": 2}], "violated")):
            program = self.black_box(body, before=f"import random\nrng, lost = random.Random(1), {lost}")
            report = self.drive(source, program, result=result)
            self.assertEqual(report.get("confirmed"), None if lost else report["goals"])

    def test_a_program_that_reports_everything_needs_none(self):
        self.assertNotIn("confirmed", self.drive(COUNTER, self.program(COUNTING), result="holds"))


class ForbiddenSteps(DrivingCase):
    DOOR = """var locked: bool
var alarm: bool
var open: bool
action lock when not open { locked = not locked }
action arm { alarm = not alarm }
action push when not locked and not alarm { open = not open }
"""

    def door(self, guard="not locked and not alarm", refusals=True):
        return self.program(f"""
            if op == "reset": locked, alarm, is_open, reply["supports"] = False, False, False, ["refusals"] * {refusals}
            if action == "lock" and is_open or action == "push" and not ({guard}):
                assert {refusals}
                reply["refused"] = True
            elif action:
                locked, alarm = locked ^ (action == "lock"), alarm ^ (action == "arm")
                is_open ^= action == "push"
            reply["state"] = {{"locked": locked, "alarm": alarm, "open": is_open}}""")

    def test_a_condition_that_the_program_forgets_is_found(self):
        for options in ((), *(("--cover", cover) for cover in ("refusals", "branches", "mutants"))):
            with self.subTest(options=options):
                report = self.drive(self.DOOR, self.door(), *options, result="holds")
                self.assertEqual(report["covered"], report["goals"])
                self.assertGreaterEqual(report["forbidden_steps"], 3)
                self.assert_fails(self.DOOR, self.door("not locked"), *options, steps=["arm", "push"])
                self.assert_fails(self.DOOR, self.door("not alarm"), *options, steps=["lock", "push"])

    def test_a_program_without_refusals_is_sent_none(self):
        program = self.door(refusals=False)
        report = self.drive(self.DOOR, program, "--cover", "branches", result="holds")
        self.assertEqual((report["covered"], report["goals"], report["forbidden_steps"]), (3, 3, 0))
        self.assertEqual(self.drive(self.DOOR, program, "--cover", "mutants", result="holds")["forbidden_steps"], 0)
        self.assertIn("refusals", self.drive(self.DOOR, program, "--cover", "refusals", result="incomplete")["reason"])

    def test_actions_in_which_the_program_chooses_are_refused_too(self):
        source = """var n: 0..2
action roll when n == 0 { choose d in 1..2; n = d }
action draw(observed d: 0..2) when n > 0 and d == n { n = 0 }
"""
        program = self.program("""
            if op == "reset": n, reply["supports"] = 0, ["refusals"]
            elif (action == "roll") != (n == 0): reply["refused"] = True
            elif action == "roll": n = 2
            else: n, reply["observed"] = 0, {"d": n}
            reply["state"] = {"n": n}""")
        report = self.drive(source, program, "--cover", "refusals", result="holds")
        self.assertEqual((report["covered"], report["goals"]), (2, 2))

    def test_a_stale_id_is_sent(self):
        accepts_any = 'if action == "logout": reply["refused"] = False'
        report = self.drive(SESSIONS, self.program(SERVING, before=NEW_TEXTS), "--cover", "refusals", result="holds")
        self.assertEqual((report["covered"], report["goals"]), (1, 1))
        report = self.drive(SESSIONS, self.program(SERVING, accepts_any, before=NEW_TEXTS), "--cover", "refusals",
                            result="violated")
        self.assertEqual(actions(report["failure"]), ["login", "logout", "logout"])

    @large
    def test_the_cover_of_mutants_finds_the_borrow_fault_in_a_few_steps(self):
        report = self.drive(MICROWAVE, [OVEN, "--borrow-bug"], "--cover", "mutants", result="violated")
        self.assertEqual(calls(report["failure"]["trace"])[-1], "tick")
        self.assertLessEqual(report["steps"], 150)
