"""`vervet test` on programs that invent their own ids."""
import json

from driving import DrivingCase, calls
from support import large

SESSIONS = """
type Token = symmetric(2) as opaque
var valid: set of Token
action login -> Token assume len(valid) < 2 {
  choose t in Token if t not in valid
  valid |= {t}
  return t
}
action logout(t: Token) when t in valid { valid -= {t} }
action is_valid(t: Token) -> bool { return t in valid }
"""
# Each program fails if it is sent an id that it did not give in this run.
INVENTING = """
import itertools, random
random.seed(1)
def invent():
    given.append(next(ids))
    return given[-1]
"""
NEW_TEXTS = INVENTING + "ids = iter(lambda: os.urandom(6).hex(), None)"
NEW_NUMBERS = INVENTING + "ids = itertools.count(os.getpid())"
START = """
if op == "reset": given, valid, status, reply["supports"] = [], [], {}, ["refusals"]
assert all(value in given for value in (args or {}).values()), args
reply["state"] = {}
"""
SERVING = START + """
if action == "login": valid.append(invent()); reply["returns"] = valid[-1]
if action == "logout": reply["refused"] = args["t"] not in valid; valid = [t for t in valid if t != args["t"]]
if action == "is_valid": reply["returns"] = args["t"] in valid
"""
STALE = 'if action == "is_valid": reply["returns"] = True'
LISTING = 'reply["state"] = {"valid": random.sample(valid, len(valid))}'

# `visits` is not cleared, so a member that has been archived is not as it was at the start.
TICKETS = """
type Ticket = symmetric(2) as opaque
enum Status { Absent, Open, Seen }
var status: array[Ticket] of Status
var visits: array[Ticket] of 0..1
action create(observed t: Ticket) when status[t] == Absent {
  status[t] = Open
  visits[t] = 0
}
action visit(t: Ticket) when status[t] == Open {
  status[t] = Seen
  visits[t] = 1
}
action archive(t: Ticket) when status[t] == Seen { status[t] = Absent }
"""
TICKETING = START + """
if action == "create" and len(status) < 2: status[invent()] = "Open"; reply["observed"] = {"t": given[-1]}
elif action == "visit" and status.get(args["t"]) == "Open": status[args["t"]] = "Seen"
elif action == "archive" and status.get(args["t"]) == "Seen": del status[args["t"]]
elif action: reply["refused"] = True
reply["state"] = {"status": status}
"""
DRIVERS = ((), *(("--monkey", monkey, "--steps", 300) for monkey in ("smart", "vaguely-smart", "dumb")))


def actions(failure):
    return [call.split("(")[0] for call in calls(failure["trace"])]


