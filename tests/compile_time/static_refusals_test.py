"""Each model of refused_models.cpp gives one error, and the first lines of the compiler's message say why."""

import re
import subprocess
from pathlib import Path

import pytest
import static_library as library

SOURCE = Path(__file__).with_name("refused_models.cpp")
MODELS = re.findall(r"REFUSED == (\d+) *// expect: (.*)", SOURCE.read_text())


@pytest.mark.slow
@pytest.mark.parametrize(("number", "words"), MODELS)
@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_the_refusal_is_explained(precompiled, compiler, number, words):
    flags = [*library.FLAGS, *library.SHARED_FLAGS, *precompiled(compiler), "-w", "-fsyntax-only"]
    done = subprocess.run(
        [compiler, *flags, f"-DREFUSED={number}", SOURCE], capture_output=True, text=True, check=False
    )
    assert done.returncode != 0
    assert done.stderr.count(" error: ") == 1, done.stderr
    lines = [line for line in done.stderr.splitlines() if not re.search("included from|^ *from ", line)]
    for word in words.split():
        assert word in "\n".join(lines[:2])
