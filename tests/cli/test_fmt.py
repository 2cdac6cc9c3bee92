"""`vervet fmt`. tests/unit/format_test.cpp compares the IR before and after, on every model."""
import textwrap

from support import Case, vervet

NUMBERS = ", ".join(["100000"] * 20)
# What is typed, and what it becomes.
STYLE = [
    ("\n\nconst  N=3 ;const M=- 1;;\n\n\n\ntype T=0 .. N - 1", "const N = 3\nconst M = -1\n\ntype T = 0..N-1"),
    ("var a:array [ 2 ] of set[N+1]of T=[ { } ,{ 1,2 } ]", "var a: array[2] of set[N + 1] of T = [{}, {1, 2}]"),
    ("record R\n{a:bool}\nenum E{\nA,B(x:T)}", "record R { a: bool }\nenum E {\n  A, B(x: T)\n}"),
    ('@weight( 2 ) urgent action a(m in s)\nwhen not(m . x)\n{x=1 y=2;}', """\
        @weight(2)
        urgent action a(m in s)
            when not (m.x) { x = 1; y = 2 }"""),
    ("def f() {\n\nif a { x = 1 }\nelse {\ny = 2; } z = 1\n\n}", """\
        def f() {
          if a {
            x = 1
          } else {
            y = 2
          }
          z = 1
        }"""),
    ("def f() { match m { A=>x=1\nB(i)=>{} else=>if c {return} } }", """\
        def f() {
          match m {
            A => x = 1
            B(i) => { }
            else => if c { return }
          }
        }"""),
    ("process p { loop {\nget: await (a) // one\nlonger:  x=f (1) // two\n// three\n} }", """\
        process p {
          loop {
            get:    await (a)  // one
            longer: x = f(1)   // two
            // three
          }
        }"""),
    (f"const T = [{NUMBERS}]", f"const T = [{', '.join(['100000'] * 13)},\n    {', '.join(['100000'] * 7)}]"),
    (f"invariant i: {'a' * 60} implies {'b' * 45}", f"invariant i:\n    {'a' * 60} implies {'b' * 45}"),
    (f"action a when {'a' * 100} {{ x = 1 }}", f"action a when {'a' * 100} {{\n  x = 1\n}}"),
    ("def f() {\nreturn\nx = 1\n}", "def f() {\n  return\n  x = 1\n}"),
    ("def f() { var s: set;\nof = 1 }", "def f() {\n  var s: set;\n  of = 1\n}"),
    ("/// lost\n;\nvar x: bool", "/// lost\n;\nvar x: bool"),
]


class Fmt(Case):
    def test_style(self):
        paths = [self.write(typed, f"{index}.vet") for index, (typed, _) in enumerate(STYLE)]
        run = vervet("fmt", *paths)
        self.assertEqual((run.returncode, run.stdout, run.stderr), (0, "", ""))
        for path, (_, wanted) in zip(paths, STYLE):
            self.assertEqual(path.read_text(), textwrap.dedent(wanted) + "\n")
        self.assertEqual(vervet("fmt", "--check", self.folder).returncode, 0)

    def test_our_own_models_are_formatted(self):
        run = vervet("fmt", "--check", "models", "specs", "docs/examples")
        self.assertEqual((run.returncode, run.stdout), (0, ""), "run: vervet fmt models specs docs/examples")

    def test_check_changes_nothing(self):
        path = self.write("var  x:bool")
        self.write("var y: bool\n", "good.vet")
        run = vervet("fmt", "--check", self.folder)
        self.assertEqual((run.returncode, run.stdout), (1, f"{path} is not formatted\n"))
        self.assertEqual(path.read_text(), "var  x:bool")

    def test_a_syntax_error_leaves_only_its_file_alone(self):
        bad, good = self.write("var  x:bool\naction a {", "a.vet"), self.write("var  x:unknown", "b.vet")
        run = vervet("fmt", bad, good)
        self.assertEqual(run.returncode, 2)
        self.assertIn("a.vet:2:11: error: expected '}'", run.stderr)
        self.assertEqual((bad.read_text(), good.read_text()), ("var  x:bool\naction a {", "var x: unknown\n"))

    def test_line_ends_permissions_and_links_stay(self):
        path = self.write(b"var  x:bool\r\n/* a\r\nb */")
        path.chmod(0o640)
        link = self.folder / "link.vet"
        link.symlink_to(path)
        self.assertEqual(vervet("fmt", link).returncode, 0)
        self.assertEqual(path.read_bytes(), b"var x: bool\r\n/* a\r\nb */\r\n")
        self.assertEqual((path.stat().st_mode & 0o777, link.is_symlink()), (0o640, True))

    def test_standard_input(self):
        self.assertEqual(vervet("fmt", "-", input="var  x:bool").stdout, "var x: bool\n")
        self.assertEqual(vervet("fmt", "--check", "-", input="").returncode, 0)

    def test_other_formats_are_refused(self):
        run = vervet("fmt", self.write("var x: boolean;", "a.m"))
        self.assertEqual(run.returncode, 2)
        self.assertIn("Murphi models cannot be formatted", run.stderr)
