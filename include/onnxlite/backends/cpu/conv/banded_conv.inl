// The entry point of convolution in bands.

/// For a filter that `fits_bands`, with a band's size in scratch memory for each thread. A channels-first input is
/// dense.
template <class Tag>
void banded_conv(Tag tag, const ConvArgs& args, bool is_channels_first = false) {
    const BandKernel shared = shared_vector_kernel(tag, args, is_channels_first ? 1 : args.filter.inputs);
    BandedConv(multiply_offset_block<Tag>, shared, args, is_channels_first).run();
}
