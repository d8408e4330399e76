"""The compiler's work for the programs of bench/compile_budgets.py must not grow unnoticed.

Seconds vary, so this counts what repeats exactly: the templates that clang instantiates, and the characters of the
library that it reads. Before you raise a limit, see with that script that the time is still what the manual says.
"""

import json
import re
import runpy
import shutil
from pathlib import Path

import pytest
from support.programs import run

TOP = Path(__file__).resolve().parents[2]
BENCH = runpy.run_path(str(TOP / "bench/compile_budgets.py"))
COMPILER = "clang++-19"

# Instantiations beyond those of the standard headers, and thousands of characters.
LIMITS = {
    "compiled": (3400, 159),
    "static": (11070, 2470),
    "include": (36430, 3140),
    "all": (34000, 2450),
}

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which(COMPILER), reason=f"there is no {COMPILER}")]


def instantiations(row, work):
    trace = work / "trace.json"
    options = ["-fsyntax-only", "-Xclang", f"-ftime-trace={trace}", "-Xclang", "-ftime-trace-granularity=0"]
    run(*BENCH["command_for"](row, COMPILER, work), *options, timeout=600)
    events = json.loads(trace.read_text())["traceEvents"]
    return sum(event["name"] in ("InstantiateFunction", "InstantiateClass") for event in events)


def thousands_of_characters(row, work):
    """Of the library's own code after preprocessing, without white space."""
    output = work / "main.ii"
    run(*BENCH["command_for"](row, COMPILER, work), "-E", "-o", output)
    parts = re.split(r'^# \d+ "([^"]*)".*$', output.read_text(), flags=re.MULTILINE)
    own = (text for name, text in zip(parts[1::2], parts[2::2], strict=True) if name.startswith(f"{TOP}/include/"))
    return sum(len("".join(text.split())) for text in own) // 1000


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("budgets")
    BENCH["embed"](BENCH["DIGITS"], folder)
    return folder


@pytest.mark.parametrize("name", LIMITS)
def test_work_of_the_compiler(name, work):
    row = BENCH["ROWS"][name]
    counts = instantiations(row, work) - instantiations(BENCH["STANDARD"], work), thousands_of_characters(row, work)
    # The lower bound has a gain recorded, so that it cannot be spent unnoticed.
    assert all(0.85 * limit <= count <= limit for count, limit in zip(counts, LIMITS[name], strict=True)), counts
