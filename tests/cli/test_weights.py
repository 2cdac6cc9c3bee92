"""`@weight`, and the weights of a drawing, steer the monkeys."""
import collections
import json

from drawings import model
from driving import DrivingCase


class Weights(DrivingCase):
    def share_of_first(self, path, first, monkey):
        program = self.program('reply["state"] = {}', record=True)
        self.drive(path, program, "--monkey", monkey, "--steps", 6000)
        counts = collections.Counter(request["action"] for request in self.requests() if request["op"] == "step")
        self.assertEqual(len(counts), 2)
        return counts[first] / counts.total()

    def test_a_heavy_action_is_taken_more_often(self):
        for monkey in ("smart", "vaguely-smart"):
            for heavy, least, most in (("a", 0.75, 1), ("b", 0, 0.25)):
                text = "var n: bool\naction a { n = not n }\naction b { n = not n }"
                path = self.write(text.replace(f"action {heavy}", f"@weight(50)\naction {heavy}"))
                self.assertTrue(least < self.share_of_first(path, "a", monkey) < most)

    def test_an_edge_without_a_weight_gets_what_the_others_leave(self):
        for weight, least, most in ((0.98, 0.75, 1), (0.02, 0, 0.25)):
            drawing = model([("a", "a"), ("a", "a")])
            drawing["edges"][0].update(name="e_first", weight=weight)
            path = self.write(json.dumps({"models": [drawing]}), "drawing.json")
            self.assertTrue(least < self.share_of_first(path, "e_first", "smart") < most)
