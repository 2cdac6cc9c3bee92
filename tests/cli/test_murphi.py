"""Murphi models through the command line: constants, limits, and the commands beside `check`."""
import json

from support import Case, vervet

COUNTER = """const LAST: 2; WRAPS: true; SPARE: NOT_DECLARED;
var n: 0..LAST; unused: boolean;
startstate n := 0; end;
rule "up" n < LAST | WRAPS ==> n := (n + 1) % (LAST + 1); end;
"""


class Murphi(Case):
    def counter(self):
        return self.write(COUNTER, "counter.m"), "-D", "SPARE=0"

    def refusal(self, *arguments):
        run = vervet(*arguments)
        self.assertEqual(run.returncode, 2, run.stderr)
        return run.stderr

    def test_constants_are_replaced(self):
        self.assert_report(self.check(*self.counter(), "-D", "LAST=2*3"), ["result=holds", "states=7"])
        self.assert_report(self.check(*self.counter(), "-D", "WRAPS=false"), ["deadlock=violated@2"])
        self.assertIn("expected boolean", self.refusal("check", *self.counter(), "-D", "WRAPS=1"))
        self.assertIn("did you mean 'LAST'", self.refusal("check", *self.counter(), "-D", "LASTT=1"))

    def test_windows_text(self):
        path = self.write("\ufeff" + COUNTER.replace("\n", " -- größe\r\n").replace(" ", "\t"), "größe.m")
        self.assert_report(self.check(path, "-D", "SPARE=0"), ["result=holds", "states=3"])

    def test_other_encodings_are_read_in_comments_and_strings_only(self):
        text = COUNTER.replace('"up"', '"größer" /* é */') + "-- café\n"
        self.assert_report(self.check(self.write(text.encode("latin-1"), "old.m"), "-D", "SPARE=0"), ["states=3"])
        path = self.write(COUNTER.replace("unused", "größe").encode("latin-1"), "old.m")
        self.assertIn("old.m:2:19: error: this is not UTF-8", self.refusal("check", path, "-D", "SPARE=0"))

    def test_walk(self):
        walk = json.loads(vervet("walk", *self.counter(), "--cover", "transitions", "--format", "json").stdout)
        self.assertEqual([(step["action"], step["state"]) for step in walk["walks"][0]["steps"]],
                         [("up", {"n": n, "unused": None}) for n in (1, 2, 0)])

    def test_a_cover_statement_that_no_run_meets_is_listed_as_dead_code(self):
        model = self.write(COUNTER.replace("==>", '==> cover "large" n > LAST;'), "counter.m")
        run = vervet("walk", model, "-D", "SPARE=0", "--cover", "branches")
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertIn("excused  cover 1: no step meets it", run.stdout)

    def test_view(self):
        walk = json.loads(vervet("walk", *self.counter(), "--view", "n = 0", "--format", "json").stdout)
        self.assertEqual((walk["goals"], walk["steps"]), (2, 1))

    def test_any_number_of_arms(self):
        # The first arm that holds is taken and no later one, though it makes their conditions true.
        cases = "".join(f"case {i}, {i // 2}: n := {i + 1};\n" for i in range(1200))
        tests = " elsif ".join(f"n <= {i} then n := {i + 1};\n" for i in range(1200))
        for arms in ("switch n " + cases, "if " + tests):
            text = f"var n: 0..1200; startstate n := 0; end; rule {arms} else n := 0; end; end;"
            self.assert_report(self.check(self.write(text, "arms.m")), ["result=holds", "states=1201"])

    def test_what_is_too_deep_is_refused(self):
        loops = "for " + "; ".join(f"i{i}: 0..0" for i in range(400)) + " do "
        aliases = "alias " + "; ".join(f"a{i}: n + 0" for i in range(400)) + " do "
        for text in ["rule " + loops * 150 + "end; " * 151, aliases * 150 + "end; " * 150,
                     "invariant " + "(" * 5000, "invariant 0 < n" + " + n" * 5000]:
            self.assertIn("the limit of", self.refusal("check", self.write(COUNTER + text, "deep.m")))
