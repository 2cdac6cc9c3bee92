"""What an editor shows as code is never read as a comment."""
from support import Case, vervet

MODELS = {"model.vet": "var x: bool\naction flip { x = not x }\n//",
          "model.m": "var x: boolean;\nstartstate x := false end; rule x := !x end;\n--"}


class LineEnds(Case):
    def test_text_after_an_ambiguous_line_end_is_refused(self):
        for name, model in MODELS.items():
            for character in "\v\f\x85\u2028\u2029":
                with self.subTest(name=name, character=character):
                    run = vervet("check", self.write(f"{model} note{character}invariant never: false\n", name))
                    self.assertEqual(run.returncode, 2)
                    self.assertIn(f":3:8: error: some editors end this comment at U+{ord(character):04X}", run.stderr)
                    self.assert_report(self.check(self.write(f"{model} note{character} \n", name)), ["result=holds"])
