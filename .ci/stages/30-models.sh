# Real models and full-size architectures, on every instruction set of this machine, with one thread and two.
need_shared
need_cli

cases=$WORK/cases
if [ ! -e "$cases/complete" ]; then
    check "make the full-size cases" env ORT_DISABLE_TELEMETRY=1 python3 "$SHARED/bench/make_cases.py" "$cases" || exit
    touch "$cases/complete"
fi
for isa in $(isas); do
    for threads in 1 2; do
        suite "$isa, $threads thread(s)" "$CLI" test "$SHARED/models" "$cases" --isa "$isa" --threads $threads
    done
done
suite "unoptimised" "$CLI" test "$SHARED/models" --no-optimize

sets=$WORK/check_operator_set
check "compile the check of operator sets" compile g++ -DONNXLITE_COMPILED -c tests/compile_time/check_operator_set.cpp \
    -o "$sets.o" || exit
# The library comes first, so that its optimised copies of inline functions are the ones that the linker keeps.
check "link it" g++ -pthread -Wl,--whole-archive build/libonnxlite-compiled.a -Wl,--no-whole-archive "$sets.o" \
    -o "$sets" || exit
node=$SHARED/conformance/node
suite "VisionOps" "$sets" vision "$SHARED"/models/{fastestdet,micro_kws,mnist,ppocr,squeezenet,super_resolution,yunet}* \
    "$cases"/{efficientnet,mobilenet,resnet,vit,yolo}*
suite "TransformerOps" "$sets" transformers "$cases"/{decoder,minilm,vit}* "$node"/test_{attention_3d,rotary,rms_norm}*
suite "ClassicalOps" "$sets" classical "$SHARED"/models/sklearn* "$node"/test_{ai_onnx_ml,tfidf}*
suite "a small operator set" "$sets" digits "$SHARED"/models/mnist_{8,sm,lg}
