"""The TextMate grammar, whose patterns keep to what Python's regular expressions share with Oniguruma's."""
import json
import re
import unittest

from support import ROOT

GRAMMAR = json.loads((ROOT / "editors" / "vscode" / "vervet.tmLanguage.json").read_text())


def scopes(line):
    """As an editor does it: the match that starts first wins, and of those the first pattern."""
    found, position = {}, 0
    while matches := [(match, rule) for rule in GRAMMAR["patterns"]
                      if (match := re.compile(rule.get("match", rule.get("begin"))).search(line, position))]:
        match, rule = min(matches, key=lambda pair: pair[0].start())
        for group, capture in rule.get("captures", {"0": rule}).items():
            found[match[int(group)].strip()] = capture["name"].split(".")[0]
        position = match.end()
    return found


class Grammar(unittest.TestCase):
    def test_a_declaration(self):
        self.assertEqual(scopes('action go(s: set of 0..9) when not len(s) // "if"'), {
            "action": "storage", "go": "entity", "set": "support", "of": "support", "0": "constant", "..": "keyword",
            "9": "constant", "when": "keyword", "not": "keyword", "len": "support", '// "if"': "comment"})

    def test_expectations(self):
        self.assertEqual(scopes("expect vacuous initially empty"),
                         {"expect vacuous initially": "storage", "empty": "entity"})
        self.assertEqual(scopes("expect violated deadlock"), {"expect violated deadlock": "storage"})
        self.assertEqual(scopes("expect disabled go(let w)"), {"expect disabled": "storage", "let": "storage"})

    def test_words_that_are_not_reserved_can_be_names(self):
        self.assertEqual(scopes("  step = count + set"), {"=": "keyword", "+": "keyword"})
        self.assertEqual(scopes("when on and ready"), {"when": "keyword", "and": "keyword"})
        self.assertEqual(scopes("  loop = match + await + clock + bag"), {"=": "keyword", "+": "keyword"})

    def test_processes_time_and_annotations(self):
        self.assertEqual(scopes("urgent action go(c: channel[N] of clock) assume b urgent when m is A"), {
            "urgent action": "storage", "go": "entity", "channel": "support", "of": "support", "clock": "support",
            "assume": "keyword", "urgent": "keyword", "when": "keyword", "is": "keyword"})
        self.assertEqual(scopes("@weight loop { match m { A => await at(p)"), {
            "@weight": "entity", "loop": "keyword", "match": "keyword", "=>": "keyword", "await": "keyword",
            "at": "support"})
