"""Headless Chromium, driven over a pair of pipes by its DevTools protocol, so that no port is opened."""
import base64
import json
import os
import select
import shutil
import subprocess
import tempfile

KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39}
DESKTOP, PHONE = (1280, 800), (390, 844)


class Browser:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", "--remote-debugging-pipe",
                 f"--user-data-dir={self.profile.name}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        # Chromium reads commands from descriptor 3 and answers on 4.
        self.process = subprocess.Popen(["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh",
                                         shutil.which("chromium") or "chromium-browser", *flags], bufsize=0,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.unread = b""
        self.events = []
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Network", "Log":
            self.call(f"{domain}.enable")
        self.resize(*DESKTOP)

    def close(self):
        self.process.terminate()
        self.process.communicate(timeout=60)
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            is_ready = select.select([self.process.stdout], [], [], 120)[0]
            more = self.process.stdout.read(1 << 16) if is_ready else b""
            if not more:
                raise RuntimeError("Chromium does not answer")
            self.unread += more
        text, _, self.unread = self.unread.partition(b"\0")
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method, **parameters):
        request = {"id": 1, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while "id" not in (message := self.receive()):
            pass
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path):
        self.events = []
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            raise AssertionError(answer["result"]["description"])
        return answer["result"].get("value")

    def boxes(self, selector):
        """The left, top, right and bottom of each element that is displayed."""
        return self.evaluate(f"""[...document.querySelectorAll({json.dumps(selector)})]
            .map(found => found.getBoundingClientRect()).filter(box => box.width + box.height > 0)
            .map(box => [box.left, box.top, box.right, box.bottom])""")

    def sees(self, selector):
        """Whether the middle of the element is in the window, and is neither scrolled out of its box nor covered."""
        return self.evaluate(f"""[...document.querySelectorAll({json.dumps(selector)})].slice(0, 1).some(found => {{
            const box = found.getBoundingClientRect();
            return found.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
        }})""")

    def click(self, selector, text=""):
        """Clicks with the mouse on the first such element that is displayed and has the text."""
        x, y = self.evaluate(f"""{{
            const found = [...document.querySelectorAll({json.dumps(selector)})]
                .find(one => one.getClientRects().length > 0 && one.textContent.includes({json.dumps(text)}));
            found.scrollIntoView({{block: "nearest", inline: "nearest"}});
            const box = found.getBoundingClientRect();
            [box.x + box.width / 2, box.y + box.height / 2];
        }}""")
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def type(self, text):
        self.call("Input.insertText", text=text)

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(found => found.textContent)")

    def press(self, *keys):
        for key in keys:
            event = {"key": key, "windowsVirtualKeyCode": KEY_CODES[key]}
            self.call("Input.dispatchKeyEvent", type="keyDown", text="\r" if key == "Enter" else "", **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def activate(self, label):
        """Reaches a button with Tab alone, and presses Enter."""
        for _ in range(60):
            if self.texts("button:focus") == [label]:
                return self.press("Enter")
            self.press("Tab")
        raise AssertionError(f"the keyboard does not reach '{label}'")

    def prefer(self, scheme):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
