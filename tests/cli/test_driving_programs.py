"""Programs that misbehave: each fails with its cause and a shrunk trace, and leaves no process behind."""
import json
import signal
import subprocess
import time
from pathlib import Path

from driving import COUNTER, COUNTING, MONKEYS, DrivingCase, calls
from support import VERVET

THREE_UP = ["up"] * 3


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Misbehaviour(DrivingCase):
    def at_three(self, code):
        return self.program(COUNTING, f"if n == 3: {code}")

    def test_each_cause_is_named(self):
        for code, cause, message in [
            ("os.kill(os.getpid(), 11)", "crash", "crashed with signal 11 .*SIGSEGV"),
            ("sys.exit(0)", "crash", "exited with code 0 before it replied"),
            ("raise ValueError", "crash", "exited with code 1"),
            ("reply = {'error': 'out of cheese'}", "error", "out of cheese"),
            ("print('debug: here')", "bad reply", "'debug: here', which is not a reply"),
            ("print()", "bad reply", "not a reply"),
            ("reply = [1]", "bad reply", "not a reply"),
            ("reply = {}", "bad reply", 'no "state"'),
            ("os.write(1, b'\\xff\\x1b[2J\\n')", "bad reply", "not a reply"),
            ("print('[' * 100_000)", "bad reply", "not a reply"),
            ("[os.write(1, b'x' * 65536) for _ in iter(int, 1)]", "bad reply", "flooded its output"),
            ("print((json.dumps(reply) + '\\n') * 2, end='', flush=True); continue", "bad reply", "more than one line"),
        ]:
            with self.subTest(code):
                failure = self.assert_fails(COUNTER, self.at_three(code), "--monkey", "dumb", steps=THREE_UP,
                                            message=message)
                self.assertEqual(failure["cause"], cause)

    def test_a_hang(self):
        self.assert_fails(COUNTER, self.at_three("time.sleep(1000)"), "--step-timeout", 0.5, steps=THREE_UP,
                          message="hangs.*0.5 s")

    def test_a_hang_does_not_pass_because_the_time_is_up(self):
        self.drive(COUNTER, self.program(COUNTING, "if action: time.sleep(1000)"), "--monkey", "dumb", "--timeout", 1,
                   "--step-timeout", 1.5, result="violated")

    def test_a_program_that_ends_at_once_or_only_echoes(self):
        self.assert_fails(COUNTER, ["true"], steps=[], message="exited with code 0")
        for monkey in MONKEYS:
            self.assert_fails(COUNTER, ["cat"], "--monkey", monkey, steps=[], message='no "state"')

    def test_a_flood_of_right_replies(self):
        self.assert_fails(COUNTER, ["yes", '{"state": {"n": 0}}'], "--monkey", "dumb", steps=[], message="flooded")

    def test_a_flood_that_begins_while_requests_are_sent_ahead(self):
        program = self.program(COUNTING.replace("n < 5", "n < 300"), "while n == 300: print(json.dumps(reply))")
        report = self.drive(COUNTER.replace("5", "300"), program, "--cover", "states", result="violated")
        self.assertEqual((report["failure"]["cause"], report["failure"]["flaky"]), ("bad reply", False))
        self.assertEqual(calls(report["failure"]["trace"]), ["up"] * 300)

    def test_a_line_that_follows_the_reply_is_not_flaky(self):
        program = self.at_three("print(json.dumps(reply), flush=True); time.sleep(0.002); print('late', flush=True); "
                                "continue")
        failure = self.drive(COUNTER, program, result="violated")["failure"]
        self.assertIn("'late'", failure["message"])
        self.assertEqual((calls(failure["trace"])[:3], failure["flaky"]), (THREE_UP, False))

    def test_a_crash_on_the_way_out(self):
        self.assert_fails(COUNTER, self.program(COUNTING, after="os.abort()"), steps=["close"], message="SIGABRT")

    def test_a_leak_report_fails_the_test_and_is_traced_to_its_run(self):
        program = self.program(COUNTING, "leaks = leaks or n == 3", before="leaks = False",
                               after="sys.exit('8 bytes leaked' if leaks else 0)")
        traces = [{"start": {}, "steps": [{"action": "up"}] * (4 if run == 2 else 1)} for run in range(9)]
        for options in ((), ("--replay", self.write(json.dumps(traces), "traces.json"))):
            failure = self.assert_fails(COUNTER, program, *options, steps=[*THREE_UP, "close"], message="with code 1")
            self.assertEqual((failure["cause"], failure["stderr"]), ("crash", "8 bytes leaked\n"))
        self.assertRegex(self.vervet("test", self.model(COUNTER), "--format=junit", "--", *program).stdout,
                         '(?s)<failure .*exited with code 1 when its input was closed.*8 bytes leaked')

    def test_a_program_that_stays_is_killed(self):
        run = self.vervet("test", self.model(COUNTER), "--step-timeout", 2, "--",
                          *self.program(COUNTING, after="time.sleep(1000)"))
        self.assertEqual(run.returncode, 3)
        self.assertIn("did not exit", run.stdout)

    def test_a_reset_that_forgets_something_is_in_the_trace(self):
        program = self.program("if op == 'reset' and n == 4: op = None", COUNTING, before="n = 0")
        steps = ["up"] * 4 + ["reset"]
        failure = self.assert_fails(COUNTER, program, "--monkey", "smart", steps=steps, message="n is 4")
        trace = self.write(json.dumps(failure["trace"]), "trace.json")
        self.assert_fails(COUNTER, program, "--replay", trace, steps=steps)
        self.drive(COUNTER, self.program(COUNTING), "--replay", trace, result="holds")

    def test_a_double_reply_is_no_difference_and_is_not_flaky(self):
        program = self.program(COUNTING.replace("n < 5", "n < 20"), "if n == 12: print(json.dumps(reply), flush=True)")
        for monkey in MONKEYS:
            self.assert_fails(COUNTER.replace("5", "20"), program, "--monkey", monkey, steps=["up"] * 12,
                              message="more than one line")

    def test_standard_error_is_shown_and_cannot_block(self):
        program = self.program(COUNTING, "print('noise ' * 20_000, file=sys.stderr)",
                               "if n == 3: print('last words', file=sys.stderr); reply['state']['n'] = 9")
        failure = self.assert_fails(COUNTER, program, steps=THREE_UP)
        self.assertTrue(failure["stderr"].endswith("last words\n"))
        self.assertLess(len(failure["stderr"]), 10_000)
        self.assertIn("last words", self.vervet("test", self.model(COUNTER), "--", *program).stdout)

    def test_a_crash_that_takes_earlier_replies_with_it(self):
        model = "var n: 0..999\naction up when n < 999 { n += 1 }"
        program = self.program("""
            n = 0 if op == "reset" else n + 1
            if n == 700: os.abort()
            held += json.dumps({"state": {"n": n}}) + "\\n"
            if not select.select([0], [], [], 0)[0]: os.write(1, held.encode()); held = ""
            continue
        """, before="import select; held = ''; sys.stdin = open(0, 'rb', buffering=0)")
        report = self.drive(model, program, result="violated")
        self.assertEqual((report["steps"], report["covered"], len(report["failure"]["trace"]["steps"])),
                         (700, 699, 700))

    def test_a_failure_that_does_not_repeat_is_flaky_and_still_fails(self):
        marker = str(self.folder / "marker")
        program = self.at_three(f"reply['state']['n'] += not os.path.exists({marker!r}); open({marker!r}, 'w')")
        self.assert_fails(COUNTER, program, steps=THREE_UP, message="flaky", flaky=True)

    def test_what_a_reset_leaves_behind_does_not_fool_the_shrinker(self):
        program = self.program(COUNTING, "spoilt = spoilt or n == 3", "if spoilt: reply['state']['n'] = 9",
                               before="spoilt = False")
        self.assert_fails(COUNTER, program, steps=THREE_UP)

    def test_a_command_that_cannot_start(self):
        for command in (self.folder / "missing", self.write("", "not_executable"), self.folder):
            self.assert_refused("test", self.model(COUNTER), "--", command, message="cannot start")
        self.assert_refused("test", self.model(COUNTER), "--", "python3 program.py", message="separate words")

    def test_the_report_replaces_neither_the_program_nor_an_import(self):
        program, outer = self.program(COUNTING), self.write('import "model.vet"', "outer.vet")
        for path in program[-1], self.model(COUNTER):
            self.assert_refused("test", outer, "-o", path, "--", *program, message="would replace")

    def test_the_program_starts_once(self):
        starts = self.folder / "starts"
        self.drive(COUNTER, self.program(COUNTING, before=f"open({str(starts)!r}, 'a').write('x')"),
                   "--monkey", "smart", "--steps", 2000, result="holds")
        self.assertEqual(starts.read_text(), "x")


