// Draws a digit with a round pen, as the model's input and as text. Uses no heap, so firmware can share it.
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace drawing {

inline constexpr std::size_t side = 28;

/// Row by row; 0 is paper and 1 is ink.
using Image = std::array<float, side * side>;

struct Point {
    float x = 0;
    float y = 0;
};

/// The path of the pen for each digit, in pixels. A point at the origin ends it.
inline constexpr Point strokes[10][14] = {
    {{15, 5}, {11, 7}, {8, 13}, {8, 19}, {12, 23}, {17, 21}, {20, 15}, {19, 8}, {15, 5}},
    {{16, 5}, {14, 14}, {12, 23}},
    {{9, 8}, {13, 5}, {18, 6}, {18, 11}, {14, 17}, {8, 22}, {14, 21}, {21, 22}},
    {{9, 6}, {15, 5}, {18, 8}, {16, 12}, {12, 13}, {17, 14}, {19, 18}, {16, 22}, {11, 23}, {8, 21}},
    {{11, 5}, {9, 10}, {7, 15}, {13, 16}, {21, 15}, {17, 15}, {19, 5}, {16, 23}},
    {{21, 5}, {12, 6}, {10, 13}, {15, 13}, {18, 16}, {17, 21}, {12, 23}, {8, 21}},
    {{17, 3}, {12, 8}, {9, 14}, {10, 20}, {14, 22}, {18, 19}, {19, 14}, {15, 13}, {10, 17}},
    {{7, 8}, {13, 8}, {20, 7}, {16, 15}, {12, 25}},
    {{15, 5}, {10, 7}, {11, 11}, {17, 17}, {17, 21}, {12, 23}, {9, 20}, {12, 15}, {18, 10}, {19, 6}, {15, 5}},
    {{19, 9}, {15, 6}, {10, 8}, {8, 13}, {12, 16}, {17, 14}, {19, 9}, {17, 17}, {15, 25}},
};

constexpr float clamp_to_unit(float value) {
    return value < 0 ? 0 : value > 1 ? 1 : value;
}

/// How much ink a stroke from `from` to `to` leaves at `pixel`: full near its middle line, fading at the edge.
constexpr float ink_at(Point pixel, Point from, Point to) {
    constexpr float squared_reach = 3.5f;
    const Point line{to.x - from.x, to.y - from.y};
    const Point offset{pixel.x - from.x, pixel.y - from.y};
    const float along = clamp_to_unit((offset.x * line.x + offset.y * line.y) / (line.x * line.x + line.y * line.y));
    const Point gap{offset.x - along * line.x, offset.y - along * line.y};
    return clamp_to_unit((squared_reach - gap.x * gap.x - gap.y * gap.y) / 2.5f);
}

/// Draws `digit`, from 0 to 9, over the whole of `image`.
constexpr void draw(int digit, std::span<float, side * side> image) {
    for (std::size_t index = 0; index < image.size(); ++index) {
        const std::size_t row = index / side;
        const Point pixel{static_cast<float>(index % side), static_cast<float>(row)};
        image[index] = 0;
        for (const Point* point = strokes[digit]; point[1].x != 0; ++point) {
            const float ink = ink_at(pixel, point[0], point[1]);
            image[index] = ink > image[index] ? ink : image[index];
        }
    }
}

/// The image as lines of text, ended by a zero. A character is twice as tall as wide, so each shows two rows.
constexpr auto as_text(std::span<const float, side * side> image) {
    constexpr char shades[] = " .:+#@";
    std::array<char, (side + 1) * side / 2 + 1> text{};
    std::size_t length = 0;
    for (std::size_t row = 0; row < side; row += 2) {
        for (std::size_t column = 0; column < side; ++column) {
            const float ink = (image[row * side + column] + image[(row + 1) * side + column]) / 2;
            text[length++] = shades[static_cast<std::size_t>(clamp_to_unit(ink) * 5.9f)];
        }
        text[length++] = '\n';
    }
    return text;
}

/// The index of the highest score.
constexpr int best_of(std::span<const float> scores) {
    std::size_t best = 0;
    for (std::size_t index = 1; index < scores.size(); ++index) {
        best = scores[index] > scores[best] ? index : best;
    }
    return static_cast<int>(best);
}

}  // namespace drawing
