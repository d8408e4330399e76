// What both images print.
#pragma once

#include "../digits/drawing.hpp"
#include "board.hpp"

inline constexpr int drawn_digit = 7;

/// Returns the exit status: 0 if the model has recognised the digit.
inline int report(std::span<const float, drawing::side * drawing::side> image, std::span<const float> scores) {
    const int best = drawing::best_of(scores);
    board::print(drawing::as_text(image).data());
    board::print("This is a ");
    board::print(static_cast<std::size_t>(best));
    board::print(".\n");
    return best == drawn_digit ? 0 : 1;
}
