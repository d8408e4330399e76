"""The text that the command line reads and writes: labels, lists of cases, JSON and regular expressions."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from echo import save_echo_model
from onnx import numpy_helper

SAVED = pytest.mark.parametrize(
    "encoding, start, newline",
    [
        ("utf-8", "", "\n"),
        ("utf-8", "", "\r"),
        *((name, "\ufeff", "\r\n") for name in ["utf-8", "utf-16le", "utf-16be"]),
    ],
)


def save_case(folder):
    """Its output is off by 0.5."""
    data = Path(folder, "test_data_set_0")
    data.mkdir(parents=True)
    save_echo_model({"x": ("float32", [1])})
    Path("echo.onnx").rename(Path(folder, "model.onnx"))
    for name, value in [("input_0.pb", 1), ("output_0.pb", 1.5)]:
        onnx.save_tensor(numpy_helper.from_array(np.float32([value])), data / name)


@SAVED
def test_labels(echo, encoding, start, newline):
    Path("labels.txt").write_text(start + "café\n🐈 cat\n", encoding, newline=newline)
    np.save("x.npy", np.float32([2, 1]))
    assert "  0  2  café\n  1  1  🐈 cat\n" in echo.run("x.npy", [2], "--labels", "labels.txt").stdout


@SAVED
def test_skip_list_and_tolerance(echo, encoding, start, newline):
    for name in ["one", "twö", "three"]:
        save_case(f"cases/{name}")
    Path("skip.txt").write_text(start + "one  # known\n\nt*ö\n", encoding, newline=newline)
    Path("cases/three/data.json").write_text(start + '{\n"atol": 0.6\n}\n', encoding, newline=newline)
    assert echo.command("test", "cases", "--skip", "skip.txt").stdout == "2 skipped\n1 passed, 0 failed\n"


@pytest.mark.parametrize(
    "text, expected",
    [
        ('{"note": "atol", "old": {"atol": 0}, "atol": 1}', "1 passed"),
        ('{"\\u0061tol": 1}', "1 passed"),
        ('{"old": {"atol": 1}}', "output 'y0'"),
        ('{"atol": "1"}', "'atol' is not a number"),
        ('{"rtol": -1}', "'rtol' is not a number"),
        ('{"atol": 1,5}', "line 1, column 12"),
        ('{"atol": 1', "data.json"),
        ("[1]", "must hold an object"),
        pytest.param("[" * 100_000 + "]" * 100_000, "must hold an object", id="deep"),
    ],
)
def test_data_json_is_read_as_json(echo, text, expected):
    save_case("case")
    Path("case/data.json").write_text(text)
    assert expected in echo.command("test", "case").stdout


@pytest.mark.parametrize(
    "pattern, matches",
    [("*", True), ("a*b", True), ("*a*a*b*", True), ("a*ab*b", False), ("b*", False), ("*a" * 30 + "*c", False)],
)
def test_patterns_of_cases(echo, pattern, matches):
    save_case("a" * 100 + "b")
    assert ("1 skipped" in echo.command("test", ".", "--skip", pattern).stdout) == matches


@pytest.mark.parametrize("command", [["info"], ["check"], ["bench", "--seconds=0", "--profile", "--no-optimize"]])
def test_json_keeps_a_models_text_as_text(echo, command):
    text = '\x1b[2J\x7f\x9b\u202e</script>",\n\\é'
    graph = onnx.parser.parse_graph("g (float[1] x) => (float[1] y) { y = Neg(x) }")
    graph.node[0].name = text + "????"
    graph.node[0].op_type = "Unknown" if command == ["check"] else "Neg"
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 17)])
    Path("m.onnx").write_bytes(model.SerializeToString().replace(b"????", b"\xff?\xc3?"))
    (line,) = echo.command(*command, "m.onnx", "--json").stdout.splitlines()
    assert line.isascii() and line.isprintable() and "<" not in line
    assert json.dumps(text + "\ufffd?\ufffd?") in json.dumps(json.loads(line))


@pytest.mark.parametrize(
    "options, expected",
    [
        (["--name", "^d.*[0-9]$"], "1 of 3 nodes"),
        (["--name", "(?i)DENSE"], "1 of 3 nodes"),
        (["--name", "DENSE"], "0 of 3 nodes"),
        (["--name", "(a|aa)*c"], "0 of 3 nodes"),
        (["--name", r"(a|b)*\\x1b$"], "1 of 3 nodes"),
        (["--value", r"\pL\d", "--type", "Relu", "--type", "Neg"], "1 of 3 nodes"),
        (["--name", "a)(b"], "--name takes a regular expression"),
    ],
)
def test_search_takes_the_syntax_of_re2(echo, options, expected):
    graph = onnx.parser.parse_graph("g (float[1] x) => (float[1] y) { dense1 = Relu(x) y = Abs(dense1) z = Neg(x) }")
    graph.node[2].name = "a" * 100_000 + "\x1b"
    onnx.save(onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 17)]), "m.onnx")
    done = echo.command("search", "m.onnx", *options)
    assert expected in done.stdout + done.stderr
