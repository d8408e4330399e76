"""Builds and runs the code that MSVC would see, with clang.

Nearly every extension of a compiler is spelled with a reserved word, such as `__attribute__` or `__GNUC__`. In a copy
of the library each of those gets the prefix `msvc_`, and the headers in msvc/ define the ones that MSVC has. So the
preprocessor takes MSVC's branches, and any other word in them is an error. -Wpedantic refuses the remaining extensions.
"""

import re
import shutil
from pathlib import Path

import pytest
from portability.programs import HERE, ROOT, compile_object, library_sources, run, work_folder

TOKEN = re.compile(
    r"""(?P<literal>R"(?P<delimiter>\w*)\(.*?\)(?P=delimiter)"|"(?:\\.|[^"\\\n])*")
      | //[^\n]* | /\*.*?\*/ | (?<!\w)'(?:\\.|[^'\\\n])+'
      | (?P<header><\w*intrin\.h>)
      | (?P<pragma>\#\ *pragma\ +(?!once|push_macro|pop_macro|warning))
      | (?P<intrinsic>(?P<prefix>\b_mm\d*|\bprefix\#\#)_\w+)\(
      | (?P<word>\b(?:_\w+|asm|typeof|gnu(?=::)|clang(?=::)|M_[A-Z]\w*))""",
    re.VERBOSE | re.DOTALL,
)

# Standard C++, the operating system that the program runs on, and the constants and prefixes of intrinsics.
UNCHANGED = re.compile(
    r"__VA_\w+|__cpp_\w+|__has_include|__FILE__|__LINE__|__linux__|__unix__|_WIN32|__stdcall|_SC_\w+"
    r"|_MM_\w+|_CMP_\w+|_mm\d*"
)

FLAGS = ["-Wgnu", "-Wvla", "-fno-strict-aliasing", f"-I{HERE / 'msvc'}", "-include", "msvc_compiler.hpp"]
FLAGS += ["-DONNXLITE_HAS_SCALAR=1", "-fconstexpr-steps=2000000000"]

needs_avx2 = pytest.mark.skipif("avx2" not in Path("/proc/cpuinfo").read_text(), reason="it needs AVX2")


def translate_token(token):
    if token["header"]:
        return "<msvc_intrin.hpp>"
    if token["pragma"]:
        return "#error MSVC has no #pragma "
    if token["intrinsic"]:
        return f"MSVC{token['prefix'].replace('prefix##', '##prefix')}({token['intrinsic']}, "
    if token["word"] and not UNCHANGED.fullmatch(token["word"]):
        return "msvc_" + token["word"]
    return token[0]


def translate(text):
    return TOKEN.sub(translate_token, text)


@pytest.fixture(scope="module")
def work():
    """A folder whose `include` is the library as MSVC sees it."""
    folder = work_folder("msvc")
    shutil.rmtree(folder / "include", ignore_errors=True)
    for source in library_sources():
        copy = folder / source.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(translate(source.read_text()))
    return folder


def compile_as_msvc(work, source, *flags):
    return compile_object("clang++-19", source, work / f"{source.stem}.o", f"-I{work / 'include'}", *FLAGS, *flags)


def unity(path, sources):
    path.write_text("".join(f'#include "{source}"\n' for source in sources))
    return path


@needs_avx2
@pytest.mark.slow
def test_the_kernels_pass_their_tests(work):
    kernels = compile_as_msvc(work, unity(work / "kernels.cpp", sorted(ROOT.glob("tests/kernels/*_test.cpp"))))
    main = compile_object("clang++-19", ROOT / "tests/support/main.cpp", work / "main.o")
    run("clang++-19", "-pthread", kernels, main, "-o", work / "kernels")
    run(work / "kernels")


@needs_avx2
@pytest.mark.slow
def test_the_whole_library_runs_a_model(work):
    model = ROOT / "examples/digits/digits.onnx"
    run(
        "cmake",
        f"-DMODEL={model}",
        "-DNAME=digits",
        f"-DHEADER={work}/digits.hpp",
        "-P",
        "cmake/WriteModelHeader.cmake",
    )
    run(
        "clang++-19",
        "-pthread",
        compile_as_msvc(work, HERE / "every_isa.cpp", f"-I{work}", "-DONNXLITE_IMPLEMENTATION"),
        "-o",
        work / "every_isa",
    )
    seen = dict(line.split() for line in run(work / "every_isa").splitlines())
    assert seen.keys() >= {"static", "scalar", "sse2", "avx2"}
    assert set(seen.values()) == {"7"}


@pytest.mark.slow
def test_the_code_for_windows_compiles(work):
    headers = [path for path in sorted(work.glob("include/onnxlite/platform/*.hpp")) if "posix" not in path.name]
    mingw = "/usr/lib/gcc/x86_64-w64-mingw32/12-posix/include/c++"
    flags = ["--target=x86_64-w64-mingw32", f"-isystem{mingw}", f"-isystem{mingw}/x86_64-w64-mingw32"]
    compile_as_msvc(work, unity(work / "windows.cpp", headers), *flags)


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    [
        '__asm__("");',
        "__builtin_trap();",
        "[[gnu::unused]] int i;",
        "static_assert(sizeof(__int128) == 16);",
        "a = a + a;",
        "a[0] = 1;",
        "a = _mm_sqrt_ps(a) + _mm_sqrt_ps(a);",
        "({ a = __m128{}; });",
        "\n#pragma GCC diagnostic push\n",
    ],
)
def test_an_extension_is_refused(work, code):
    source = work / "extension.cpp"
    text = f"#include <emmintrin.h>\nvoid f([[maybe_unused]] __m128& a) {{ {code} }}\n"
    source.write_text(text)
    compile_object("clang++-19", source, work / "extension.o", "-Wno-pedantic")
    source.write_text(translate(text))
    with pytest.raises(AssertionError, match=r"extension\.cpp:\d+:\d+: error"):
        compile_as_msvc(work, source)


def test_no_string_literal_is_too_long():
    """Error C2026: at most 16,380 bytes, before neighbouring literals are joined."""
    for path in library_sources():
        for token in TOKEN.finditer(path.read_text()):
            assert len((token["literal"] or "").encode()) <= 16380, path


def test_sources_are_ascii():
    """Without /utf-8, MSVC reads them in the machine's code page."""
    assert [path.name for path in library_sources() if not path.read_bytes().isascii()] == []
