"""The program `onnxlite`."""

import os
import signal
import sys

from _onnxlite import native


def main() -> int:
    # No Python code runs until the command ends, so signals must act as they do on any other program.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return native.run_command([os.fsencode(word) for word in sys.argv[1:]])
