// ONNX Runtime's rotary embeddings, which become ONNX's.
#pragma once

#include "onnxlite/ops/attention/rotary_embedding.hpp"
#include "onnxlite/ops/transformers/expansion.hpp"

namespace onnxlite::detail {

class RotaryExpansion : TransformerExpansion {
public:
    using TransformerExpansion::TransformerExpansion;
    using Companions = OpSet<TransformerCompanions, ops::RotaryEmbedding>;

    ONNXLITE_COLD constexpr bool expand() const {
        if (r.attributes().has("mrope_section")) {
            return check_sections() && rotate(by_sections(Cos), by_sections(Sin), none);
        }
        ValueId positions = r.in(Positions);
        if (r.input(Positions).ranked && r.input(Positions).rank() < 2) {
            // One number stands for the position of the first token.
            positions = sum(reshape(positions, {1, 1}), range(size(r.in(X), -2)));
        }
        return rotate(r.in(Cos), r.in(Sin), positions);
    }

private:
    enum Input : uint8_t { X, Positions, Cos, Sin };

    ONNXLITE_COLD constexpr bool rotate(ValueId cos, ValueId sin, ValueId positions) const {
        Attributes attributes;
        for (const std::string_view name : {"interleaved", "num_heads", "rotary_embedding_dim"}) {
            pass_on(name, attributes);
        }
        if (r.input(X).rank() == 4 || integer("num_heads") != 0) {
            return finish({r.add("RotaryEmbedding", {r.in(X), cos, sin, positions}, std::move(attributes))});
        }
        if (integer("rotary_embedding_dim") != 0) {
            return r.invalid("rotary_embedding_dim needs num_heads");
        }
        // A head is then twice as wide as the caches.
        const Dim heads = dim(r.in(X), 2) / (dim(r.in(Cos), 1) * 2);
        if (heads.is_known()) {
            attributes.set({"num_heads", heads.value()});
            return finish({r.add("RotaryEmbedding", {r.in(X), cos, sin, positions}, std::move(attributes))});
        }
        const ValueId depth = apply("Mul", size(r.in(Cos), 1), whole(2));
        if (!r.input(X).ranked) {
            // Its heads may stand before its length or after it, so it is seen as [batch, heads, length, heads, depth].
            const ValueId rows =
                apply("Reshape", r.in(X), concat({r.ints({0, -1}), size(r.in(X), -2), size(r.in(X), -1)}));
            const ValueId split = swap_length_and_heads(apply("Reshape", rows, concat({r.ints({0, 0, 0, -1}), depth})));
            const ValueId all = apply("Reshape", split, concat({r.ints({0, -1}), size(split, 3), depth}));
            const ValueId turned = r.add("RotaryEmbedding", {all, cos, sin, positions}, std::move(attributes));
            const ValueId y = swap_length_and_heads(apply("Reshape", turned, apply("Shape", split)));
            return finish({apply("Reshape", y, apply("Shape", r.in(X)))});
        }
        const ValueId x = swap_heads_and_length(apply("Reshape", r.in(X), concat({r.ints({0, 0, -1}), depth})));
        return finish({merge_heads(r.add("RotaryEmbedding", {x, cos, sin, positions}, std::move(attributes)))});
    }

    /// For a value of five dimensions.
    ONNXLITE_COLD constexpr ValueId swap_length_and_heads(ValueId value) const {
        return r.add("Transpose", {value}, {{"perm", {0, 1, 3, 2, 4}}});
    }

    ONNXLITE_COLD constexpr bool check_sections() const {
        const std::span<const int64_t> sections = r.attributes().ints("mrope_section");
        bool are_sound = sections.size() == 3;
        for (const int64_t section : sections) {
            are_sound = are_sound && section >= 0 && section <= most;
        }
        if (!are_sound || integer("mrope_layout") < 0 || integer("mrope_layout") > 1) {
            return r.invalid("mrope_section needs three sizes, and mrope_layout must be 0 or 1");
        }
        return has_shape(Positions, {3, Dim::unknown(), Dim::unknown()}) &&
               has_shape(Cos, {Dim::unknown(), sections[0] + sections[1] + sections[2]});
    }

    /// A token has positions in time, height and width. Each column of a cache is read at one of the three.
    ONNXLITE_COLD constexpr ValueId by_sections(int cache) const {
        const std::span<const int64_t> sections = r.attributes().ints("mrope_section");
        Vector<int64_t> streams;
        for (int64_t column = 0; column < sections[0] + sections[1] + sections[2]; ++column) {
            if (integer("mrope_layout") == 1) {
                streams.push_back(column / 3 < sections[static_cast<size_t>(column % 3)] ? column % 3 : 0);
            } else {
                streams.push_back(column < sections[0] ? 0 : (column < sections[0] + sections[1] ? 1 : 2));
            }
        }
        ValueId rows = gather(r.in(cache), r.in(Positions));
        if (r.attributes().real("scale", 1) != 1) {
            rows = apply("Mul", rows, r.number(r.input(X).type, static_cast<double>(r.attributes().real("scale"))));
        }
        ValueId result = item(rows, 0);
        for (const int stream : {1, 2}) {
            result = where(apply("Equal", r.ints(streams), whole(stream)), item(rows, stream), result);
        }
        return result;
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

/// `scale` and `is_packed_batching` change no result, as on ONNX Runtime's CPU provider.
struct MicrosoftRotaryEmbedding : ExpandsWith<RotaryExpansion> {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "RotaryEmbedding",
        .inputs = "input:T position_ids:int64 cos_cache:T sin_cache:T",
        .outputs = "output:T",
        .attributes = "interleaved:int is_packed_batching:int num_heads:int rotary_embedding_dim:int scale:float",
        .types = {types::floats},
    };

    using Companions = RotaryExpansion::Companions;
};

struct MRotaryEmbedding : ExpandsWith<RotaryExpansion> {
    static constexpr Schema schema{
        .domain = microsoft_domain,
        .name = "MRotaryEmbedding",
        .inputs = "input:T position_ids:int64 cos_cache:T sin_cache:T",
        .outputs = "output:T",
        .attributes =
            "interleaved:int is_packed_batching:int mrope_layout:int mrope_section:ints! num_heads:int "
            "rotary_embedding_dim:int scale:float",
        .types = {types::floats},
    };

    using Companions = RotaryExpansion::Companions;
};

}  // namespace onnxlite::detail::builtin
