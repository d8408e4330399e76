// The entry point of convolution in bands.

/// For a filter that `fits_bands`, with a band's size in scratch memory for each thread. A channels-first input is
/// dense.
template <class Tag>
void banded_conv(Tag /*tag*/, const ConvArgs& args, bool is_channels_first = false) {
    BandedConv(multiply_offset_block<Tag>, args, is_channels_first).run();
}
