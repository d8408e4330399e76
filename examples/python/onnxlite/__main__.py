"""`python -m onnxlite` is the command line."""

import sys

from _onnxlite.command import main

if __name__ == "__main__":
    sys.exit(main())
