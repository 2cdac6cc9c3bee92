"""Lets `vervet test editor.vet` drive the editor. --save-bug and --undo-bug switch its faults on."""
import json
import sys
import tempfile
from pathlib import Path

from editor import Editor, Refused

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "document.txt"
    faults = "--save-bug" in sys.argv, "--undo-bug" in sys.argv
    for line in sys.stdin.buffer:
        request = json.loads(line)
        reply: dict[str, object] = {}
        if request["op"] == "reset":
            path.unlink(missing_ok=True)
            editor = Editor(path, *faults)
            reply["supports"] = ["reopen", "undo"]
        elif request["op"] == "reopen":
            editor.save()
            editor = Editor(path, *faults)
        else:
            try:
                reply["returns"] = getattr(editor, request.get("action", request["op"]))(**request.get("args", {}))
            except Refused:
                reply["refused"] = True
        reply["state"] = {"title": editor.lines[0] or None, "paragraphs": editor.lines[1:]}
        print(json.dumps(reply), flush=True)
