"""`vervet conform`, on small cases and against a slow version that keeps sets of states in Python."""
import json
import random

from support import EXIT_CODES, Case, vervet

STORE = """
var cell: array[0..1] of 0..2
var dirty: bool
def total() = cell[0] + cell[1]
action put(k: 0..1, v: 0..2) when cell[k] != v {
  cell[k] = v
  dirty = true
}
action get(k: 0..1) -> 0..2 when not dirty { return cell[k] }
action scramble {
  choose k in 0..1
  cell[k] = 0
}
spontaneous action flush when dirty and cell[0] != 2 { dirty = false }
"""
REQUESTS = [*(("put", {"k": k, "v": v}) for k in (0, 1) for v in (0, 1, 2)), ("get", {"k": 0}), ("get", {"k": 1}),
            ("scramble", {}), ("flush", {})]
START = ((0, 0), False)

ORDERS = """
type Order = symmetric(2) as opaque
enum Status { Unused, Placed, Paid }
var status: array[Order] of Status
action place -> Order {
  choose o in Order if status[o] == Unused
  status[o] = Placed
  return o
}
action pay(o: Order) when status[o] == Placed { status[o] = Paid }
action archive(o: Order) when status[o] == Paid { status[o] = Unused }
"""


def outcomes(state, action, args):
    """The states and results that the store's action may give."""
    cell, dirty = state

    def changed(k, v):
        return (v, cell[1]) if k == 0 else (cell[0], v)
    if action == "put":
        return [((changed(args["k"], args["v"]), True), None)] if cell[args["k"]] != args["v"] else []
    if action == "get":
        return [] if dirty else [(state, cell[args["k"]])]
    if action == "scramble":
        return [((changed(k, 0), dirty), None) for k in (0, 1)]
    return [((cell, False), None)] if dirty and cell[0] != 2 else []


def shown(state):
    return {"cell": list(state[0]), "dirty": state[1], "total": sum(state[0])}


def first_bad_line(lines, is_hidden):
    runs = {}
    for number, line in enumerate(lines, 1):
        states = runs.get(line["user"], {START})
        while more := {after for state in states for request in REQUESTS if is_hidden(*request)
                       for after, _ in outcomes(state, *request)} - states:
            states = states | more
        if line.get("op") == "reset":
            runs[line["user"]] = {START}
            continue
        ways = [(state, outcomes(state, action, args)) for state in states for action, args in REQUESTS
                if action == line["action"] and line["args"].items() <= args.items()]
        if line.get("refused"):
            states = {state for state, found in ways if not found}
        else:
            states = {after for _, found in ways for after, result in found if line.get("returns", result) == result}
        runs[line["user"]] = {state for state in states if line["state"].items() <= shown(state).items()}
        if not runs[line["user"]]:
            return number
    return None


def random_log(generator, is_hidden):
    """A true log with parts left out, in which a step is now and then of another state."""
    def some(entries):
        return {key: value for key, value in entries.items() if generator.random() < 0.6}
    states, lines = {}, []
    while len(lines) < 40:
        user = generator.choice(("ann", 7))
        if generator.random() < 0.05:
            states[user] = START
            lines.append({"user": user, "op": "reset"})
        if generator.random() < 0.03:
            states[user] = ((generator.randrange(3), generator.randrange(3)), generator.random() < 0.5)
        action, args = generator.choice(REQUESTS)
        found = outcomes(states.setdefault(user, START), action, args)
        states[user], result = generator.choice(found) if found else (states[user], None)
        if not is_hidden(action, args) or generator.random() < 0.2:
            lines.append({"user": user, "action": action, "args": some(args), "state": some(shown(states[user])),
                          "refused": not found, **(some({"returns": result}) if result is not None else {})})
    return lines


