"""What the tests of `vervet test` share: small programs to drive, and the way to run them."""
import json
import os
import sys
import textwrap

from support import BUILD, EXIT_CODES, ROOT, Case, vervet

MICROWAVE = ROOT / "models" / "microwave.vet"
OVEN = BUILD / "microwave_adapter"
EDITOR_MODEL = ROOT / "docs" / "examples" / "editor.vet"
PYTHON = [sys.executable, "-B", "-S"]
EDITOR = [*PYTHON, ROOT / "docs" / "examples" / "editor_adapter.py"]
MONKEYS = ("dumb", "vaguely-smart", "smart")

COUNTER = """
var n: 0..5
action up when n < 5 { n += 1 }
action down when n > 0 { n -= 1 }
"""
COUNTING = """
if op == "reset": n = 0
if action == "up" and n < 5: n += 1
if action == "down" and n > 0: n -= 1
reply["state"] = {"n": n}
"""
LOOP = """
import json, os, sys, time
{before}
for line in sys.stdin:
    request = json.loads(line)
    op, action, args, reply = request["op"], request.get("action"), request.get("args"), {{}}
{body}
    print(json.dumps(reply), flush=True)
{after}
"""


def calls(trace):
    """A trace's steps, as in ["press(1)", "start", "undo"]."""
    def call(step):
        arguments = ", ".join(map(str, step.get("args", {}).values()))
        return step.get("op") or step["action"] + (f"({arguments})" if arguments else "")
    return [call(step) for step in trace["steps"]]


class DrivingCase(Case):
    def setUp(self):
        super().setUp()
        self.environment = {**os.environ, "XDG_STATE_HOME": str(self.folder / "state")}
        self.requests_file = self.folder / "requests"

    def program(self, *parts, before="", after="", record=False):
        """The command of a program that runs `parts` for each request, and then prints `reply`."""
        if record:
            before += f"\nrecord = open({str(self.requests_file)!r}, 'w')"
            parts = ("record.write(line); record.flush()", *parts)
        body = textwrap.indent("\n".join(map(textwrap.dedent, parts)), "    ")
        return [*PYTHON, self.write(LOOP.format(before=textwrap.dedent(before), body=body, after=after), "program.py")]

    def requests(self):
        return [json.loads(line) for line in self.requests_file.read_text(encoding="utf-8").splitlines()]

    def vervet(self, *arguments, **options):
        return vervet(*arguments, env=self.environment, **options)

    def model(self, model):
        return self.write(model) if isinstance(model, str) else model

    def drive(self, model, command, *options, result=None):
        """The JSON report, whose result must agree with the exit code."""
        seed = () if "--seed" in options else ("--seed", 1)
        run = self.vervet("test", self.model(model), "--format", "json", *seed, *options, "--", *command)
        self.assertTrue(run.stdout, run.stderr)
        report = json.loads(run.stdout)
        self.assertEqual(run.returncode, EXIT_CODES[report["result"]], run.stderr)
        if result:
            self.assertEqual(report["result"], result, report)
        return report

    def assert_fails(self, model, command, *options, steps, message=".", flaky=False):
        failure = self.drive(model, command, *options, result="violated")["failure"]
        self.assertEqual(calls(failure["trace"]), steps, failure)
        self.assertRegex(failure["message"], message)
        self.assertEqual(failure["flaky"], flaky, failure)
        return failure

    def assert_refused(self, *arguments, message):
        run = self.vervet(*arguments)
        self.assertEqual((run.returncode, run.stdout), (2, ""), run.stderr)
        self.assertRegex(run.stderr, message)
