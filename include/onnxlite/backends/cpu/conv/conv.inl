// The entry points of dense and grouped convolution.

/// `source` is `[groups][outputs][inputs][taps]` at any byte address. Writes `filter.packed_floats()` floats.
template <class Tag>
void pack_filter(Tag tag, const FilterShape& filter, const void* source, float* packed) {
    const int64_t taps = filter.taps();
    if (filter.is_narrow()) {
        copy_taps_first(source, filter.groups * filter.outputs, filter.inputs, taps, packed);
        return;
    }
    const UnpackedMatrix all{source, filter.depth(), filter.groups * filter.outputs, filter.depth(), true, taps};
    for (int64_t group = 0; group < filter.groups; ++group) {
        const UnpackedMatrix part = all.part(0, all.depth, group * filter.outputs, filter.outputs);
        pack_matrix(tag, part, packed + group * filter.packed_group_size());
    }
}

template <class Tag>
void conv(Tag /*tag*/, const ConvArgs& args) {
    run_conv(args.filter.is_narrow() ? multiply_narrow_block<Tag> : multiply_block<Tag>, args);
}
