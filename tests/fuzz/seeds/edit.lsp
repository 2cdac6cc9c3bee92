{"id": 1, "method": "initialize", "params": {"capabilities": {}}}
{"method": "textDocument/didOpen", "params": {"textDocument": {DOCUMENT, "text": "var n: 0..3\naction up when n < 3 { n += 1 }\n"}}}
{"method": "textDocument/didChange", "params": {"textDocument": {DOCUMENT}, "contentChanges": [{"range": {"start": {"line": 1, "character": 7}, "end": {"line": 1, "character": 9}}, "text": "rise"}]}}
{"id": 2, "method": "textDocument/hover", "params": {"textDocument": {DOCUMENT}, "position": {"line": 1, "character": 17}}}
{"id": 3, "method": "textDocument/completion", "params": {"textDocument": {DOCUMENT}, "position": {"line": 1, "character": 17}}}
{"id": 4, "method": "textDocument/rename", "params": {"textDocument": {DOCUMENT}, "position": {"line": 1, "character": 17}, "newName": "k"}}
{"id": 5, "method": "textDocument/documentSymbol", "params": {"textDocument": {DOCUMENT}}}
{"id": 6, "method": "textDocument/formatting", "params": {"textDocument": {DOCUMENT}}}
{"id": 7, "method": "textDocument/codeLens", "params": {"textDocument": {DOCUMENT}}}
{"method": "$/cancelRequest", "params": {"id": 7}}
Content-Length: 3

[]
{"id": 8, "method": "shutdown"}
{"method": "exit"}
