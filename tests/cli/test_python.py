"""The Python package and its plugin, run by Debian's pytest."""
import os
import re
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from driving import PYTHON, DrivingCase
from support import ROOT, VERVET, large, vervet

EXAMPLES = ROOT / "docs" / "examples"


def pytest(*options, old="", new="", model=None, input="", **variables):
    """Runs the manual's example, with one piece of its text replaced."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "stock.vet").write_text(model or (EXAMPLES / "stock.vet").read_text())
        Path(folder, "test_stock.py").write_text((EXAMPLES / "test_stock.py").read_text().replace(old, new))
        environment = {**os.environ, "PYTHONPATH": str(ROOT / "python"), "VERVET": str(VERVET.resolve()),
                       "XDG_STATE_HOME": folder, **variables}
        command = ["/usr/bin/python3", "-B", "-m", "pytest", "-v", "-p", "vervet.plugin", "-p", "no:cacheprovider",
                   "--vervet-seed=1", *options]
        done = subprocess.run(command, cwd=folder, env=environment, input=input, capture_output=True, text=True,
                              timeout=300)
        return done.stdout + done.stderr


def trace_in(output):
    return " ".join(re.findall(r"(?m)^ +\d+  (\w+)", output))


class Plugin(unittest.TestCase):
    @large
    def test_the_example_passes_under_xdist(self):
        self.assertIn(" 2 passed in", pytest("-n", "2"))

    def test_a_case_runs_singly(self):
        self.assertIn(" 1 passed in", pytest("test_stock.py::Stock[cover]"))

    def test_a_wrong_guard_fails_with_the_shrunk_trace(self):
        output = pytest("-k", "monkey", old="> 3", new="> 2")
        self.assertRegex(output, r"(?s)seed 1\n.*violated.*2  add.*ValueError: the shelf is full.* 1 failed, 1 desel")
        self.assertNotRegex(output, r"\n +3  (add|take)")

    def test_no_test_of_a_class_is_dropped(self):
        classes = """
class TestOuter:
    @vervet.model("stock.vet", cases={"nested": []})
    class Inner(Stock):
        pass

@vervet.model("stock.vet")
class TestPlain:
    def test_runs(self):
        pass

@vervet.model("stock.vet")
class TestMade(Stock):
    def test_cannot_run(self):
        pass
"""
        last = 'return {"count": self.count}'
        output = pytest("-k", "nested or runs or own", old=last, new=last + classes)
        self.assertRegex(output, r"(?s)pytest cannot run test_cannot_run.* 1 failed, 2 passed")

    def test_a_mistake_is_no_refusal(self):
        output = pytest("-k", "cover", old='ValueError("the shelf is empty")', new="misspelt")
        self.assertRegex(output, r"(?s)with an error: NameError.*, in take\n +raise misspelt\n.* 1 failed")

    def test_an_incomplete_test_fails(self):
        output = pytest(old='.vet"', new='.vet", cases={"short": ["--monkey", "smart", "--steps", "1"]}')
        self.assertRegex(output, r"(?s)incomplete.* 1 failed")

    def test_a_debugger_stops_in_a_method_and_may_quit(self):
        pausing = {"old": "        self.count -= 1", "new": "        breakpoint()\n        self.count -= 1"}
        output = pytest("-k", "cover", "--pdb", **pausing, input="p 'count', self.count > 0\nq\n")
        self.assertRegex(output, r"(?s)\('count', True\).*Quitting debugger")
        self.assertNotIn("violated", output)

    def test_observed_ids_and_time(self):
        model = """
            type Lease = symmetric(2) as opaque
            var held: set of Lease
            var age: array[Lease] of clock
            action grant(observed l: Lease) when l not in held { held |= {l}; age[l] = 0 }
            action from(l: Lease) when l in held and age[l] >= 10 { held -= {l} }"""
        leases = """class Leases:
    def __init__(self):
        self.ages = {}

    def grant(self):
        if len(self.ages) == 2:
            raise ValueError
        self.ages[lease := __import__("uuid").uuid4().hex] = 0
        return vervet.Observed(l=lease)

    def from_(self, l):
        if self.ages[l] < LIMIT:
            raise ValueError
        del self.ages[l]

    def elapse(self, n):
        self.ages = {lease: age + n for lease, age in self.ages.items()}


class Stock:"""
        self.assertIn(" 2 passed in", pytest(model=model, old="class Stock:", new=leases.replace("LIMIT", "10")))
        output = pytest("-k", "cover", model=model, old="class Stock:", new=leases.replace("LIMIT", "0"))
        self.assertEqual(trace_in(output), "start grant from", output)


class Values(DrivingCase):
    def test_enums_dataclasses_and_uuids_stand_for_values_of_the_model(self):
        model = self.write("""
            type Id = symmetric(1) as opaque
            enum Size { Small, Big }
            record Box { size: Size }
            var boxes: array[Size] of Box
            var last: optional Id
            action grow -> Id when last == none {
              choose i in Id
              boxes[Small].size = Big
              last = i
              return i
            }""")
        script = self.write(f"""
