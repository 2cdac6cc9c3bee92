"""A mistake with the C++ library is one short compile error, which says what to write."""
import re
import subprocess
import unittest

from support import BUILD, ROOT, SANITIZED, Case

PRELUDE = """#include <vervet/vervet.hpp>
struct Oven { int heat = 0; };
class Closed { std::string text_; };
vervet::Machine<Oven> oven;
auto make = [] { return Oven(); };
vervet::Commands commands(make, &Oven::heat);
"""
MISTAKES = {
    "a state must be copyable": "vervet::Machine<Closed> m; m.action(\"a\").does([](Closed&) {}); (void)check(m);",
    "an effect takes (State&), by reference": 'oven.action("a").does([](Oven o) { ++o.heat; });',
    "one argument for each domain": 'oven.action("a", vervet::range(0, 9)).does([](Oven&) {});',
    "a guard takes (const State&)": 'oven.action("a").when([](Oven& o) { return ++o.heat; }).does([](Oven&) {});',
    "each parameter is a domain": 'oven.action("a", 5).does([](Oven&) {});',
    "a predicate takes (const State&)": 'oven.invariant("a", [](const Oven&) {});',
    "'expects' takes": 'commands.command("a").expects([](auto n) { ++n; }).does([](Oven&) {});',
    "must be followed by a function": 'oven.invariant("a");',
    "the ends of a range": "enum class E { A }; (void)vervet::range(E::A, 3);",
    "a view takes": "(void)vervet::View(oven, [](const Oven&) {});",
    "'show' takes": 'oven.show("a", [](const Oven&) {});',
    "a fixture's factory": "vervet::Fixture fixture(oven, Oven());",
    "an action's result": 'oven.action("a").does([](Oven&) { return std::make_unique<int>(); });',
    "a step property takes": 'oven.step("a", [](const Oven&) { return true; });',
    "a start takes": "oven.start(vervet::range(0, 9), [] { return Oven(); });",
    "comparable with ==": 'vervet::Fixture(oven, make).compare("a", &Oven::heat, [](const Oven& o) { return o; });',
    "each parameter is a generator": 'commands.command("a", vervet::range(0, 9)).does([](Oven&, int) {});',
    "must return the one to compare": 'commands.command("a").expects([](int&) { return 1; }).does([](Oven&) {});',
}


@unittest.skipIf(SANITIZED, "it runs only the compiler")
class Misuse(Case):
    def test_each_mistake_is_one_error(self):
        compiler = re.search(r"^CMAKE_CXX_COMPILER:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)[1]
        functions = [f"void mistake{number}() {{ {code} }}\n" for number, code in enumerate(MISTAKES.values())]
        source = self.write(PRELUDE + "".join(functions), "mistakes.cpp")
        run = subprocess.run([compiler, "-std=c++20", "-fsyntax-only", "-I", ROOT / "checker/api/include", source],
                             check=False, capture_output=True, encoding="utf-8")
        errors = re.findall(r"error: (.*)", run.stderr)
        self.assertEqual(len(errors), len(MISTAKES), run.stderr)
        for advice in MISTAKES:
            self.assertTrue(any(advice in error for error in errors), advice)
        # Compilers differ in how much of the source they quote.
        self.assertLess(len(re.findall(r"^(?! +\d* \|).+", run.stderr, re.M)), 10 * len(MISTAKES), run.stderr)
