"""Draws models, has Graphviz lay them out, and uses their pages in headless Chromium."""

import html
import json
import re
import struct
from pathlib import Path
from xml.etree import ElementTree

import onnx
import pytest
from odd_models import HOSTILE_NAMES, hostile_model
from support.programs import need, run

pytestmark = pytest.mark.slow
HERE = Path(__file__).resolve().parent
# The page is a local file, and the browser is kept off the network.
BROWSER_FLAGS = [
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


def nodes_of(path):
    model = onnx.load(path, load_external_data=False)
    return [node for body in [model.graph, *model.functions] for node in drawn_nodes(body.node)]


def draw(cli, model, picture, *options):
    run(cli, "draw", model, "-o", picture, *options)
    return picture


def check_page(cli, model, folder, names, profile):
    page = draw(cli, model, folder / "picture.html", *["--profile"] * profile)
    data = json.dumps({"operators": len(nodes_of(model)), "names": names, "profile": profile}).replace("<", "\\u003c")
    script = f"<script>const expected = {data};\n{(HERE / 'page_checks.js').read_text()}</script></body>"
    page.write_bytes(page.read_bytes().replace(b"</body>", script.encode()))
    shown = run(need("chromium"), *BROWSER_FLAGS, f"--user-data-dir={folder / 'profile'}", "--dump-dom", page.as_uri())
    report = re.search(r"<body><pre>(.+)</pre>", shown, re.DOTALL)
    assert report, "the page's script did not run"
    assert [line for line in html.unescape(report[1]).splitlines() if not line.startswith("ok")] == []


def check_graphviz(cli, model, folder):
    need("dot")
    svg = ElementTree.parse(draw(cli, model, folder / "picture.svg"))
    titles = {node.op_type for node in nodes_of(model) if node.op_type.isprintable() and len(node.op_type) < 36}
    assert titles <= {element.text for element in svg.iterfind(".//{*}text")}
    assert svg.find(".//{*}script") is None
    size = struct.unpack(">II", draw(cli, model, folder / "picture.png").read_bytes()[16:24])
    assert max(size) < 32767, "the PNG is shrunk"


@pytest.fixture
def hostile(tmp_path):
    onnx.save(hostile_model(), tmp_path / "hostile.onnx")
    return tmp_path / "hostile.onnx"


def test_page_with_hostile_names(cli, hostile, tmp_path):
    check_page(cli, hostile, tmp_path, [name for name in HOSTILE_NAMES if name.isprintable()], profile=False)


def test_graphviz_with_hostile_names(cli, hostile, tmp_path):
    check_graphviz(cli, hostile, tmp_path)


@pytest.mark.cases("digits")
def test_page_with_a_profile(cli, case, tmp_path):
    model = case / "model.onnx"
    check_page(cli, model, tmp_path, [node.name for node in nodes_of(model)[-1:] if node.name], profile=True)


@pytest.mark.cases("digits")
def test_graphviz(cli, case, tmp_path):
    check_graphviz(cli, case / "model.onnx", tmp_path)
