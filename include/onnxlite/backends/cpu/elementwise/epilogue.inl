// Each step makes its own pass over a block that fits the first-level cache, so steps combine freely at the price of
// one loop each.

/// A step that reads no residual, with its parameters.
template <EpilogueOp Op, class Set = Tag>
ONNXLITE_ALWAYS_INLINE Vec activate(Vec x, [[maybe_unused]] Vec a, [[maybe_unused]] Vec b) {
    if constexpr (Op == EpilogueOp::Affine) {
        return mul_add(a, x, b);
    } else if constexpr (Op == EpilogueOp::Clamp) {
        return clamp(x, a, b);
    } else if constexpr (Op == EpilogueOp::LeakyRelu) {
        return select(is_less(x, zeros()), a * x, x);
    } else if constexpr (Op == EpilogueOp::HardSigmoid) {
        return clamp(mul_add(a, x, b), zeros(), splat(1.0F));
    } else if constexpr (Op == EpilogueOp::HardSwish) {
        return x * clamp(mul_add(a, x, b), zeros(), splat(1.0F));
    } else if constexpr (Op == EpilogueOp::Sigmoid) {
        return sigmoid(x);
    } else if constexpr (Op == EpilogueOp::Silu && Set::isa == Isa::Avx512) {
        return tabled_silu(Set{}, x, a * x);
    } else if constexpr (Op == EpilogueOp::Silu) {
        return x / one_plus_exp(-a * x);
    } else if constexpr (Op == EpilogueOp::Tanh) {
        return tanh(x);
    } else if constexpr (Op == EpilogueOp::Gelu && Set::isa == Isa::Avx512) {
        return tabled_gelu(Set{}, x);
    } else if constexpr (Op == EpilogueOp::Gelu) {
        return gelu(x);
    } else if constexpr (Op == EpilogueOp::GeluTanh) {
        return gelu_tanh(x);
    } else if constexpr (Op == EpilogueOp::Exp) {
        return exp(x);
    } else if constexpr (Op == EpilogueOp::Log) {
        return log(x);
    } else if constexpr (Op == EpilogueOp::Erf) {
        return erf(x);
    } else if constexpr (Op == EpilogueOp::Sqrt) {
        return square_root(x);
    } else if constexpr (Op == EpilogueOp::Square) {
        return x * x;
    } else if constexpr (Op == EpilogueOp::Abs) {
        return absolute(x);
    } else if constexpr (Op == EpilogueOp::Reciprocal) {
        return splat(1.0F) / x;
    } else if constexpr (Op == EpilogueOp::Divide) {
        return x / a;
    } else if constexpr (Op == EpilogueOp::Elu) {
        return select(is_less(x, zeros()), a * exp_minus_one(b * x), x);
    } else if constexpr (Op == EpilogueOp::Softplus) {
        return softplus(x);
    } else {
        static_assert(Op == EpilogueOp::Mish);
        return mish(x);
    }
}

/// out = function(in, residual). A function of a few instructions is worth `Unroll` vectors to a turn of the loop.
template <bool UsesResidual = false, int Unroll = 1, class Function>
ONNXLITE_ALWAYS_INLINE void map_block(const EpilogueBlock& block, const Function& function) {
    const EpilogueBlock local = block;  // Vector stores may alias anything, and would force reloads of the original.
    for (int64_t row = 0; row < local.rows; ++row) {
        const float* in = local.in + row * local.in_stride;
        float* out = local.out + row * local.out_stride;
        int64_t i = 0;
        if constexpr (Unroll > 1 && lanes > 4) {
            for (; i + Unroll * lanes <= local.columns; i += Unroll * lanes) {
                ONNXLITE_UNROLL
                for (int part = 0; part < Unroll; ++part) {
                    store(out + i + part * lanes, function(load(in + i + part * lanes)));
                }
            }
        }
        for (; i + lanes <= local.columns; i += lanes) {
            if constexpr (UsesResidual) {
                store(out + i, function(load(in + i), load(local.residual + row * local.residual_stride + i)));
            } else {
                store(out + i, function(load(in + i)));
            }
        }
    }
}

