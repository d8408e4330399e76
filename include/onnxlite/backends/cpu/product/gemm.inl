// The entry points of the matrix product.

template <class Tag>
void gemm(Tag /*tag*/, const GemmArgs& args) {
    run_gemm(multiply_block<Tag>, args);
}

template <class Tag>
void pack_kernel(const UnpackedMatrix& source, float* packed) {
    pack_matrix(Tag{}, source, packed);
}

template <class Tag>
PackKernel pack_kernel_of(Tag /*tag*/) {
    return pack_kernel<Tag>;
}

template <class Tag>
void gemm(Tag /*tag*/, const UnpackedGemmArgs& args) {
    run_unpacked_gemm(multiply_block<Tag>, pack_kernel<Tag>, args);
}
