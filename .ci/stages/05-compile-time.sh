# StaticExecutor with both compilers: models that must not compile, real models, and each operator.
checks=tests/compile_time
for compiler in g++ clang++-19; do
    suite "refusals, $compiler" $checks/check_refusals.sh $compiler
done
suite "onnxlite_embed" python3 $checks/check_embed.py

need_shared
need_cli
# The compilers share the models here; bench/static_models.py builds and checks each with both.
models=(python3 $checks/check_models.py "$SHARED/models" --level 0)
suite "real models, g++" "${models[@]}" mnist_sm mnist_8 unitree_g1_policy dtln_stage1 --work "$WORK/g++"
suite "real models, clang++-19" "${models[@]}" mnist_lg mnist_8 micro_kws_qdq silero_vad gtcrn_stream \
    --compiler clang++-19 --work "$WORK/clang"
# One compiler takes each weight policy.
suite "each operator, g++" python3 $checks/check_operators.py "$SHARED/conformance/node" --in-place \
    --work "$WORK/operators-g++"
suite "each operator, clang++-19" python3 $checks/check_operators.py "$SHARED/conformance/node" \
    --compiler clang++-19 --work "$WORK/operators-clang"
