"""Compiles and runs the small programs of this folder."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def run(*command, **environment):
    """The output of a command that has to succeed."""
    done = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, cwd=ROOT, env=os.environ | environment
    )
    assert done.returncode == 0, (done.stdout + done.stderr)[:6000]
    return done.stdout


def work_folder(name):
    """The same folder on every run, so that ccache knows the files in it."""
    folder = ROOT / "build-ci/portability" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def compile_object(compiler, source, output, *flags):
    """Folders among the flags are searched before the project's."""
    run("ccache", compiler, "-std=c++20", *WARNINGS, *flags, "-Iinclude", "-Itests", "-c", source, "-o", output)
    return output


def library_sources():
    return sorted(path for path in (ROOT / "include").rglob("*") if path.suffix in (".hpp", ".inl"))
