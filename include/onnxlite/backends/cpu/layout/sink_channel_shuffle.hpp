// A chain of Reshape, Transpose and Gather that only picks and reorders whole channels, as a channel shuffle does,
// becomes one Gather on the channels-last image. A later rule hands that to ShuffleChannels.
#pragma once

#include "onnxlite/backends/cpu/layout/shuffle_channels.hpp"
#include "onnxlite/backends/cpu/layout/to_channels_last.hpp"

namespace onnxlite::detail {

/// Marks such a Gather. Its indices are channels that exist, counted from the front.
inline constexpr std::string_view shuffles_channels = "onnxlite.shuffles_channels";

/// Where element `offset` of the node's output lies in its input, if the node moves planes of `plane` elements whole.
ONNXLITE_COLD constexpr std::optional<int64_t> source_of_plane(const Rewriter& rewriter, const Node& node,
                                                               int64_t offset, int64_t plane) {
    if (node.is("Reshape")) {
        return offset;
    }
    const Shape shape = rewriter.info(node.input(0)).shape();
    if (node.is("Gather")) {
        const int64_t given = node.attributes.integer("axis");
        const auto axis = static_cast<int>(given < 0 ? given + shape.rank() : given);
        const TensorInfo& indices = rewriter.info(node.input(1));
        const int64_t inner = shape.count(axis + 1);
        if (!indices.is_known() || indices.count() != 1 || inner % plane != 0) {
            return std::nullopt;
        }
        const int64_t index = indices.values[0].value() + (indices.values[0].value() < 0 ? shape[axis] : 0);
        const bool exists = index >= 0 && index < shape[axis];
        return exists ? std::optional((offset / inner * shape[axis] + index) * inner + offset % inner) : std::nullopt;
    }
    const std::span<const int64_t> perm = node.attributes.ints("perm");
    int moved = shape.rank();
    while (!perm.empty() && moved > 0 && perm.data()[moved - 1] == moved - 1) {
        --moved;
    }
    if (perm.empty() || shape.count(moved) % plane != 0) {
        return std::nullopt;
    }
    int64_t source = 0;
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
        const auto from = static_cast<int>(perm.data()[axis]);
        source += offset % shape[from] * shape.count(from + 1);
        offset /= shape[from];
    }
    return source;
}

using ShuffleChain = InlineVector<const Node*, 6>;

/// The channel that each output channel comes from, which must be the same in every image. Empty if there is none.
ONNXLITE_COLD constexpr Vector<int64_t> shuffled_channels(const Rewriter& rewriter, const ShuffleChain& chain,
                                                          const Shape& from, const Shape& to) {
    const int64_t plane = from.count(2);
    Vector<int64_t> channels;
    for (int64_t index = 0; index < to.count(0, 2); ++index) {
        std::optional<int64_t> offset = index * plane;
        for (const Node* node : chain) {
            offset = offset ? source_of_plane(rewriter, *node, *offset, plane) : offset;
        }
        const int64_t channel = offset ? *offset / plane - index / to[1] * from[1] : -1;
        if (channel < 0 || channel >= from[1] || (index >= to[1] && channel != channels[index % to[1]])) {
            return {};
        }
        if (index < to[1]) {
            channels.push_back(channel);
        }
    }
    return channels;
}

constexpr bool sink_past_channel_shuffle(Rewriter& rewriter) {
    constexpr int64_t most_planes = 1 << 14;  // Each is followed through the chain.
    const auto is_link = [&](const Node* node) {
        return node != nullptr && (node->is("Reshape") || node->is("Gather") || node->is("Transpose")) &&
               !node->attributes.has(restores_layout) && rewriter.info(node->input(0)).is_concrete();
    };
    const TensorInfo& result = rewriter.info(rewriter.out());
    if (!is_link(&rewriter.node()) || !is_float_image(result) || !result.is_concrete() || result.count() == 0) {
        return false;
    }
    ShuffleChain chain{&rewriter.node()};
    while (!chain.overflowed() && is_link(rewriter.producer(chain.back()->input(0)))) {
        chain.push_back(rewriter.producer(chain.back()->input(0)));
    }
    const ValueId image = channels_last_twin(rewriter, chain.back()->input(0));
    if (image == none || !rewriter.has("Gather")) {
        return false;
    }
    const Shape from = rewriter.info(chain.back()->input(0)).shape();
    const Shape to = result.shape();
    if (from[0] != to[0] || to.count(0, 2) > most_planes ||
        !std::equal(from.begin() + 2, from.end(), to.begin() + 2, to.end())) {
        return false;
    }
    const Vector<int64_t> channels = shuffled_channels(rewriter, chain, from, to);
    return !channels.empty() &&
           replace_by_channels_last(rewriter, rewriter.add("Gather", {image, rewriter.ints(channels)},
                                                           {{"axis", -1}, {shuffles_channels, 1}}));
}

/// A Concat of channels before the Gather is left out.
ONNXLITE_COLD constexpr bool use_shuffle_channels(Rewriter& rewriter) {
    if (!rewriter.node().is("Gather") || !rewriter.attributes().has(shuffles_channels) ||
        rewriter.input().type != DataType::Float || !rewriter.has("onnxlite.ShuffleChannels")) {
        return false;
    }
    const Node* concat = rewriter.producer(rewriter.in(), "Concat");
    bool reads_parts = concat != nullptr && concat->attributes.integer("axis") == rewriter.input().rank() - 1;
    for (int i = 0; reads_parts && i < concat->input_count(); ++i) {
        reads_parts = rewriter.info(concat->input(i)).is_concrete() && rewriter.info(concat->input(i)).count() != 0;
    }
    Vector<ValueId> inputs{rewriter.in(1)};
    for (int i = 0; i < (reads_parts ? concat->input_count() : 1); ++i) {
        inputs.push_back(reads_parts ? concat->input(i) : rewriter.in());
    }
    return rewriter.replace(rewriter.out(), rewriter.add("onnxlite.ShuffleChannels", std::move(inputs)));
}

}  // namespace onnxlite::detail
