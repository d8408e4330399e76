#!/usr/bin/env python3
"""Draws models, has Graphviz lay them out, and uses their pages in headless Chromium.

Needs the programs `dot` and `chromium`. Checks a model with hostile names, a profiled one, and any that are given.
"""

import argparse
import html
import json
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import onnx
from odd_models import HOSTILE_NAMES, hostile_model

HERE = Path(__file__).resolve().parent
# The page is a local file, and the browser is kept off the network.
BROWSER = [
    "chromium",
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--window-size=1400,1000",
]


def drawn_nodes(nodes):
    for node in nodes:
        if node.op_type != "Constant":
            yield node
        for attribute in node.attribute:
            yield from drawn_nodes(attribute.g.node)


class Drawings:
    def __init__(self, program, scratch, screenshots):
        self.program, self.scratch, self.screenshots = program, scratch, screenshots
        self.lines = []

    def check(self, name, holds):
        self.lines.append(f"{'ok' if holds else 'FAILED'} {name}")

    def draw(self, model, extension, *options):
        path = self.scratch / f"picture.{extension}"
        subprocess.run([self.program, "draw", model, "-o", path, *options], check=True, timeout=300)
        return path

    def browse(self, url, action):
        command = [*BROWSER, f"--user-data-dir={self.scratch / 'profile'}", action, url]
        return subprocess.run(command, capture_output=True, check=True, timeout=300).stdout.decode()

    def check_page(self, label, model, expected):
        page = self.draw(model, "html", *["--profile"] * expected["profile"])
        if self.screenshots:
            self.browse(page.as_uri(), f"--screenshot={self.screenshots / label}.png")
        data = json.dumps(expected).replace("<", "\\u003c")
        script = f"<script>const expected = {data};\n{(HERE / 'page_checks.js').read_text()}</script></body>"
        page.write_bytes(page.read_bytes().replace(b"</body>", script.encode()))
        report = re.search(r"<body><pre>(.*)</pre>", self.browse(page.as_uri(), "--dump-dom"), re.DOTALL)
        self.check(f"{label}: the page's script ran", report)
        self.lines += [f"{line} ({label})" for line in html.unescape(report[1] if report else "").splitlines()]

    def check_graphviz(self, label, model, titles):
        svg = ElementTree.parse(self.draw(model, "svg"))
        texts = {element.text for element in svg.iterfind(".//{*}text")}
        self.check(f"{label}: the SVG has each operator as text", titles <= texts)
        self.check(f"{label}: the SVG has no script", svg.find(".//{*}script") is None)
        size = struct.unpack(">II", self.draw(model, "png").read_bytes()[16:24])
        self.check(f"{label}: the PNG is not shrunk", max(size) < 32767)

    def check_model(self, label, path, names=(), profile=False):
        model = onnx.load(path, load_external_data=False)
        nodes = [node for body in [model.graph, *model.functions] for node in drawn_nodes(body.node)]
        names = names or [node.name for node in nodes[-1:] if node.name]
        self.check_page(label, path, {"operators": len(nodes), "names": names, "profile": profile})
        self.check_graphviz(label, path, {n.op_type for n in nodes if n.op_type.isprintable() and len(n.op_type) < 36})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--screenshots", type=Path, help="a folder for a picture of each page")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        drawings = Drawings(arguments.program, Path(scratch), arguments.screenshots)
        onnx.save(hostile_model(), hostile := Path(scratch, "hostile.onnx"))
        drawings.check_model("hostile", hostile, [name for name in HOSTILE_NAMES if name.isprintable()])
        drawings.check_model("digits", HERE.parents[1] / "examples/digits/digits.onnx", profile=True)
        for path in arguments.models:
            drawings.check_model(path.resolve().parent.name, path)
    faults = [line for line in drawings.lines if not line.startswith("ok")]
    print(*faults, f"{len(drawings.lines) - len(faults)} passed, {len(faults)} failed", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
