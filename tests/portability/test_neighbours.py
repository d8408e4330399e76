"""The library leaves other headers as they are."""

import re

import pytest
from portability.programs import compile_object, library_sources


def test_it_defines_only_macros_of_its_own():
    """Not even for a moment, as an include guard that lets in a part of another header."""
    defined = {name for path in library_sources() for name in re.findall(r"(?m)^# *define +(\w+)", path.read_text())}
    assert "ONNXLITE_VERSION" in defined
    assert {name for name in defined if not name.startswith("ONNXLITE_")} == set()


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
@pytest.mark.parametrize("order", [1, -1], ids=["before", "after"])
def test_all_of_immintrin_is_there(compiler, order, tmp_path):
    headers = ["immintrin.h", "onnxlite/backends/cpu/isa/vector.hpp"][::order]
    source = tmp_path / "user.cpp"
    source.write_text(
        "".join(f"#include <{header}>\n" for header in headers)
        + '__attribute__((target("bmi2"))) unsigned gather(unsigned a) { return _pext_u32(a, 5); }\n'
        + '__attribute__((target("avx512dq"))) __m512 both(__m512 a) { return _mm512_and_ps(a, a); }\n'
    )
    compile_object(compiler, source, tmp_path / "user.o")
