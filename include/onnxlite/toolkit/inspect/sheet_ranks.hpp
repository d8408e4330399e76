// Puts the boxes of a sheet into rows, and cuts the wires that would be too long to follow.
#pragma once

#include "onnxlite/toolkit/inspect/sheet.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class SheetRanker {
public:
    explicit SheetRanker(Sheet& sheet) : sheet_(sheet), incoming_(sheet.boxes.size()), outgoing_(sheet.boxes.size()) {
        for (int wire = 0; wire <= last_index_of(sheet.wires); ++wire) {
            item_at(outgoing_, wire_at(wire).from).push_back(wire);
            for (const int box : wire_at(wire).to) {
                item_at(incoming_, box).push_back(wire);
            }
        }
    }

    /// Every box sinks towards its readers, and then rises again where that makes the wires no longer.
    void rank() {
        const std::vector<int> order = sorted_boxes();
        for (const int box : order) {
            rank_of(box) = highest_rank(box);
        }
        for (size_t i = order.size(); i-- > 0;) {
            sink(order[i]);
        }
        last_readers_.assign(sheet_.wires.size(), none);
        for (int wire = 0; wire <= last_index_of(sheet_.wires); ++wire) {
            item_at(last_readers_, wire) = last_reader(wire);
        }
        for (const int box : order) {
            if (gains_by_rising(box)) {
                rank_of(box) = highest_rank(box);
            }
        }
    }

private:
    const SheetWire& wire_at(int wire) const { return item_at(sheet_.wires, wire); }
    int& rank_of(int box) { return item_at(sheet_.boxes, box).rank; }

    /// Each follows what it reads. A cycle is entered at its first box.
    std::vector<int> sorted_boxes() const {
        std::vector<int> order;
        std::vector<int> waiting;
        for (const std::vector<int>& wires : incoming_) {
            waiting.push_back(static_cast<int>(wires.size()));
            if (wires.empty()) {
                order.push_back(last_index_of(waiting));
            }
        }
        int unplaced = 0;
        for (size_t next = 0; next < waiting.size(); ++next) {
            for (; next == order.size(); ++unplaced) {
                if (std::exchange(item_at(waiting, unplaced), 0) > 0) {
                    order.push_back(unplaced);
                }
            }
            for (const int wire : item_at(outgoing_, order[next])) {
                for (const int box : wire_at(wire).to) {
                    if (--item_at(waiting, box) == 0) {
                        order.push_back(box);
                    }
                }
            }
        }
        return order;
    }

    int highest_rank(int box) {
        int rank = 0;
        for (const int wire : item_at(incoming_, box)) {
            rank = std::max(rank, rank_of(wire_at(wire).from) + 1);
        }
        return rank;
    }

    void sink(int box) {
        int lowest = std::numeric_limits<int>::max();
        for (const int wire : item_at(outgoing_, box)) {
            for (const int reader : wire_at(wire).to) {
                lowest = std::min(lowest, rank_of(reader) - 1);
            }
        }
        if (!item_at(outgoing_, box).empty()) {
            rank_of(box) = std::max(rank_of(box), lowest);
        }
    }

    int last_reader(int wire) {
        int last = wire_at(wire).to[0];
        for (const int reader : wire_at(wire).to) {
            last = rank_of(reader) > rank_of(last) ? reader : last;
        }
        return last;
    }

    /// The readers of a value share one wire, so only the last of them can shorten it.
    bool gains_by_rising(int box) const {
        size_t shortened = 0;
        for (const int wire : item_at(incoming_, box)) {
            shortened += item_at(last_readers_, wire) == box ? 1U : 0U;
        }
        return shortened >= item_at(outgoing_, box).size();
    }

    Sheet& sheet_;
    std::vector<std::vector<int>> incoming_;
    std::vector<std::vector<int>> outgoing_;
    std::vector<int> last_readers_;
};

/// Where `is_too_far(from, to)` holds for two ranks, the wire ends in a box with the value's name, and starts again
/// from another. That also breaks cycles, and keeps the work of a layout in proportion to the graph.
inline void cut_wires(Sheet& sheet, const auto& is_too_far) {
    for (size_t wire = 0, count = sheet.wires.size(); wire < count; ++wire) {
        const int value = sheet.wires[wire].value;
        const SheetBox from = item_at(sheet.boxes, sheet.wires[wire].from);
        std::vector<int> kept;
        const std::vector<int> readers = std::move(sheet.wires[wire].to);
        for (const int reader : readers) {
            const int rank = item_at(sheet.boxes, reader).rank;
            if (rank <= from.rank || is_too_far(from.rank, rank)) {
                sheet.wires.push_back({value, sheet.add_box({SheetBox::Elsewhere, value, rank - 1}), {reader}});
            } else {
                kept.push_back(reader);
            }
        }
        if (kept.size() < readers.size()) {
            kept.push_back(sheet.add_box({SheetBox::Elsewhere, value, from.rank + 1}));
        }
        sheet.wires[wire].to = std::move(kept);
    }
}

/// No wire passes more than `longest` rows, or from one column of `column_rows` rows into another.
ONNXLITE_LAZY std::vector<Sheet> make_sheets(const Outline& outline, int longest, int column_rows) {
    // Each row that a wire passes is one more thing to place, so a huge graph gets shorter wires.
    constexpr size_t most_passings = 1'000'000;
    const auto affordable = static_cast<int>(std::max<size_t>(most_passings / (outline.nodes.size() + 1), 8));
    std::vector<Sheet> sheets = SheetMaker(outline).make();
    for (Sheet& sheet : sheets) {
        SheetRanker(sheet).rank();
        cut_wires(sheet, [&](int from, int to) {
            return to - from > std::min(longest, affordable) || from / column_rows != to / column_rows;
        });
    }
    return sheets;
}

}  // namespace onnxlite::detail
