#!/usr/bin/env python3
"""Turns the ```cpp blocks of Markdown pages into C++ files, for CI to compile.

A block that has a main function is a file by itself. The other blocks of a page make one file, in their order, so
that each may use what those before it declare. A block of definitions (it starts with struct, class, template, using,
namespace, constexpr, inline or static) stands at namespace scope, and any other inside a function. Code that the reader
need not see goes in a comment, `<!-- cpp: ... -->`, which counts as a block.

A file gets a few standard headers and the alias `ol`, but only those of the library's headers that its page includes.
"""

import re
import sys
from pathlib import Path

BLOCK = re.compile(r"^```cpp\n(.*?)^```|<!-- cpp:(.*?)-->", re.MULTILINE | re.DOTALL)
PREAMBLE_LINE = re.compile(r"^(#include .*|namespace \w+ = .*)$", re.MULTILINE)
DEFINITIONS = re.compile(r"(\s*//.*\n)*\s*(struct|class|template|using|namespace|constexpr|inline|static)\b")
PREAMBLE = """\
#include <array>
#include <cstdio>
#include <iostream>
#include <vector>
namespace onnxlite {}
namespace ol = onnxlite;
"""


def files_of(page: Path) -> list[str]:
    text = page.read_text(encoding="utf-8")
    programs, preamble, definitions, statements = [], [PREAMBLE], [], []
    for block in BLOCK.finditer(text):
        code = block[1] or block[2] or ""
        line = text.count("\n", 0, block.start()) + (2 if block[1] else 1)
        place = f'\n#line {line} "{page.as_posix()}"\n'
        if re.search(r"\bint main\(", code):
            programs.append(place + code)
            continue
        preamble += [found + "\n" for found in PREAMBLE_LINE.findall(code)]
        code = PREAMBLE_LINE.sub("", code)
        if DEFINITIONS.match(code):
            definitions.append(place + code)
        else:
            statements.append("{" + place + code + "\n")  # A scope each, so that a name may be declared again.
    if not definitions and not statements:
        return programs
    function = ["\nvoid snippets() {", *statements, "}" * len(statements), "}\n"]
    return [*programs, "".join(preamble + definitions + function)]


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for page in map(Path, sys.argv[2:]):
        for number, code in enumerate(files_of(page), 1):
            (folder / f"{page.stem}-{number}.cpp").write_text(code, encoding="utf-8")


if __name__ == "__main__":
    main()