import dataclasses, enum, uuid, vervet
Size = enum.IntEnum("Size", "Small Big")
Box = dataclasses.make_dataclass("Box", ["size"])
class Boxes:
    refusals = ()
    last = None
    def grow(self):
        self.last = uuid.uuid4()
        return self.last
    def state(self):
        return dict(last=self.last, boxes={{Size.Small: Box(Size(2 if self.last else 1)), Size.Big: Box(Size.Small)}})
print(vervet.run(Boxes, {str(model)!r}))""", "boxes.py")
        environment = {**self.environment, "PYTHONPATH": str(ROOT / "python"), "VERVET": str(VERVET.resolve())}
        done = subprocess.run([*PYTHON, script], env=environment, capture_output=True, text=True, timeout=60)
        self.assertIn("\nholds: 1 step", done.stdout, done.stderr)


class Outages(DrivingCase):
    def test_a_server_that_fails_has_not_refused(self):
        model = self.write("var on: bool\naction flip when not on { on = true }")
        script = self.write(f"""
import subprocess, types, urllib.error, vervet
from http.client import IncompleteRead
def failure(**members):
    error = OSError()
    for name, value in members.items():
        setattr(error, name, value)
    return error
def http(code):
    return urllib.error.HTTPError("", code, "", {{}}, None)
class Switch:
    on = False
    def flip(self):
        if self.on:
            raise error
        self.on = True
    def state(self):
        return dict(on=self.on)
class Declared(Switch):
    refusals = TimeoutError
class Client(Switch):
    refusals = (urllib.error.HTTPError, subprocess.CalledProcessError)
class Broad(Switch):
    refusals = (Exception, NotImplementedError)
for cls, error in [(Client, http(409)), (Broad, NotImplementedError()), (Switch, subprocess.CalledProcessError(1, "")),
                   (Switch, http(409)), (Declared, TimeoutError()), (Switch, TimeoutError()), (Switch, http(500)),
                   (Switch, failure(response=types.SimpleNamespace(status_code=503))),
                   (Switch, failure(__context__=ConnectionResetError())), (Broad, AssertionError()),
                   (Switch, subprocess.CalledProcessError(-11, "")), (Switch, subprocess.TimeoutExpired("", 1)),
                   (Switch, IncompleteRead(b"")), (Switch, RecursionError()), (Switch, NotImplementedError()),
                   (Client, http(500)), (Client, subprocess.CalledProcessError(-11, "")),
                   (Switch, failure(__cause__=TimeoutError())), (Switch, ExceptionGroup("", [AssertionError()])),
                   (Switch, urllib.error.URLError(OSError(113, "")))]:
    try:
        vervet.run(cls, {str(model)!r})
        print("refused")
    except vervet.Failure:
        print("failed")""", "switch.py")
        environment = {**self.environment, "PYTHONPATH": str(ROOT / "python"), "VERVET": str(VERVET.resolve())}
        done = subprocess.run([*PYTHON, script], env=environment, capture_output=True, text=True, timeout=60)
        self.assertEqual(done.stdout.split(), ["refused"] * 5 + ["failed"] * 15, done.stderr)


@large
class Sqlite(unittest.TestCase):
    def test_it_refuses_just_what_the_model_forbids(self):
        output = pytest("-s", EXAMPLES / "test_transactions.py")
        self.assertRegex(output, r"(?s)tried: [\d,]{3,} forbidden actions.* 2 passed in")

    def test_a_lenient_statement_is_found(self):
        text = (EXAMPLES / "test_transactions.py").read_text().replace("INSERT", "INSERT OR IGNORE")
        output = pytest("-k", "cover", model=(EXAMPLES / "transactions.vet").read_text(),
                        old=(EXAMPLES / "test_stock.py").read_text(), new=text.replace("transactions.vet", "stock.vet"))
        self.assertEqual(trace_in(output), "start insert insert", output)


@large
class HttpServer(unittest.TestCase):
    def shop(self, *options, fault=""):
        """The output of pytest, and the verdict of `conform` on the server's log."""
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "access.jsonl")
            output = pytest(EXAMPLES / "test_orders.py", *options, ORDERS_FAULT=fault, ORDERS_LOG=str(log))
            return output, vervet("conform", EXAMPLES / "orders.vet", log).stdout

    def test_the_correct_server_passes_while_others_compete_with_it(self):
        with ThreadPoolExecutor() as pool:
            for output, verdict in pool.map(lambda seed: self.shop(f"--vervet-seed={seed}"), range(3)):
                self.assertIn(" 2 passed in", output)
                self.assertRegex(verdict, r"holds: [\d,]{3,} steps")

    def test_each_fault_shrinks_to_its_shortest_run(self):
        faults = {"stale-token": "start login logout buy", "settles-cancelled": "start login buy cancel observe",
                  "never-settles": "start login buy settle"}
        with ThreadPoolExecutor() as pool:
            runs = pool.map(lambda fault: self.shop("-k", "cover", "--vervet-step-timeout=2", fault=fault), faults)
            for (fault, shortest), (output, verdict) in zip(faults.items(), runs):
                self.assertEqual(trace_in(output), shortest, output)
                self.assertNotIn("flaky", output)
                if fault == "stale-token":
                    self.assertRegex(verdict, "violated .*enable buy")
