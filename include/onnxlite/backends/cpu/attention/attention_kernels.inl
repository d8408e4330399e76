// Turns a row of scores into weights. Each step is a pass over the row, and the first also applies the scale.
// A row is followed by padding or by keys that it does not see, so its last vector is whole and ends in weights of
// zero. A load would have to wait for a partial store.

/// score = function(score, index, count). Returns the greatest.
template <class Function>
ONNXLITE_ALWAYS_INLINE float map_scores(float* scores, int64_t size, const Function& function) {
    return greatest_over_row(size, [&](int64_t i, int64_t count) {
        const Vec own = function(load(scores + i), i, count);
        const Vec score = count >= lanes ? own : first_lanes_or(own, count, -float_infinity);
        store(scores + i, score);
        return score;
    });
}

/// score = score factor + mask, with `term` in the place of a null mask.
template <class Tag>
ONNXLITE_NOINLINE float add_to_scores(Tag /*tag*/, float* scores, int64_t size, float factor, float term,
                                      const float* mask) {
    return map_scores(scores, size, [&](Vec score, int64_t i, int64_t count) {
        return mul_add(score, splat(factor), mask != nullptr ? load_up_to(mask + i, count) : splat(term));
    });
}

/// Runs of a fixed length are what compilers turn into vector code at -O2.
template <class Tag>
void widen_flags(Tag /*tag*/, const std::byte* from, int64_t size, float* to) {
    constexpr int64_t run = 32;
    int64_t i = 0;
    for (; lanes > 1 && i + run <= size; i += run) {
        uint8_t flags[run];
        std::memcpy(flags, from + i, run);
        for (int64_t j = 0; j < run; ++j) {
            to[i + j] = flags[j];
        }
    }
    for (; i < size; ++i) {
        to[i] = static_cast<uint8_t>(from[i]);
    }
}

template <class Tag>
float fill_scores(Tag tag, const AttentionMask& mask, const std::byte* bools, float* scores, int64_t size,
                  float factor) {
    float flags[attention_tile_keys];
    if (mask.strides.column == 0) {
        std::fill_n(flags, size, static_cast<float>(static_cast<uint8_t>(*bools)));
    } else {
        widen_flags(tag, bools, size, flags);
    }
    const Vec fill = splat(mask.fill);
    const bool fills_false = mask.kind == MaskKind::FillWhereFalse;
    return map_scores(scores, size, [&](Vec score, int64_t i, int64_t count) {
        const Mask is_false = is_equal(load_up_to(flags + i, count), zeros());
        const Vec kept = score * splat(factor);
        return fills_false ? select(is_false, fill, kept) : select(is_false, kept, fill);
    });
}

template <class Tag>
float mask_scores(Tag tag, const AttentionMask& mask, const std::byte* data, const ScoreRow& row, float factor) {
    if (mask.kind == MaskKind::None) {
        return add_to_scores(tag, row.scores, row.size, factor, 0, nullptr);
    }
    if (mask.kind != MaskKind::Add) {
        return fill_scores(tag, mask, data, row.scores, row.size, factor);
    }
    const auto* terms = reinterpret_cast<const float*>(data);
    return add_to_scores(tag, row.scores, row.size, factor, *terms, mask.strides.column != 0 ? terms : nullptr);
}

template <class Tag>
ONNXLITE_NOINLINE void scale_attention_row(float* row, int64_t size, float factor) {
    multiply_row(row, size, factor);
}

/// Scales, caps and masks. Returns the greatest score.
template <class Tag>
ONNXLITE_ALWAYS_INLINE float finish_scores(const AttentionPlan& plan, const ScoreRow& row) {
    auto factor = static_cast<float>(plan.scale);
    if (plan.softcap > 0) {
        for (int64_t i = 0; i < row.size; i += lanes) {
            store_up_to(row.scores + i, tanh(load(row.scores + i) * splat(factor / plan.softcap)), row.size - i);
        }
        factor = plan.softcap;
    }
    float greatest = 0;
    for (int i = 0; i == 0 || (i < most_attention_masks && plan.masks[i].kind != MaskKind::None); ++i) {
        greatest = mask_scores(Tag{}, plan.masks[i], row.masks[i], row, i == 0 ? factor : 1);
    }
    return greatest;
}

template <class Tag>
ONNXLITE_ALWAYS_INLINE void exponentiate_scores(const AttentionPlan& plan, const ScoreRow& row, float greatest,
                                                QueryState& state) {
    if (greatest > state.highest && state.sum > 0) {
        const float decay = max_of_lanes(exp_bounded_above(splat(state.highest - greatest)));
        scale_attention_row<Tag>(row.out, plan.value_depth, decay);
        state.sum *= decay;
    }
    state.highest = std::max(state.highest, greatest);
    const float shift = state.highest == -float_infinity ? 0 : state.highest;
    state.sum += sum_of_exponentials(row.scores, row.scores, round_up(row.size, lanes), shift);
}

/// All rows take each step in turn, so that none waits for its own greatest score. At most a block of them.
template <class Tag>
void weigh_scores(const AttentionPlan& plan, const ScoreRow* rows, QueryState* states, int64_t count) {
    float greatest[attention_block_queries] = {};
    for (int64_t i = 0; i < count; ++i) {
        greatest[i] = rows[i].size > 0 ? finish_scores<Tag>(plan, rows[i]) : 0;
    }
    for (int64_t i = 0; i < count; ++i) {
        if (rows[i].size > 0) {
            exponentiate_scores<Tag>(plan, rows[i], greatest[i], states[i]);
        }
    }
}

template <class Tag>
AttentionKernels attention_kernels(Tag tag) {
    AttentionKernels kernels{
        nullptr, nullptr, {row_kernel(tag, false), row_kernel(tag, true)}, weigh_scores<Tag>, scale_attention_row<Tag>};
    if constexpr (ONNXLITE_HAS_OS) {
        kernels.multiply = multiply_block<Tag>;
        kernels.pack = pack_kernel<Tag>;
    }
    return kernels;
}
