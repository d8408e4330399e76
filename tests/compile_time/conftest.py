import functools

import pytest
import static_library as library
from support.programs import need, run


@pytest.fixture(scope="session")
def precompiled(tmp_path_factory):
    """Gives a compiler's flags for reading the library from a precompiled header, which saves seconds a model."""

    @functools.cache
    def flags_for(compiler):
        header = tmp_path_factory.mktemp("precompiled") / "library.hpp"
        header.write_text(f'#include "{library.TOP}/tests/compile_time/exported.hpp"\n')
        output = f"{header}.pch" if "clang" in compiler else f"{header}.gch"
        run(need(compiler), *library.FLAGS, *library.SHARED_FLAGS, "-xc++-header", header, "-o", output)
        return ["-include", str(header), "-Winvalid-pch"]

    return flags_for
