"""Runs the command line and other programs."""

import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support.backend_tests import DIGITS, ROOT


def run(*words, cwd=None, timeout=600):
    """What the program writes to its standard output. It has to succeed."""
    done = subprocess.run([str(word) for word in words], cwd=cwd, capture_output=True, timeout=timeout, check=False)
    output = done.stdout.decode(errors="replace")
    assert done.returncode == 0, f"exit status {done.returncode}: {done.stderr.decode(errors='replace')}{output}"
    return output


def need(program):
    """Skips the test unless the program is installed."""
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return program


def cli_path(config):
    return Path(config.getoption("cli") or ROOT / "build/onnxlite").resolve()


@functools.cache
def instruction_sets(cli):
    """Those that this machine runs."""

    def runs(isa):
        command = [cli, "bench", DIGITS, "--seconds", "0", "--isa", isa]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0

    if not cli.is_file():
        return ["scalar"]  # The fixture `cli` will say what is wrong.
    found = list(filter(runs, ["scalar", "sse2", "avx2", "avx512", "neon"]))
    assert found, f"{cli} runs no model"
    return found


def failures_of(cli, folders, *options, timeout=900):
    """Why each case fails in `onnxlite test`, by its folder. After a crash or a hang, the rest run in a new process."""
    reasons = {}
    while folders:
        command = [cli, "test", *options, "--verbose", *folders]
        try:
            done = subprocess.run(command, capture_output=True, timeout=timeout, check=False)
            text = done.stdout.decode(errors="replace")
            has_finished = done.returncode in (0, 1) and re.search(r"\d+ failed\n$", text)
            ending = None if has_finished else f"exit status {done.returncode}: {done.stderr.decode(errors='replace')}"
        except subprocess.TimeoutExpired as expired:
            text, ending = (expired.stdout or b"").decode(errors="replace"), "it hangs"
        reasons |= {Path(path): reason for path, reason in re.findall(r"^FAIL (.*?): (.*)", text, re.MULTILINE)}
        started = len(re.findall("^RUN ", text, re.MULTILINE))
        assert started > 0, f"no case ran: {ending}"
        if ending:
            reasons[folders[started - 1]] = Crash(ending)
        folders = folders[started:]
    return reasons


class Crash(str):
    """A reason for failing that no list of known failures excuses."""


def build_program(cli, source, folder, *link_flags):
    """Compiles a source of tests/, and links it with the onnxlite::compiled that was built beside the command line."""
    program = folder / Path(source).stem
    compiler = os.environ.get("CXX", "c++")
    launcher = ["ccache"] if shutil.which("ccache") else []
    flags = "-std=c++20 -Wall -Wextra -Wpedantic -Werror -Iinclude -Itests -DONNXLITE_COMPILED -DONNXLITE_HAS_SCALAR=1"
    run(*launcher, compiler, *flags.split(), "-c", f"tests/{source}", "-o", f"{program}.o", cwd=ROOT)
    # The library comes first, so that its optimised copies of inline functions are the ones that the linker keeps.
    library = ["-Wl,--whole-archive", cli.parent / "libonnxlite-compiled.a", "-Wl,--no-whole-archive"]
    run(compiler, "-pthread", *library, f"{program}.o", *link_flags, "-o", program)
    return program