class Processes(DrivingCase):
    def family(self, body):
        """A program with a child in its group, and one that has left it."""
        self.ids = self.folder / "ids"
        return self.program(COUNTING, body, before=f"""
            import signal, subprocess
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            children = [subprocess.Popen(["sleep", "60"], start_new_session=leaves) for leaves in (False, True)]
            print(os.getpid(), *(child.pid for child in children), file=open({str(self.ids)!r}, "a"), flush=True)
        """)

    def survivors(self):
        return [process for process in self.ids.read_text().split() if is_running(process)]

    def start(self, program):
        process = subprocess.Popen([VERVET, "test", self.model(COUNTER), "--step-timeout", "100", "--", *program],
                                   env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process, process.stderr.readline()

    def test_none_is_left_after_a_pass_or_a_crash(self):
        for body, result in (("pass", "holds"), ("if n == 1: os._exit(3)", "violated")):
            self.drive(COUNTER, self.family(body), result=result)
            self.assertEqual(self.survivors(), [])

    def test_a_child_of_the_shell_is_left_alone(self):
        run = subprocess.run(["bash", "-c", '"$@" > >(cat)', "bash", VERVET, "test", self.model(COUNTER), "--",
                              *self.program(COUNTING)], capture_output=True, text=True, check=True)
        self.assertIn("holds", run.stdout)

    def test_none_is_left_after_an_interrupt(self):
        self.assert_none_is_left_after(signal.SIGINT)

    def test_none_is_left_after_the_terminal_closes(self):
        self.addCleanup(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, signal.SIG_DFL))
        self.assert_none_is_left_after(signal.SIGHUP)

    def assert_none_is_left_after(self, number):
        process, _ = self.start(self.family("time.sleep(60)"))
        while not (self.ids.exists() and self.ids.read_text()):
            time.sleep(0.01)
        process.send_signal(number)
        self.assertEqual(process.wait(20), 3)
        self.assertIn("interrupted", process.stdout.read())
        self.assertEqual(self.survivors(), [])

    def test_a_kill_loses_no_seed_and_leaves_no_program(self):
        process, first_line = self.start(["sleep", "60"])
        self.assertRegex(first_line, r"^seed \d+\n")
        program = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().strip()
        self.assertTrue(is_running(program))
        process.kill()
        process.wait()
        self.assertRegex(self.vervet("seeds").stdout, rf"unfinished +{first_line.split()[1]} ")
        deadline = time.monotonic() + 10
        while is_running(program) and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertFalse(is_running(program))
