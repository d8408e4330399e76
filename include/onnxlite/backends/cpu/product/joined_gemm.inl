// The entry point of the product of joined rows.

template <class Tag>
void gemm(Tag /*tag*/, const JoinedGemmArgs& args) {
    run_joined_gemm(multiply_block<Tag>, args);
}