/// Leaves out the columns that do not fill a vector.
template <class Tag>
ONNXLITE_NOINLINE void apply_step_to_vectors(Tag /*tag*/, const EpilogueStep& step, const EpilogueBlock& block) {
    const Vec a = splat(step.a);
    const Vec b = splat(step.b);
    switch (step.op) {
        case EpilogueOp::Affine:
            return map_block<false, 2>(block, [&](Vec x) { return activate<EpilogueOp::Affine>(x, a, b); });
        case EpilogueOp::Clamp:
            return map_block<false, 2>(block, [&](Vec x) { return activate<EpilogueOp::Clamp>(x, a, b); });
        case EpilogueOp::AddResidual:
            return map_block<true>(block, [&](Vec x, Vec r) { return x + r; });
        case EpilogueOp::MulResidual:
            return map_block<true>(block, [&](Vec x, Vec r) { return x * r; });
        case EpilogueOp::LeakyRelu:
            return map_block<false, 2>(block, [&](Vec x) { return activate<EpilogueOp::LeakyRelu>(x, a, b); });
        case EpilogueOp::HardSigmoid:
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::HardSigmoid>(x, a, b); });
        case EpilogueOp::HardSwish:
            return map_block<false, 2>(block, [&](Vec x) { return activate<EpilogueOp::HardSwish>(x, a, b); });
        case EpilogueOp::Sigmoid:
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::Sigmoid>(x, a, b); });
        case EpilogueOp::Silu:
            if constexpr (Tag::isa == Isa::Avx512) {
                if (step.a == 1) {  // As it nearly always is, which saves one instruction in twelve.
                    return map_block(block, [&](Vec x) { return tabled_silu(Tag{}, x, x); });
                }
            }
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::Silu>(x, a, b); });
        case EpilogueOp::Tanh:
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::Tanh>(x, a, b); });
        case EpilogueOp::Gelu:
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::Gelu>(x, a, b); });
        case EpilogueOp::GeluTanh:
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::GeluTanh>(x, a, b); });
        case EpilogueOp::Exp:
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::Exp>(x, a, b); });
        case EpilogueOp::Log:
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::Log>(x, a, b); });
        case EpilogueOp::Erf:
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::Erf>(x, a, b); });
        case EpilogueOp::Sqrt:
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::Sqrt>(x, a, b); });
        case EpilogueOp::Square:
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::Square>(x, a, b); });
        case EpilogueOp::Abs:
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::Abs>(x, a, b); });
        case EpilogueOp::Reciprocal:
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::Reciprocal>(x, a, b); });
        case EpilogueOp::Divide:
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::Divide>(x, a, b); });
        case EpilogueOp::Elu:
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::Elu>(x, a, b); });
        case EpilogueOp::Softplus:
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::Softplus>(x, a, b); });
        case EpilogueOp::Mish:
            return map_block(block, [&](Vec x) { return activate<EpilogueOp::Mish>(x, a, b); });
    }
}

/// The ends of the rows go through a buffer, so that the code for partial vectors exists once and not for each step.
template <class Tag>
ONNXLITE_NOINLINE void apply_step(Tag tag, const EpilogueStep& step, const EpilogueBlock& block) {
    constexpr int64_t batch = 8;
    const int64_t left = block.columns % lanes;
    const int64_t whole = block.columns - left;
    const bool uses_residual = step.op == EpilogueOp::AddResidual || step.op == EpilogueOp::MulResidual;
    if (whole > 0) {
        apply_step_to_vectors(tag, step, block);
    }
    for (int64_t first = 0; left > 0 && first < block.rows; first += batch) {
        const int64_t rows = std::min(batch, block.rows - first);
        float ends[batch * lanes];
        float residuals[batch * lanes];
        for (int64_t row = 0; row < rows; ++row) {
            store(ends + row * lanes, load_up_to(block.in + (first + row) * block.in_stride + whole, left));
            if (uses_residual) {
                const float* residual = block.residual + (first + row) * block.residual_stride + whole;
                store(residuals + row * lanes, load_up_to(residual, left));
            }
        }
        apply_step_to_vectors(tag, step, EpilogueBlock{ends, ends, residuals, rows * lanes});
        for (int64_t row = 0; row < rows; ++row) {
            store_up_to(block.out + (first + row) * block.out_stride + whole, load(ends + row * lanes), left);
        }
    }
}

/// An EpilogueKernel.
template <class Tag>
ONNXLITE_NOINLINE void apply_any_steps(const Epilogue& epilogue, EpilogueBlock block, int first_step) {
    join_dense_rows(block);
    for (int index = first_step; index < epilogue.count; ++index) {
        apply_step(Tag{}, epilogue.at(index), block);
        block.in = block.out;
        block.in_stride = block.out_stride;
    }
}

/// An EpilogueKernel for an epilogue that `only_clamps`.
template <class Tag>
ONNXLITE_NOINLINE void apply_clamp(const Epilogue& epilogue, EpilogueBlock block, int first_step) {
    join_dense_rows(block);
    const Vec low = splat(epilogue.at(0).a);
    const Vec high = splat(epilogue.at(0).b);
    for (int64_t row = 0; first_step < epilogue.count && row < block.rows; ++row) {
        for (int64_t i = 0; i < block.columns; i += lanes) {
            const Vec x = load_up_to(block.in + row * block.in_stride + i, block.columns - i);
            store_up_to(block.out + row * block.out_stride + i, clamp(x, low, high), block.columns - i);
        }
    }
}

template <bool OnlyClamps, class Tag>
EpilogueKernel epilogue_kernel(Tag /*tag*/) {
    if constexpr (OnlyClamps) {
        return apply_clamp<Tag>;
    } else {
        return apply_any_steps<Tag>;
    }
}

/// Applies at least one step to an array of any length. `residual` may be null if no step reads it.
template <class Tag>
void apply_epilogue(Tag /*tag*/, const Epilogue& epilogue, const float* in, const float* residual, float* out,
                    int64_t count) {
    constexpr int64_t chunk = 1024;
    for (int64_t at = 0; at < count; at += chunk) {
        const float* residual_part = residual != nullptr ? residual + at : nullptr;
        apply_any_steps<Tag>(epilogue, {in + at, out + at, residual_part, std::min(chunk, count - at)}, 0);
    }
}
