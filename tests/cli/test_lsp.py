"""`vervet lsp`, through the messages that an editor sends."""
import json
import queue
import random
import re
import subprocess
import threading

from support import ROOT, VERVET, Case, large

EDITOR = {"textDocument": {"inlayHint": {}, "hover": {"contentFormat": ["markdown"]},
                           "documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}}
MODULE = 2
OVEN = """\
/// How hot it *can* get.
const TOP = 1 + 2
enum Mode { Off, On }
record Dial { level: 0..TOP, lit: bool }
var mode: Mode
var dial: Dial
def is_hot() = dial.level == TOP
action heat(by: 1..1) when not is_hot() { dial.level += by; mode = On }
action reset { dial = Dial(level: 0); mode = Off }
action melt when dial.level > 1 and mode == Off { mode = On }
invariant in_range: dial.level <= TOP
invariant stays_cool: not is_hot()
reachable warm: dial.level == 1
"""


def position(text, offset):
    lines = text[:offset].split("\n")
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def offset(text, place):
    lines = text.split("\n")
    before = lines[place["line"]].encode("utf-16-le")[:2 * place["character"]].decode("utf-16-le")
    return sum(len(line) + 1 for line in lines[:place["line"]]) + len(before)


def covered(text, span):
    return text[offset(text, span["start"]):offset(text, span["end"])]


def edited(text, edits):
    for edit in sorted(edits, key=lambda edit: -offset(text, edit["range"]["start"])):
        text = text[:offset(text, edit["range"]["start"])] + edit["newText"] + text[offset(text, edit["range"]["end"]):]
    return text


class Editor:
    def __init__(self, folder):
        self.server = subprocess.Popen([VERVET, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.folder, self.texts, self.diagnostics, self.replies, self.others = folder, {}, {}, {}, []
        self.inbox, self.count = queue.Queue(), 0
        self.reader = threading.Thread(target=self.read)
        self.reader.start()

    def read(self):
        while header := self.server.stdout.readline():
            self.server.stdout.readline()
            self.inbox.put(json.loads(self.server.stdout.read(int(header.split(b":")[1]))))
        self.inbox.put(None)

    def close(self):
        self.server.stdin.close()
        code = self.server.wait(60)
        self.reader.join()
        self.server.stdout.close()
        return code

    def write(self, data):
        self.server.stdin.write(data)
        self.server.stdin.flush()

    def send(self, body):
        body = body if isinstance(body, bytes) else json.dumps({"jsonrpc": "2.0", **body}).encode()
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def start_request(self, method, parameters):
        self.count += 1
        self.send({"id": self.count, "method": method, "params": parameters})
        return self.count

    def reply_to(self, number):
        while number not in self.replies:
            message = self.inbox.get(timeout=120)
            assert message is not None, "the server has ended"
            if message.get("method") == "textDocument/publishDiagnostics":
                self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
            elif "method" in message:
                self.others.append(message)
            else:
                self.replies[message["id"]] = message
        return self.replies.pop(number)

    def request(self, method, parameters=None):
        reply = self.reply_to(self.start_request(method, parameters))
        return reply["result"] if "result" in reply else reply["error"]

    def uri(self, name):
        return (self.folder / name).as_uri()

    def type(self, text, name="model.vet"):
        document = {"uri": self.uri(name), "version": self.count}
        if name in self.texts:
            self.send({"method": "textDocument/didChange",
                       "params": {"textDocument": document, "contentChanges": [{"text": text}]}})
        else:
            self.send({"method": "textDocument/didOpen", "params": {"textDocument": {**document, "text": text}}})
        self.texts[name] = text

    def ask(self, method, at="", name="model.vet", **more):
        """`at` is the text that starts at the cursor, or its offset."""
        cursor = position(self.texts[name], at if isinstance(at, int) else self.texts[name].index(at))
        document = {"uri": self.uri(name)}
        return self.request(f"textDocument/{method}", {"textDocument": document, "position": cursor, **more})

    def verdicts(self, name="model.vet"):
        """Waits for the check."""
        return {hint["position"]["line"] + 1: hint["label"] for hint in self.ask("inlayHint", name=name)}

    def problems(self, name="model.vet"):
        self.request("$/nothing")
        text = self.texts[name] if name in self.texts else (self.folder / name).read_text()
        return [(covered(text, entry["range"]), entry["message"]) for entry in self.diagnostics[self.uri(name)]]


class Served(Case):
    def start(self, capabilities=EDITOR, seconds=100):
        editor = Editor(self.folder)
        self.addCleanup(editor.close)
        self.capabilities = editor.request("initialize", {
            "rootUri": self.folder.as_uri(), "capabilities": capabilities,
            "initializationOptions": {"checkSeconds": seconds}})["capabilities"]
        return editor


class Errors(Served):
    def test_columns_count_utf16_units(self):
        editor = self.start(seconds=0)
        editor.type("var 𝒙: bool\naction go { /* 😀é */ 𝒙 = 𝒙y }", "é 100%.vet")
        self.assertEqual([place for place, _ in editor.problems("é 100%.vet")], ["𝒙y"])
        start = {"line": 1, "character": 30}
        editor.send({"method": "textDocument/didChange", "params": {
            "textDocument": {"uri": editor.uri("é 100%.vet"), "version": 2},
            "contentChanges": [{"range": {"start": {**start, "character": 29}, "end": start}, "text": ""}]}})
        self.assertEqual(editor.problems("é 100%.vet"), [])

    def test_a_half_written_file_keeps_its_other_errors_and_its_names(self):
        editor = self.start(seconds=0)
        editor.type("var level: 0..3\r\naction up { level = level + }\r\ninvariant low: levl < 3")
        self.assertEqual(editor.problems(), [("}", "expected an expression, found '}'"),
                                             ("levl", "unknown name 'levl'\ndid you mean 'level'?")])
        self.assertEqual(editor.ask("definition", "level +")["range"]["start"], {"line": 0, "character": 4})

    def test_imports_follow_the_unsaved_text(self):
        self.write("const N = nope\n", "parts/base.vet")
        editor = self.start(seconds=0)
        editor.type('import "parts/base.vet"\nvar x: 0..N')
        self.assertEqual(editor.problems(), [('"parts/base.vet"', "base.vet:1: unknown name 'nope'")])
        self.assertEqual([place for place, _ in editor.problems("parts/base.vet")], ["nope"])
        editor.type("const N = 2\n", "parts/base.vet")
        self.assertEqual((editor.problems(), editor.problems("parts/base.vet")), ([], []))
        editor.type("const LIMIT = 2\n", "parts/base.vet")
        self.assertEqual([place for place, _ in editor.problems()], ["N"])
        for name in ("model.vet", "parts/base.vet"):
            editor.send({"method": "textDocument/didClose", "params": {"textDocument": {"uri": editor.uri(name)}}})
        self.assertEqual((editor.problems(), editor.problems("parts/base.vet")), ([], []))

    def test_an_error_that_needs_a_compiled_constant_comes_with_the_check(self):
        editor = self.start(seconds=0)
        editor.type("const TOP = sum(i for i in 0..3)\nvar x: 7..TOP")
        editor.verdicts()
        self.assertEqual(editor.problems(), [("7..TOP", "the range 7..6 has no values")])


class Checking(Served):
    def test_verdicts_counterexamples_and_dead_actions(self):
        editor = self.start()
        editor.type(OVEN)
        self.assertNotIn("codeLensProvider", self.capabilities)
        self.assertEqual(editor.verdicts(), {1: "violated: 4 states", 11: "holds", 12: "violated after 3 steps",
                                             13: "holds in 1 step"})
        violated, vacuous, faded = editor.diagnostics[editor.uri("model.vet")]
        self.assertEqual([covered(OVEN, entry["range"]) for entry in (violated, vacuous, faded)],
                         ["stays_cool", "melt", OVEN.split("\n")[9]])
        self.assertEqual((violated["severity"], vacuous["severity"], faded["tags"]), (1, 2, [1]))
        self.assertIn("   3  heat(1)    dial.level = 3", violated["message"])
        self.assertEqual([covered(OVEN, step["location"]["range"]) for step in violated["relatedInformation"][1:]],
                         ["heat"] * 3)
        editor.type(OVEN.replace("invariant stays_cool", "expect violated invariant stays_cool"))
        self.assertEqual(editor.verdicts()[12], "violated, as expected")
        self.assertNotIn("stays_cool", dict(editor.problems()))

    def test_an_editor_without_inlay_hints_gets_lenses(self):
        editor = self.start({"workspace": {"codeLens": {"refreshSupport": True}}})
        editor.type("var x: 0..1\naction up { x += 1 }\ninvariant small: x < 2")
        self.assertIn("codeLensProvider", self.capabilities)
        self.assertEqual(editor.ask("codeLens")[0]["command"]["title"], "violated: 2 states")
        (place, message), = editor.problems()
        self.assertEqual((place, message.split("\n")[0]), ("x", "errors: violated after 2 steps"))
        self.assertEqual([message["method"] for message in editor.others], ["workspace/codeLens/refresh"])

    def test_a_verdict_names_its_assumptions(self):
        editor = self.start()
        editor.type("var x: 0..9\naction up { x += 1 }\nassume low: x < 2")
        self.assertEqual(editor.verdicts(), {1: "holds: 2 states; cut by assumptions: low (1 step)"})

    def test_a_change_on_the_disk_is_noticed_without_a_message(self):
        self.write("const N = 2", "base.vet")
        editor = self.start()
        editor.type('import "base.vet"\nvar x: bool\naction go { x = not x }\ninvariant small: N < 3')
        self.assertEqual(editor.verdicts()[4], "holds")
        self.write("const N = 20", "base.vet")
        while "small: violated" not in str(editor.inbox.get(timeout=60)):
            pass
        self.write("const N = 1", "base.vet")
        self.assertEqual(editor.verdicts()[4], "holds")

    def test_an_error_in_an_import_withdraws_the_verdicts_of_its_importers(self):
        editor = self.start({**EDITOR, "workspace": {"inlayHint": {"refreshSupport": True}}})
        editor.type("const N = 2", "base.vet")
        editor.type('import "base.vet"\nvar x: bool\naction go { x = not x }')
        self.assertEqual((editor.verdicts(), editor.verdicts("base.vet")), ({1: "holds: 2 states"}, {}))
        editor.problems()
        editor.others.clear()
        editor.type("const N =", "base.vet")
        self.assertEqual(editor.verdicts(), {})
        self.assertEqual([message["method"] for message in editor.others], ["workspace/inlayHint/refresh"])

    def test_no_verdict_is_given_for_a_text_that_the_editor_no_longer_has(self):
        editor = self.start()
        model = "var x: bool\naction go { x = not x }\ninvariant i: "
        editor.type(model + "true")
        editor.type("// half of a pair: \ud83d, and 😀 \\ud83d\n" + model + "x")
        self.assertEqual(editor.verdicts()[4], "violated after 0 steps")
        editor.type(model + "true")
        editor.send({"method": "textDocument/didChange", "params": {
            "textDocument": {"uri": editor.uri("model.vet")}, "contentChanges": [{"range": 3, "text": "not "}]}})
        self.assertEqual([label[:12] for label in editor.verdicts().values()], ["not checked:"])
        self.assertIn("could not be read", editor.ask("formatting")["message"])
        editor.type(model + "true")
        self.assertEqual(editor.verdicts()[3], "holds")

    def test_an_edit_cancels_a_check_that_would_not_end(self):
        editor = self.start(seconds=10_000)
        editor.type("var x: bool\naction go { var n = 0\n"
                    "for i in 0..2000000000 { for j in 0..i { n = (n * 3 + j) % 7 } }; x = n > 3 }")
        question = {"textDocument": {"uri": editor.uri("model.vet")}}
        first, second = (editor.start_request("textDocument/inlayHint", question) for _ in range(2))
        editor.send({"method": "$/cancelRequest", "params": {"id": first}})
        self.assertEqual(editor.reply_to(first)["error"]["code"], -32800)
        threading.Event().wait(0.6)
        self.assertIn("var x: bool", editor.ask("hover", "x:")["contents"]["value"])
        editor.type("var x: bool\naction go { x = not x }")
        self.assertEqual(editor.reply_to(second)["error"]["code"], -32801)
        self.assertEqual(editor.verdicts(), {1: "holds: 2 states"})

    @large
    def test_a_model_too_large_for_the_budget_is_incomplete(self):
        editor = self.start(seconds=1)
        editor.type("var x: array[40] of bool\naction flip(i: 0..39) { x[i] = not x[i] }\n"
                    "invariant some: count(b for b in x) <= 40")
        self.assertTrue(editor.verdicts()[1].startswith("incomplete: "))
        self.assertEqual(editor.problems(), [])


class Navigation(Served):
    def test_hover_definition_outline_and_formatting(self):
        editor = self.start(seconds=0)
        editor.type(OVEN)
        hovers = {at: editor.ask("hover", at)["contents"]["value"].removeprefix("```vervet\n").removesuffix("\n```")
                  for at in ("TOP\naction", "dial.level +=", "level +=", "by;", "is_hot() {", "On }\naction r", "heat")}
        self.assertEqual(list(hovers.values()), [
            "const TOP: int = 3\n```\n\nHow hot it \\*can\\* get.", "var dial: Dial", "level: 0..3", "by: 1..1",
            "def is_hot() -> bool", "Mode.On", "action heat(by: 1..1)"])
        self.assertIsNone(editor.ask("hover", "when"))
        self.assertEqual(editor.ask("definition", "level: 0)")["range"]["start"],
                         position(OVEN, OVEN.index("level")))
        outline = editor.ask("documentSymbol")
        self.assertEqual([entry["name"] for entry in outline[:4] + outline[2]["children"]],
                         ["TOP", "Mode", "Dial", "mode", "level", "lit"])
        self.assertEqual(editor.ask("formatting"), [])
        editor.type("var  𝒙:bool")
        self.assertEqual(edited("var  𝒙:bool", editor.ask("formatting")), "var 𝒙: bool\n")
        editor.type("\ufeffvar  x:bool")
        self.assertEqual(edited("\ufeffvar  x:bool", editor.ask("formatting")), "var x: bool\n")
        editor.type("var  x:")
        self.assertEqual(editor.ask("formatting"), [])

    def test_references_and_rename_reach_importers_that_are_not_open(self):
        self.write(OVEN, "models/oven.vet")
        spec = 'import "../models/oven.vet"\nconst LIMIT = 1\nstep up on heat(n): dial.level == old(dial.level) + n\n'
        self.write(spec, "specs/oven.vet")
        self.write("record Dial { level: bool }", "specs/unrelated.vet")
        editor = self.start(seconds=0)
        editor.type(OVEN, "models/oven.vet")
        uses = editor.ask("references", "level", "models/oven.vet", context={"includeDeclaration": False})
        self.assertEqual(len(uses), OVEN.count("level") - 1 + 2)
        changes = editor.ask("rename", "level", "models/oven.vet", newName="heat_level")["changes"]
        self.assertEqual(len(changes), 2)
        for name, text in (("models/oven.vet", OVEN), ("specs/oven.vet", spec)):
            self.assertEqual(edited(text, changes[editor.uri(name)]), text.replace("level", "heat_level"))
        for at, name, why in (("TOP", "LIMIT", "already declared"), ("by", "mode", "already declared"),
                              ("by", "if", "cannot be a name"), ("by", "a b", "cannot be a name"),
                              ("when", "x", "no name here")):
            self.assertIn(why, editor.ask("rename", at, "models/oven.vet", newName=name)["message"])

    def test_a_dotted_name_with_spaces_is_renamed(self):
        self.write("var level: bool", "tank.vet")
        editor = self.start(seconds=0)
        text = 'import "tank.vet" as left\ninvariant i: not left /* . */ . level'
        editor.type(text)
        changes = editor.ask("rename", "level", newName="full")["changes"]
        self.assertEqual(edited(text, changes[editor.uri("model.vet")]), text.replace("level", "full"))

    def test_a_rename_that_would_capture_a_name_is_refused(self):
        editor = self.start(seconds=0)
        editor.type("def twice(n: int) = 2 * n\ninvariant i: twice(1) > abs(1)")
        self.assertIn("another meaning", editor.ask("rename", "twice", newName="abs")["message"])

    @large
    def test_declared_names_of_our_models_can_be_renamed(self):
        editor = self.start(seconds=0)
        names = ("raft.vet", "treiber_stack.vet", "crossing.vet", "connection.vet", "endpoint.vet", "segments.vet",
                 "cache.vet", "map.vet")
        for name in names:
            self.write((ROOT / "models" / name).read_text(), name)
        choices = random.Random(1)
        for name in names:
            text = (self.folder / name).read_text()
            editor.type(text, name)
            entries = [entry for top in editor.ask("documentSymbol", name=name) for entry in (top, *top["children"])]
            entries = [entry for entry in entries if entry["kind"] != MODULE]
            for entry in choices.sample(entries, min(len(entries), 4)):
                with self.subTest(file=name, name=entry["name"]):
                    answer = editor.ask("rename", offset(text, entry["selectionRange"]["start"]), name, newName="Fresh")
                    self.assertIn(editor.uri(name), answer.get("changes", answer))

    def test_completion_in_half_written_text(self):
        editor = self.start(seconds=0)
        head = OVEN[:OVEN.index("action melt")]
        for typed, wanted, unwanted in (
                ("action a { dial.|", "level lit", "mode if"),
                ("action a { if dial.l| }\nvar later: bool", "level lit", "mode"),
                ("action a(n: 0..1) { for i in 0..1 { let gone = 1 }\n"
                 "for j in 0..1 { let k = j; mode = |\nvar later: bool",
                 "n j k mode On is_hot len", "i gone later heat always"),
                ("invariant p: all(d.| for d in [dial])", "level", "dial"),
                ("action a when Mode.|", "On Off", "level"),
                ("action a { match mode { |", "On Off", "dial"),
                ("action a { dial = Dial(|", "level: lit:", "heat"),
                ("var v: |", "Dial Mode bool TOP", "mode On"),
                ("fair |\naction later { }", "heat reset later", "mode"),
                ("ltl p: always(taken(|", "heat", "mode"),
                ("ltl p: |", "leads_to mode", "AG let"),
                ("var q: channel[1] of bool\naction a { q.|", "send receive", "push"),
                ("process w { one: mode = On; two: mode = Off }\nfair w.|", "one two", "mode"),
                ("inv|", "invariant action", "mode"),
                ("// dial.|", "", "level invariant")):
            with self.subTest(typed=typed):
                editor.type(head + typed.replace("|", ""))
                labels = {item["label"] for item in editor.ask("completion", len(head) + typed.index("|"))}
                self.assertEqual((set(wanted.split()) - labels, set(unwanted.split()) & labels), (set(), set()))


class Protocol(Served):
    def test_the_order_of_a_session(self):
        editor = Editor(self.folder)
        self.assertEqual(editor.request("shutdown")["code"], -32002)
        editor.request("initialize", {"capabilities": {}})
        self.assertEqual(editor.request("initialize", {})["code"], -32600)
        self.assertIsNone(editor.request("shutdown"))
        self.assertEqual(editor.request("textDocument/hover")["code"], -32600)
        editor.send({"method": "exit"})
        self.assertEqual((editor.server.wait(60), editor.close()), (0, 0))
        self.assertEqual(self.start().close(), 1)

    def test_a_bad_message_never_ends_the_server(self):
        editor = self.start(seconds=0)
        editor.type("var x: bool")
        for body, code in ((b"{", -32700), (b"", -32700), (b"\xff", -32700), (b"[" * 10_000, -32700), (b"[]", -32600),
                           (b"7", -32600), (b'{"id": {}, "method": "a"}', -32600), (b'{"method": 3}', -32600)):
            editor.send(body)
            self.assertEqual(editor.reply_to(None)["error"]["code"], code, body)
        for header in (b"nonsense\r\n\r\n", b"Content-Length: -1\r\n\r\n{}", b"Content-Length: 99999999999999\r\n\r\n"):
            editor.write(header)
            self.assertEqual(editor.reply_to(None)["error"]["code"], -32700)
        document = {"uri": editor.uri("model.vet")}
        for parameters in (None, [], {"textDocument": 1}, {"textDocument": {"uri": "file:///not/open"}},
                           {"textDocument": document, "position": {"line": -1, "character": 0}}):
            self.assertEqual(editor.request("textDocument/hover", parameters)["code"], -32602)
            editor.send({"method": "textDocument/didChange", "params": parameters})
        past_the_end = {"textDocument": document, "position": {"line": 9, "character": 9}}
        self.assertIsNone(editor.request("textDocument/hover", past_the_end))
        self.assertEqual(editor.request("no/such/method")["code"], -32601)
        editor.type("var x: \0")
        self.assertEqual([message.split("\n")[0] for _, message in editor.problems()], ["this is not UTF-8 text"])
        editor.type("var x: bool")
        self.assertEqual(editor.problems(), [])

    def test_every_question_has_an_answer_anywhere_in_a_damaged_model(self):
        editor = self.start(seconds=0)
        choices = random.Random(1)
        for name in ("commit.vet", "treiber_stack.vet", "crossing.vet", "raft.vet"):
            whole = re.sub(r"//.*", "", (ROOT / "models" / name).read_text())
            for _ in range(5):
                cursor = choices.randrange(len(whole))
                editor.type(whole[:cursor] + whole[cursor + choices.choice([0, 1, 5, 40, len(whole)]):])
                for method in ("hover", "definition", "completion", "references", "documentSymbol", "formatting"):
                    answer = editor.ask(method, cursor)
                    self.assertFalse(isinstance(answer, dict) and "code" in answer, (name, cursor, method, answer))
        self.assertEqual(editor.others, [])
