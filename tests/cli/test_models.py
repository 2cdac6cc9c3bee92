"""Checks every model in tests/models against the comments in it. `--` starts them in a Murphi model.

// expect: states=5 errors=violated@4     see Case.assert_report; options may come first, and end with `=>`
// says: text                             the text report has this
// error: text                            on the line that it is about: the model is refused, with these errors only
"""
import re
import shlex

from support import ROOT, Case, affordable, vervet


def directives(path, name):
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    return [(number, found[1]) for number, line in lines if (found := re.search(rf"(?://|--) {name}: (.*)", line))]


class Models(Case):
    def test_models(self):
        paths = [path for path in sorted((ROOT / "tests" / "models").glob("*/*")) if path.suffix in (".vet", ".m")]
        self.assertTrue(paths)
        for path in affordable(paths):
            with self.subTest(model=f"{path.parent.name}/{path.name}"):
                (self.refuse if directives(path, "error") else self.accept)(path)

    def accept(self, path):
        self.assertTrue(directives(path, "expect"), "the model expects nothing")
        for _, line in directives(path, "expect"):
            options, _, expectations = line.rpartition("=>")
            self.assert_report(self.check(path, *shlex.split(options)), expectations.split())
        report = vervet("check", path).stdout if directives(path, "says") else ""
        for _, text in directives(path, "says"):
            self.assertIn(text, report)

    def refuse(self, path):
        run = vervet("check", path)
        self.assertEqual((run.returncode, run.stdout), (2, ""))
        found = re.findall(r"^.*:(\d+):\d+: error: (.*)\n.*\n *\| *\^+(.*)", run.stderr, re.MULTILINE)
        found = sorted((int(line), message + hint) for line, message, hint in found)
        wanted = directives(path, "error")
        self.assertEqual([line for line, _ in found], [line for line, _ in wanted], run.stderr)
        for (_, message), (_, text) in zip(found, wanted):
            self.assertIn(text, message)
