"""The flags of a user's files do not reach the compiled library, though the linker sees those files first."""

import pytest
from portability.programs import HERE, ROOT, compile_object, run, work_folder

pytestmark = pytest.mark.slow

FEW_KERNELS = ["-DONNXLITE_HAS_AVX512=0"]
USER = ["-DONNXLITE_COMPILED", *FEW_KERNELS]


@pytest.fixture(scope="module")
def library():
    """onnxlite::compiled as a dependency. It is not optimised, so it inlines nothing and has the most to lose."""
    folder = work_folder("link-order")
    (folder / "CMakeLists.txt").write_text(
        f'cmake_minimum_required(VERSION 3.21)\nproject(user CXX)\nadd_subdirectory("{ROOT}" onnxlite)\n'
    )
    settings = {
        "CMAKE_CXX_COMPILER": "g++",
        "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
        "CMAKE_CXX_FLAGS": " ".join(["-O0", "-ffast-math", *FEW_KERNELS]),
        "CMAKE_UNITY_BUILD": "ON",
        "CMAKE_UNITY_BUILD_BATCH_SIZE": "0",
        "ONNXLITE_FAMILIES": "binary;cast;unary",
    }
    run("cmake", "-GNinja", "-S", folder, "-B", folder / "build", *(f"-D{k}={v}" for k, v in settings.items()))
    run("cmake", "--build", folder / "build", "--parallel", "1", "--target", "onnxlite-compiled")
    return folder / "build/onnxlite/libonnxlite-compiled.a"


@pytest.fixture(scope="module")
def user():
    return compile_object("g++", HERE / "operator_set.cpp", work_folder("link-order") / "user.o", "-O0", *USER)


def inline_functions(path):
    """Those of which the linker keeps one copy."""
    lines = run("nm", "--defined-only", "--portability", path).splitlines()
    return {words[0] for words in map(str.split, lines) if words[1:2] == ["W"]}


def test_the_library_shares_no_inline_function(library, user, tmp_path):
    ours, theirs = inline_functions(library), inline_functions(user)
    assert len({name.removesuffix(".onnxlite") for name in ours} & theirs) > 100
    assert ours & theirs == set()
    run("g++", "-pthread", user, library, "-o", tmp_path / "program")
    assert run(tmp_path / "program") == "0 6\n0 6\n"


def test_without_cmake_it_shares_no_kernel_or_operator(user, tmp_path):
    source = tmp_path / "implementation.cpp"
    source.write_text('#include "onnxlite/backends/compiled_operators.hpp"\n')
    flags = ["-DONNXLITE_IMPLEMENTATION", "-DONNXLITE_OPERATORS=OpSet<ops::Relu,ops::Add>", *USER]
    ours = inline_functions(compile_object("g++", source, tmp_path / "implementation.o", *flags))
    for namespace in ["isa_avx2", "isa_sse2", "7builtin"]:
        theirs = {name for name in inline_functions(user) if namespace in name}
        assert theirs and any(namespace in name for name in ours)
        assert ours & theirs == set()


@pytest.mark.parametrize(("compiler", "level"), [("g++", "-O0"), ("g++", "-O2"), ("clang++-19", "-O2")])
def test_a_file_with_fast_maths_calls_the_library(library, compiler, level, tmp_path):
    unit = compile_object(compiler, HERE / "fast_maths.cpp", tmp_path / "user.o", level, "-ffast-math", *USER)
    run("g++", "-ffast-math", "-pthread", unit, library, "-o", tmp_path / "program")
    assert run(tmp_path / "program").splitlines() == [
        "twice nan 7f800000 ff800000 400",
        "is_nan 3f800000 0 0 0",
        "flushed nan 7f800000 ff800000 0",
        "is_nan 3f800000 0 0 0",
        "own 0",  # The program still flushes in its own code.
        "half 7e00",
        "widened nan ff800000 80000000",
    ]


@pytest.mark.parametrize(
    ("flag", "text"),
    [
        ("-UONNXLITE_COMPILED", "#include <onnxlite/run.hpp>"),
        ("-DONNXLITE_IMPLEMENTATION", "#include <onnxlite.hpp>"),
        ("-DONNXLITE_COMPILED", '#include "portability/operator_set.cpp"'),
        (
            "-DONNXLITE_COMPILED",
            """#include <onnxlite/static.hpp>
            constexpr onnxlite::GraphBuilder relu() {
                onnxlite::GraphBuilder graph;
                graph.output("y", graph.add("Relu", {graph.input("x", onnxlite::DataType::Float, {2})}));
                return graph;
            }
            onnxlite::StaticExecutor<relu> net;""",
        ),
    ],
    ids=["header-only", "implementation", "operator set", "StaticExecutor"],
)
def test_kernels_refuse_fast_maths(flag, text, tmp_path):
    (tmp_path / "user.cpp").write_text(text)
    with pytest.raises(AssertionError, match="error: .*onnxlite needs NaN, infinity and exact rounding"):
        compile_object("g++", tmp_path / "user.cpp", tmp_path / "user.o", "-ffast-math", "-Wfatal-errors", flag)
