"""The HTML pages, in a browser and by keyboard. With VERVET_SCREENSHOTS set, each test leaves a picture there."""
import os
import re
import shutil
import unittest
from pathlib import Path

from browser import Browser
from support import Case, vervet
from test_graph import drawing

MARKUP = "</script><img src=x onerror=document.title='run'><!-- &amp; \"é\""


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

    def test_stepping_through_a_counterexample(self):
        self.open("check", "specs/microwave.vet", "-DBORROW_BUG=true", code=1)
        page = self.page
        self.assertEqual(page.texts("tr:has(.violated) th"), ["tick_takes_one_second"])
        self.assertEqual(len(page.texts("svg .node")), 5)
        self.assertIn("step tick_takes_one_second", page.texts(".source [aria-current]")[0])
        page.press("ArrowRight", "ArrowRight")
        self.assertEqual(page.texts(".status"), ["Step 2 of 6: press(0)"])
        self.assertEqual((page.texts(".changed th"), page.texts(".state mark")), (["display"], ["1", "0"]))
        page.press("End", "ArrowLeft")
        self.assertEqual(page.texts(".state mark"), ["Cooking"])
        self.assertIn("mode = Cooking", page.texts(".node.here")[0])
        page.activate("Next →")
        self.assertEqual(page.texts(".path"), ["models/microwave.vet"])
        lines = page.texts(".source [aria-current]")
        self.assertEqual((lines[0], lines[-1]), ("action tick when mode == Cooking {", "}"))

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
        self.assertIn("phase = [Busy, Idle, Waiting]", page.texts(".node.here")[0])

    def test_several_starts_a_loop_and_an_error(self):
        self.write("var b: bool\naction flip { b = not b }\nfair flip\nltl settles: eventually(always(b))\n",
                   "specs/a.vet")
        self.write("var n: 0..1\ninit(k: 0..1) { n = k }\naction up { n += 1 }\n", "specs/b.vet")
        self.write("var n: nothing\n", "specs/c.vet")
        self.open("check", self.folder / "specs", code=2)
        page = self.page
        self.assertEqual(page.texts("nav .badge"), ["violated", "violated", "error"])
        page.press("End", "ArrowRight")
        self.assertIn("for ever", page.texts("#model0 .aside")[-1])
        at, end = re.fullmatch(r"Step (\d) of (\d): flip", page.texts("#model0 .status")[0]).groups()
        self.assertLess(at, end)
        page.evaluate("document.querySelector('#model1 .tabs :last-child').focus()")
        page.press("Enter")
        page.activate("start with n = 1")
        page.activate("up")
        self.assertIn("outside 0..1", page.texts("#model1 .failed")[0])
        self.assertEqual(page.texts("#model1 .moves"), ["No action is enabled here."])

    def test_light_and_dark_can_both_be_read(self):
        self.open("check", "models/jugs.vet", code=1)

        def lightness(selector, part):
            return luminance(self.page.evaluate(f"getComputedStyle(document.querySelector('{selector}')).{part}"))

        for scheme in "light", "dark":
            self.page.prefer(scheme)
            paper = lightness("body", "backgroundColor")
            self.assertEqual(paper > 0.5, scheme == "light")
            for selector, part in [(".holds", "color"), (".violated", "color"), (".quiet", "color"), ("td", "color"),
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
