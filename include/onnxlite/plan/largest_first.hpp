// A second way to place buffers: the largest first, each as low as those that live beside it allow. It usually needs no
// more than is alive at the peak, but takes quadratic time.
#pragma once

#include "onnxlite/core/vector.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class LargestFirst {
public:
    static constexpr size_t most_buffers = 1024;

    struct Item {
        int64_t bytes = 0;
        int first_step = 0;
        int last_step = 0;
        int region = 0;
        int64_t offset = 0;
    };

    /// Gives the items offsets, puts them in the order of those, and returns the highest end.
    ONNXLITE_COLD constexpr int64_t place() {
        int64_t top = 0;
        for (size_t placed = 0; placed < items.size(); ++placed) {
            size_t largest = placed;
            for (size_t i = placed; i < items.size(); ++i) {
                largest = items[i].bytes > items[largest].bytes ? i : largest;
            }
            Item item = items[largest];
            items[largest] = items[placed];
            item.offset = lowest_offset(item, placed);
            size_t at = placed;
            for (; at > 0 && items[at - 1].offset > item.offset; --at) {
                items[at] = items[at - 1];
            }
            items[at] = item;
            top = item.offset + item.bytes > top ? item.offset + item.bytes : top;
        }
        return top;
    }

    Vector<Item> items;

private:
    constexpr int64_t lowest_offset(const Item& item, size_t placed) const {
        int64_t offset = 0;
        for (size_t i = 0; i < placed && items[i].offset < offset + item.bytes; ++i) {
            const Item& other = items[i];
            if (other.first_step <= item.last_step && item.first_step <= other.last_step &&
                other.offset + other.bytes > offset) {
                offset = other.offset + other.bytes;
            }
        }
        return offset;
    }
};

}  // namespace onnxlite::detail
