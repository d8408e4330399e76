"""Real models, compiled as StaticExecutors, give their expected outputs and link no allocator."""

import pytest
import static_library as library

MODELS = {name: (options, is_large) for name, options, is_large in library.REAL_MODELS}
# The compilers share the models here; bench/static_models.py builds and checks each with both.
SHARES = {
    "g++": "mnist_sm mnist_8 unitree_g1_policy dtln_stage1",
    "clang++-19": "mnist_lg mnist_8 micro_kws_qdq silero_vad gtcrn_stream",
}


@pytest.mark.slow
@pytest.mark.parametrize(("compiler", "name"), [(one, name) for one, names in SHARES.items() for name in names.split()])
def test_real_model(cli, shared, precompiled, tmp_path, compiler, name):
    case = shared / "models" / name
    options, is_large = MODELS[name]
    source = library.write_source(cli, [(case / "model.onnx", options)], tmp_path)
    limits = library.raised_limits(compiler) if is_large else []
    build = library.build_library(compiler, source, [*precompiled(compiler), *limits])
    assert build.allocator_symbols() == []
    library.check_case(build.nets(1)[0], case)
