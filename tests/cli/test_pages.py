"""The HTML pages, in a browser. With VERVET_SCREENSHOTS set, each test leaves a picture there."""
import itertools
import os
import re
import shutil
import unittest
from pathlib import Path

from browser import DESKTOP, PHONE, Browser
from support import Case, large, vervet
from test_graph import drawing
from test_sequences import PING

MARKUP = "</script><img src=x onerror=document.title='run'><!-- &amp; \"é\""
GRID = """const N = 16
var x: 0..N
var y: 0..N
action right when x < N { x += 1 }
action up when y < N { y += 1 }
"""


def overlaps(boxes):
    """The pairs of boxes that share more than the blank space between two lines of text."""
    return [(a, b) for a, b in itertools.combinations(boxes, 2)
            if min(a[2], b[2]) - max(a[0], b[0]) > 1 and min(a[3], b[3]) - max(a[1], b[1]) > 2]


def middle(box):
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def luminance(colour):
    red, green, blue = (((int(part) / 255 + 0.055) / 1.055) ** 2.4 for part in re.findall(r"\d+", colour)[:3])
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@unittest.skipUnless(shutil.which("chromium"), "there is no Chromium")
class Pages(Case):
    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def open(self, *arguments, code=0):
        self.path = self.folder / "page.html"
        run = vervet(*arguments, "--format=html", "--output", self.path)
        self.assertEqual(run.returncode, code, run.stderr)
        self.page.open(self.path)

    def tearDown(self):
        if "VERVET_SCREENSHOTS" in os.environ:
            self.page.screenshot(Path(os.environ["VERVET_SCREENSHOTS"]) / f"{self.id().split('.')[-1]}.png")
        self.assertEqual(self.page.seen("Runtime.exceptionThrown") + self.page.seen("Log.entryAdded"), [])
        self.assertEqual([event["request"]["url"] for event in self.page.seen("Network.requestWillBeSent")],
                         [self.path.as_uri()])
        self.page.prefer("light")
        self.page.resize(*DESKTOP)

    def assert_fits_the_window(self):
        self.assertEqual(self.page.evaluate("document.documentElement.scrollWidth"),
                         self.page.evaluate("document.documentElement.clientWidth"))

    def assert_in_sight(self, *selectors):
        self.assertEqual([selector for selector in selectors if not self.page.sees(selector)], [])

    def assert_apart(self, selector, least):
        boxes = self.page.boxes(selector)
        self.assertGreaterEqual(len(boxes), least)
        self.assertEqual(overlaps(boxes), [])

    def find(self, query):
        self.page.click("input")
        self.page.type(query)
        self.page.press("Enter")

    def test_stepping_through_a_counterexample(self):
        self.open("check", "specs/microwave.vet", "-DBORROW_BUG=true", code=1)
        page = self.page
        self.assertEqual(page.texts(".verdicts li:has(.violated) b"), ["tick_takes_one_second"])
        self.assertEqual(len(page.texts("svg .node")), 5)
        self.assertIn("step tick_takes_one_second", page.texts(".source [aria-current]")[0])
        page.press("ArrowRight", "ArrowRight")
        self.assertEqual(page.texts(".status"), ["Step 2 of 6: press(0)"])
        self.assertEqual((page.texts(".changed th"), page.texts(".state mark")), (["display"], ["1", "0"]))
        page.press("End", "ArrowLeft")
        self.assertEqual(page.texts(".state mark"), ["Cooking"])
        self.assertIn("mode = Cooking", page.texts(".node.here")[0])
        page.activate("Next →")
        self.assertEqual(page.texts(".path :checked"), ["models/microwave.vet"])
        lines = page.texts(".source [aria-current]")
        self.assertEqual((lines[0], lines[-1]), ("action tick when mode == Cooking {", "}"))
        self.assert_in_sight(".node.here", ".state mark", ".steps [aria-current]", ".source [aria-current]")

        page.click(".source [aria-current] button", "count_down")
        self.assertEqual(page.texts(".path :checked"), ["models/display.vet"])
        self.assertIn("def count_down", page.texts(".source [aria-current]")[0])
        self.assert_in_sight(".source [aria-current]")
        page.evaluate("document.querySelector('.path').focus()")
        page.press("Home")
        self.assertEqual(page.texts(".path :checked"), ["specs/microwave.vet"])
        self.assertIn("step tick_takes_one_second", "".join(page.texts(".source div")))

        page.resize(*PHONE)
        page.evaluate("scrollTo(0, 0)")
        self.assert_fits_the_window()
        self.assert_in_sight(".verdicts .property", ".verdicts .why")
        self.assertIn("seconds_left() is 0", page.texts(".verdicts .why")[0])

    def test_playing_by_hand(self):
        self.open("graph", "models/lock.vet")
        page = self.page
        page.prefer("dark")
        for label in "ask(0)", "ask(2)", "enter(2)":
            page.activate(label)
        self.assertEqual(page.texts(".moves button"), ["ask(1)", "leave(2)"])
        self.assertEqual(len(page.texts(".moves :focus")), 1)
        page.press("ArrowLeft")
        page.activate("enter(0)")
        self.assertEqual(page.texts(".steps b"), ["start", "ask(0)", "ask(2)", "enter(0)"])
        page.activate("Whole")
        self.assertIn("phase = [Busy, Idle, Waiting]", page.texts(".node.here")[0])

    def test_several_starts_a_loop_and_an_error(self):
        self.write("var b: bool\naction flip { b = not b }\nfair flip\nltl settles: eventually(always(b))\n",
                   "specs/a.vet")
        self.write("var n: 0..1\ninit(k: 0..1) { n = k }\naction up { n += 1 }\n", "specs/b.vet")
        self.write("var n: nothing\n", "specs/c.vet")
        self.open("check", self.folder / "specs", code=2)
        page = self.page
        self.assertEqual(page.texts("nav .badge"), ["error", "violated", "violated"])
        page.evaluate("document.querySelector('#model0').scrollIntoView()")
        page.press("End", "ArrowRight")
        self.assertIn("for ever", page.texts("#model0 .aside")[-1])
        at, end = re.fullmatch(r"Step (\d) of (\d): flip", page.texts("#model0 .status")[0]).groups()
        self.assertLess(at, end)
        page.evaluate("document.querySelector('#model1 .tabs :last-child').focus()")
        page.press("Enter")
        page.activate("start with n = 1")
        page.activate("up")
        self.assertIn("outside 0..1", page.texts("#model1 .failed")[0])
        self.assertEqual(page.texts("#model1 .moves"), ["The run has ended at an error."])

    def test_no_label_covers_another(self):
        page = self.page
        self.open("graph", "models/lock.vet")
        page.click(".kinds button", "Whole")
        self.assert_apart(".edge text, .node text", least=80)
        self.assertEqual(page.texts(".edge:has(text) ~ .edge path"), [])
        self.open("graph", "models/microwave.vet", "--view", "mode, door_open, display[3]")
        self.assertIn("press(7)", page.texts(".nearby .out .label"))
        for size in DESKTOP, PHONE:
            page.resize(*size)
            page.click(".nearby .out button", "display[3] = ")
            self.assert_apart(".nearby :is(.label, .values, button, h3)", least=40)
            self.assert_fits_the_window()
        page.click(".kinds button", "Whole")
        self.assert_apart(".edge text, .node text", least=150)

    def test_play_goes_on_from_a_state_that_is_clicked_or_found(self):
        self.open("graph", self.write(GRID), "-DN=10")
        page = self.page
        self.find("y=10, x = 1")
        self.assertEqual(page.texts(".state td")[0][0], "1")
        self.assertEqual(page.texts(".nearby .values"), ["x = 1\ny = 10"])
        self.assertEqual((len(page.texts(".steps b")), page.texts(".moves button")), (12, ["right"]))
        self.assertEqual(sorted(page.texts(".nearby .in li")), ["rightx = 0", "upy = 9"])
        self.assertEqual(page.texts(".nearby .out li"), ["rightx = 2"])
        page.click(".kinds button", "Whole")
        page.click(".node", "x = 3\ny = 4")
        self.assertEqual((len(page.texts(".edge.near")), len(page.texts(".steps b"))), (4, 8))
        page.click(".moves button", "up")
        self.assertIn("x = 3\ny = 5", page.texts(".node.here")[0])
        self.find("z")
        self.assertEqual(page.texts(".found"), ["No state has that."])

    def test_a_large_diagram_shows_its_start_and_zooms_in_place(self):
        self.open("graph", self.write(GRID))
        page = self.page
        self.assert_in_sight(".nearby .here.initial .values")
        page.click(".kinds button", "Whole")
        self.assertEqual(len(page.texts(".node")), 289)
        self.assert_in_sight(".node.here")
        self.find("x = 8, y = 8")
        before = page.boxes(".node.here")[0]
        page.click(".zoom .in")
        page.click(".zoom .in")
        page.evaluate("new Promise(done => setTimeout(() => requestAnimationFrame(done), 200))")
        after = page.boxes(".node.here")[0]
        self.assertAlmostEqual((after[2] - after[0]) / (before[2] - before[0]), 2.25, delta=0.05)
        for then, now in zip(middle(before), middle(after)):
            self.assertAlmostEqual(then, now, delta=3)

    def test_a_graph_too_large_to_lay_out_has_neighbourhoods(self):
        self.open("graph", self.write(GRID), "-DN=40")
        self.assertEqual(self.page.texts(".kinds button"), ["Nearby"])
        self.find("x = 40, y = 39")
        self.assertEqual(self.page.texts(".nearby .out li"), ["upy = 40"])

    def test_the_current_node_and_the_changes_stay_in_sight(self):
        spare = "".join(f"var spare{number}: bool\n" for number in range(30))
        self.open("check", self.write(f"var flag: bool\n{spare}var n: 0..30\ninvariant low: n < 30\n"
                                      "action up when n < 30 { n += 1; if n % 3 == 0 { flag = not flag } }\n"),
                  "--view=n", code=1)
        self.page.click(".kinds button", "Whole")
        for keys in ["ArrowRight"], ["End"], ["ArrowLeft"], ["Home", "ArrowRight", "ArrowRight", "ArrowRight"]:
            self.page.press(*keys)
            self.assert_in_sight(".node.here", ".changed mark", ".changed:not(:has(~ .changed)) mark", ".status",
                                 ".steps [aria-current]")

    def test_a_folder_starts_with_what_fails_and_keys_act_on_the_run_in_sight(self):
        for name, bound in ("a", 9), ("b", 2), ("c", 3):
            self.write(f"var n: 0..3\naction up {{ n = (n + 1) % 4 }}\ninvariant low: n < {bound}\n",
                       f"specs/{name}.vet")
        self.open("check", self.folder / "specs", code=1)
        page = self.page
        for selector in "nav a", "h2":
            self.assertEqual([re.search(r"(\w)\.vet", text)[1] for text in page.texts(selector)], ["b", "c", "a"])
        self.assertEqual(page.texts("nav .why")[0], "low is violated after 2 steps: n is 2")
        page.click("#model1 .next")
        page.evaluate("document.querySelector('#model2').scrollIntoView(); scrollBy(0, -100)")
        page.press("End")
        self.assertEqual(page.texts(".status")[:2], ["Step 1 of 2: up", "Step 3 of 3: up"])
        page.resize(*PHONE)
        self.assert_fits_the_window()

    def test_a_run_that_stops_and_a_step_that_is_an_error(self):
        self.open("check", self.write("var n: 0..1\naction up { n += 1 }\nltl rises: eventually(n == 1)\n"), code=1)
        page = self.page
        page.press("End")
        self.assertIn("outside 0..1", page.texts(".node.fault.here")[0])
        self.assertEqual(page.texts(".pane:has(.state) :is(h3, td)"), ["State before the error", "1"])
        page.click(".tabs button", "rises")
        self.assertIn("by a run that stops after 0 steps", page.texts(".message")[0])
        self.assertEqual(page.texts(".steps .aside"), ["the run stops here"])

    @large
    def test_a_loop_in_a_very_long_run(self):
        self.open("check", self.write("var n: 0..5000\naction up { n = if n < 5000 then n + 1 else 2500 }\nfair up\n"
                                      "ltl settles: eventually(always(n == 0))\n"), code=1)
        page = self.page
        self.assertEqual(page.texts(".steps .aside"), ["… 1500 more", "the loop starts here", "… 1499 more",
                                                       "back in state 2500, and round again for ever"])
        page.press("End", "ArrowRight")
        self.assertEqual((page.texts(".status"), page.texts(".state mark")), (["Step 2501 of 5001: up"], ["2501"]))

    def test_a_sequence_diagram(self):
        self.open("check", self.write(PING), code=1)
        page = self.page
        self.assertEqual(page.texts(".lane"), ["client(0)", "client(1)", "server", "not received"])
        for size in PHONE, DESKTOP:
            page.resize(*size)
            self.assert_fits_the_window()
            self.assert_apart(".sequence :is(.arrow, .event, .aside)", least=8)
        lanes = [middle(box)[0] for box in page.boxes(".lane")]
        ends = [[min(range(4), key=lambda lane: abs(lanes[lane] - x)) for x in box[::2]]
                for box in page.boxes(".arrow")]
        self.assertEqual(ends, [[0, 2], [1, 3], [1, 2]])
        self.assertEqual(page.texts(".leftwards"), ["Pong, from step 2"])
        page.click(".event", "serve")
        self.assertIn("server.serve", page.texts(".status")[0])

    def test_light_and_dark_can_both_be_read(self):
        self.open("check", "models/jugs.vet", code=1)

        def lightness(selector, part):
            return luminance(self.page.evaluate(f"getComputedStyle(document.querySelector('{selector}')).{part}"))

        for scheme in "light", "dark":
            self.page.prefer(scheme)
            paper = lightness("body", "backgroundColor")
            self.assertEqual(paper > 0.5, scheme == "light")
            for selector, part in [(".holds", "color"), (".violated", "color"), (".quiet", "color"), (".why", "color"),
                                   (".edge text", "fill"), (".edge path", "stroke")]:
                darker, lighter = sorted([paper, lightness(selector, part)])
                self.assertGreater((lighter + 0.05) / (darker + 0.05), 4.5, (scheme, selector))
        self.page.activate("Light or dark")
        self.assertGreater(lightness("body", "backgroundColor"), 0.5)

    def test_text_stays_text(self):
        spec = self.write(f"var n: 0..1\naction up {{ n = 1 - n }}\n/// {MARKUP}\ninvariant größe: n < 1\n",
                          "<b>&'é'.vet")
        self.open("check", spec, self.write(drawing(MARKUP), "drawing.json"), code=1)
        page = self.page
        self.assertEqual(page.texts("img, h2 b"), [])
        self.assertIn(str(spec), page.texts("h2")[0])
        self.assertIn(MARKUP, page.texts(".verdicts .quiet"))
        self.assertIn(f"/// {MARKUP}", page.texts(".source div"))
        self.assertIn(f"e {MARKUP}", [text.strip() for text in page.texts(".edge text")])
        self.assertIn(f"e {MARKUP}", page.texts(".moves button"))
        page.click("#model1 .kinds button", "Nearby")
        self.assertIn(f"e {MARKUP}", "".join(page.texts(".nearby .label")))
        self.assertEqual(page.texts("img"), [])
