// The loop of chain.hpp.

/// A place in the result, with `left` floats from there to the end of the row.
struct ChainPlace {
    int64_t row;
    int64_t column;
    int64_t at;
    int64_t left;
};

template <Spread Kind>
ONNXLITE_ALWAYS_INLINE Vec load_spread(const float* operand, const ChainPlace& place) {
    if constexpr (Kind == Spread::Whole || Kind == Spread::OneRow) {
        return load_up_to(operand + (Kind == Spread::Whole ? place.at : place.column), place.left);
    } else {
        return splat(operand[Kind == Spread::OneColumn ? place.row : 0]);
    }
}

template <ChainForm Form, size_t Index = 0>
ONNXLITE_ALWAYS_INLINE Vec follow_links(Vec x, [[maybe_unused]] const ChainBlock& block,
                                        [[maybe_unused]] const ChainPlace& place) {
    if constexpr (Index == Form.link_count) {
        return x;
    } else if constexpr (constexpr ChainLink link = Form.links[Index]; link.operand == none) {
        return follow_links<Form, Index + 1>(activate<link.step.op>(x, splat(link.step.a), splat(link.step.b)), block,
                                             place);
    } else {
        const Vec other = load_spread<Form.spreads[link.operand]>(block.inputs[link.operand], place);
        return follow_links<Form, Index + 1>(
            combine_lanes<link.op>(link.is_swapped ? other : x, link.is_swapped ? x : other), block, place);
    }
}

template <ChainForm Form, class Tag>
ONNXLITE_NOINLINE void run_chain(Tag /*tag*/, const ChainBlock& given) {
    const ChainBlock block = given;  // Vector stores may alias anything, and would force reloads of the original.
    const int64_t width = Form.width > 0 ? Form.width : block.count;
    for (int64_t row = 0; row * width < block.count; ++row) {
        ONNXLITE_UNROLL_BY(1)
        for (int64_t column = 0; column < width; column += lanes) {
            const bool is_full = Form.width > 0 && Form.width % lanes == 0;
            const ChainPlace place{row, column, row * width + column, is_full ? lanes : width - column};
            const Vec x = load_spread<Form.spreads[0]>(block.inputs[0], place);
            store_up_to(block.out + place.at, follow_links<Form>(x, block, place), place.left);
        }
    }
}