class Conform(Case):
    def run_on(self, model, lines, *options):
        text = "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)
        return vervet("conform", self.write(model), "-", "--format", "json", *options, input=text)

    def conform(self, model, lines, *options, result=None):
        run = self.run_on(model, lines, *options)
        self.assertTrue(run.stdout, run.stderr)
        report = json.loads(run.stdout)
        self.assertEqual(run.returncode, EXIT_CODES[result or report["result"]], report)
        return report

    def test_against_the_slow_version(self):
        found = set()
        for seed in range(40):
            options = ("--hidden", "put(1, _) or scramble") if seed % 3 == 0 else ()

            def is_hidden(action, args):
                is_named = action == "scramble" or (action == "put" and args["k"] == 1)
                return action == "flush" or (bool(options) and is_named)
            lines = random_log(random.Random(seed), is_hidden)
            report = self.conform(STORE, lines, "--by", "user", *options)
            self.assertEqual(report.get("failure", {}).get("line"), first_bad_line(lines, is_hidden), seed)
            found.add(report["result"])
        self.assertEqual(found, {"holds", "violated"})

    def test_a_failure_says_what_disagrees(self):
        put = {"action": "put", "args": {"k": 0, "v": 2}}
        for line, message in (({"action": "get"}, "guard at .* is 'not dirty'"),
                              ({"action": "scramble", "refused": True}, "as refused"),
                              ({"action": "put", "args": {"v": 3}}, "'v' of put is not of its type"),
                              ({"op": "observe", "state": {"total": 1}}, "total .* it is 2")):
            failure = self.conform(STORE, [put, "", line], result="violated")["failure"]
            self.assertRegex(failure["message"], message)
            self.assertEqual((failure["line"], failure["states"]), (3, ["cell = [2, 0], dirty = true"]))

    def test_bad_lines_are_located_errors(self):
        for line, message in (("{", "not JSON"), ("[]", "not a JSON object"), ({"at": 1}, "names no action"),
                              ({"action": "gett"}, "no action 'gett'"), ({"action": "get", "args": 1}, "an object"),
                              ({"action": "get", "args": {"key": 0}}, "no parameter 'key'"),
                              ({"action": "get", "op": "close"}, "both an action and the op"),
                              ({"action": "get", "op": "reset"}, "both an action and the op"),
                              ({"action": "flush", "state": {"cel": 0}}, "no variable 'cel'")):
            run = self.run_on(STORE, [{"action": "get"}, line])
            self.assertEqual(run.returncode, 2)
            self.assertRegex(run.stderr, f"standard input:2:1: .*{message}")
        self.assertRegex(self.run_on(STORE, [], "--hidden", "flash").stderr, "--hidden:1:1: .*'flash'")
        self.assertIn('no "user"', self.run_on(STORE, [{"action": "get"}], "--by", "user").stderr)

    def test_what_cannot_be_decided(self):
        self.conform(STORE, [], result="vacuous")
        self.conform(STORE, [{"op": "reset"}], result="vacuous")
        self.conform("var n: 0..99999\naction put(v: 0..99999) { n = v }", [{"action": "put"}], result="incomplete")
        self.conform("var n: 0..9\naction up assume n < 1 { n += 1 }", [{"action": "up"}] * 2, result="incomplete")

    def test_ids_are_bound_and_used_again(self):
        def life(order):
            return [{"action": "place", "returns": order}, {"action": "pay", "args": {"o": order}},
                    {"action": "archive", "args": {"o": order}, "state": {"status": {str(order): "Unused"}}}]
        held = [{"action": "place", "returns": "kept"}]
        lives = [line for order in (17, "b", "c", 17) for line in life(order)]
        self.conform(ORDERS, held + lives + life("kept")[1:], result="holds")
        failure = self.conform(ORDERS, held + lives + life("b")[1:], result="violated")["failure"]
        self.assertEqual(failure["line"], 14)
        self.assertIn("kept", failure["states"][0])
        self.conform(ORDERS, held * 2, result="violated")
        self.conform(ORDERS, [life(order)[0] for order in "abc"], result="incomplete")

    def test_a_refused_id_needs_no_member(self):
        full = [{"action": "place", "returns": order} for order in "ab"]
        for unknown in ("forged", 0):
            refusal = {"action": "pay", "args": {"o": unknown}, "refused": True}
            self.conform(ORDERS, [*full, refusal, {"action": "pay", "args": {"o": "a"}}], result="holds")
            self.conform(ORDERS, [*full, refusal, {"action": "archive", "args": {"o": "a"}}], result="violated")

    def test_a_refusal_of_a_new_id_holds_only_if_the_guard_is_false_for_it(self):
        log = [*({"action": "join", "args": {"u": user}} for user in "ab"),
               {"action": "ask", "args": {"u": "c"}, "refused": True}]
        for guard, result in (("u not in users", "incomplete"), ("visits[u] == 0", "incomplete"),
                              ("u in users or len(users) == 2", "incomplete"), ("not is_known(u)", "incomplete"),
                              ("is_known(u) or last == u", "holds"), ("u not in users and len(users) < 2", "holds")):
            with self.subTest(guard):
                self.conform(f"""
                    type User = symmetric(2) as opaque
                    var users: set of User
                    var visits: array[User] of 0..1
                    var last: optional User
                    def is_known(u: User) = u in users
                    action join(u: User) {{ users |= {{u}}; visits[u] = 1; last = u }}
                    action ask(u: User) when {guard} {{ }}""", log, result=result)

    def test_ids_that_no_line_invents(self):
        def life(order):
            return [{"action": "pay", "args": {"o": order}}, {"action": "archive", "args": {"o": order}}]
        lives = [line for order in "abcde" for line in life(order)]
        self.conform(ORDERS, lives, "--hidden", "place", result="holds")
        unnamed = [line for order in "abcde" for line in ({"action": "place"}, *life(order))]
        self.conform(ORDERS, unnamed, result="holds")
        failure = self.conform(ORDERS, lives + life("f")[1:], "--hidden", "place", result="violated")["failure"]
        self.assertEqual(failure["line"], 11)

    def test_a_log_whose_states_are_all_new(self):
        model = "var n: 0..99999\naction up { n += 1 }"
        lines = [{"user": user, "action": "up", "state": {"n": n}} for n in range(1, 6000) for user in (1, 2)]
        self.assertEqual(self.conform(model, lines, "--by", "user", result="holds")["states"], 6000)
        self.assertEqual(self.conform(model, lines + lines[-1:], "--by", "user")["failure"]["line"], len(lines) + 1)

    def test_hidden_steps_are_a_pattern_of_the_language(self):
        model = """
            const TOP = 2
            var net: set[3] of 0..2
            var at: 0..2
            init { net = {0, 1, 2} }
            action drop(m in net) { net -= {m} }
            action move(from: 0..2, to: 0..2) when at == from { at = to }"""
        for pattern, state, result in (("drop(TOP - 1)", {"net": [0, 2]}, "holds"),
                                       ("drop(TOP - 1)", {"net": [0]}, "violated"),
                                       ("not drop(0) or move", {"net": [0]}, "holds"),
                                       ("not drop(0) or move", {"net": [1]}, "violated"),
                                       ("move(a, a)", {"at": 1}, "violated"), ("_", {"at": 1}, "holds")):
            lines = [{"op": "observe", "state": state}, {"action": "move"}]
            self.conform(model, lines, "--hidden", pattern, result=result)
        self.assertRegex(self.run_on(model, [], "--hidden", "move(0, 7)").stderr, "--hidden:1:9: .*never match")

    def test_time(self):
        model = "var age: clock\naction renew when age >= 30 { age = 0 }"
        for time, result in ((29, "violated"), (30, "holds"), (10**15, "holds")):
            self.conform(model, [{"action": "elapse", "args": {"n": time}}, {"action": "renew"}], result=result)