class Ids(DrivingCase):
    def fails(self, model, program, *options, steps):
        report = self.drive(model, program, *options, result="violated")
        self.assertEqual((actions(report["failure"]), report["failure"]["flaky"]), (steps.split(), False), report)
        return report

    def test_a_correct_program_passes(self):
        for model, parts, ids in ((SESSIONS, [SERVING], NEW_TEXTS), (SESSIONS, [SERVING, LISTING], NEW_NUMBERS),
                                  (TICKETS, [TICKETING], NEW_NUMBERS)):
            for options in DRIVERS:
                with self.subTest(ids=ids[-20:], options=options):
                    report = self.drive(model, self.program(*parts, before=ids), *options, result="holds")
                    self.assertEqual((report["never_ran"], report.get("covered")), ([], report.get("goals")), report)

    def test_a_program_may_give_an_old_id_again(self):
        reusing = INVENTING + "ids = iter(lambda: random.choice([*{1, 2, 3} - {*valid}]), None)"
        for options in DRIVERS[:3]:
            self.drive(SESSIONS, self.program(SERVING, LISTING, before=reusing), *options, result="holds")

    def test_a_stale_id_is_sent_and_shown(self):
        for options in DRIVERS[:3]:
            report = self.fails(SESSIONS, self.program(SERVING, STALE, before=NEW_TEXTS), *options,
                                steps="login logout is_valid")
            login, logout, use = report["failure"]["trace"]["steps"]
            self.assertRegex(login["returns"], "^[0-9a-f]{12}$")
            self.assertEqual([login["returns"]] * 3, [*login["state"]["valid"], logout["args"]["t"], use["args"]["t"]])

    def test_wrong_ids_are_found(self):
        twice = 'if action == "login": reply["returns"] = valid[0]'
        report = self.fails(SESSIONS, self.program(SERVING, twice, before=NEW_TEXTS), steps="login login")
        self.assertIn("expects a new Token", report["failure"]["message"])
        self.fails(SESSIONS, self.program(SERVING, 'reply["state"] = {"valid": [t + "x" for t in valid]}',
                                          before=NEW_TEXTS), steps="login")
        loses = 'if action == "visit": status.clear()'
        self.fails(TICKETS, self.program(TICKETING, loses, before=NEW_NUMBERS), steps="create visit")
        keeps = 'if action == "archive" and "refused" not in reply: status[args["t"]] = "Seen"'
        self.fails(TICKETS, self.program(TICKETING, keeps, before=NEW_NUMBERS), steps="create visit archive")

    def test_an_id_in_use_cannot_change(self):
        model = SESSIONS + "action any_token -> Token when len(valid) > 0 {\n choose t in valid\n return t\n}"
        picking = 'if action == "any_token": reply.update({"returns": %s} if valid else {"refused": True})'
        self.drive(model, self.program(SERVING, picking % "random.choice(valid)", before=NEW_TEXTS), result="holds")
        self.fails(model, self.program(SERVING, picking % "invent()", before=NEW_TEXTS), steps="login any_token")

    def test_a_replay_binds_new_ids(self):
        # This fault needs a member that has had two ids.
        late = 'if action == "is_valid" and len(given) > 2: reply["returns"] = True'
        faulty = self.program(SERVING, LISTING, late, before=NEW_TEXTS)
        report = self.drive(SESSIONS, faulty, "--monkey", "smart", result="violated")
        for saved in (report, report["failure"]["trace"]):
            path = self.write(json.dumps(saved), "saved.json")
            faulty = self.program(SERVING, LISTING, late, before=NEW_NUMBERS)
            again = self.drive(SESSIONS, faulty, "--replay", path, result="violated")
            self.assertIsInstance(again["failure"]["trace"]["steps"][0]["returns"], int)
            self.drive(SESSIONS, self.program(SERVING, before=NEW_TEXTS), "--replay", path, result="holds")

    def test_a_trace_of_check_is_replayed(self):
        model = self.write(TICKETS + "invariant unseen(t: Ticket): status[t] != Seen")
        path = self.write(self.vervet("check", model, "--format", "json").stdout, "saved.json")
        self.drive(model, self.program(TICKETING, before=NEW_TEXTS), "--replay", path, result="holds")

    def test_an_action_whose_id_is_never_given_is_incomplete(self):
        model = "type Id = symmetric(2) as opaque\nvar last: optional Id\naction use(i: Id) { last = i }"
        report = self.drive(model, self.program(START, before=NEW_TEXTS), result="incomplete")
        self.assertIn("use was never sent", report["reason"])

    @large
    def test_ids_that_come_and_go_by_themselves(self):
        model = """
            type Job = symmetric(2) as opaque
            var jobs: set[2] of Job
            spontaneous action arrive(j: Job) when j not in jobs { jobs |= {j} }
            spontaneous action expire(j in jobs) { jobs -= {j} }
            action take(j in jobs) { jobs -= {j} }"""
        working = START + """
if random.random() < 0.1: valid = valid[1:]
if action == "take": reply["refused"] = args["j"] not in valid; valid = [j for j in valid if j != args["j"]]
if len(valid) < 2 and random.random() < 0.3: valid.append(invent())
reply["state"] = {"jobs": valid}"""
        for options in DRIVERS[:3]:
            self.drive(model, self.program(working, before=NEW_TEXTS), *options, result="holds")
        folder = self.folder / "regressions"
        crashing = working + '\nassert action != "take" or len(given) < 3'
        self.drive(model, self.program(crashing, before=NEW_TEXTS), *DRIVERS[1], "--regressions", folder,
                   result="violated")
        report = self.drive(model, self.program(working, before=NEW_TEXTS), "--regressions", folder)
        self.assertNotIn("failure", report)
