// Small helpers for writing text: numbers and tables.
#pragma once

#include <onnxlite/toolkit.hpp>

#include <algorithm>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "terminal.hpp"

namespace cli {

namespace ol = onnxlite;

template <class Parts = std::initializer_list<std::string_view>>
std::string join(const Parts& parts, std::string_view separator) {
    std::string text;
    std::string_view before;
    for (const auto& part : parts) {
        text.append(before).append(part);
        before = separator;
    }
    return text;
}

/// At most `longest` bytes, cut between characters, and "..." if that is not all.
inline std::string shortened(std::string_view text, size_t longest = 200) {
    if (text.size() <= longest) {
        return std::string(text);
    }
    while (longest > 0 && (text[longest] & 0xc0) == 0x80) {
        --longest;
    }
    return join({text.substr(0, longest), "..."}, "");
}

/// Only ASCII letters change.
inline std::string lower_case(std::string_view text) {
    std::string lowered(text);
    for (char& character : lowered) {
        character = character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a') : character;
    }
    return lowered;
}

inline std::string with_digits(double number, int significant) {
    char text[40];
    std::snprintf(text, sizeof text, "%.*g", significant, number);
    return text;
}

inline std::string with_decimals(double number, int decimals) {
    char text[40];
    std::snprintf(text, sizeof text, "%.*f", decimals, number);
    return text;
}

inline std::string list_text(const ol::Shape& numbers) {
    std::vector<std::string> parts;
    for (const int64_t number : numbers) {
        parts.push_back(std::to_string(number));
    }
    return join({"[", join(parts, ", "), "]"}, "");
}

/// 1234567 is "1,234,567".
inline std::string with_commas(int64_t count) {
    const std::string digits = std::to_string(count);
    std::string text;
    for (size_t at = 0; at < digits.size(); ++at) {
        if (at > 0 && digits[at - 1] != '-' && (digits.size() - at) % 3 == 0) {
            text += ',';
        }
        text += digits[at];
    }
    return text;
}

inline std::string counted(size_t count, std::string_view noun) {
    return with_commas(static_cast<int64_t>(count)) + join({" ", noun, count == 1 ? "" : "s"}, "");
}

/// Aligned columns. Cells are escaped, so they may hold a model's text.
class Table {
public:
    /// `alignment` has an 'r' for each column that is aligned to the right.
    explicit Table(std::string alignment = {}) : alignment_(std::move(alignment)) {}

    /// Colours the first column of the rows that have no style of their own.
    Table& with_names(Style style = Style::Name) {
        first_style_ = style;
        return *this;
    }

    void add(std::vector<std::string> cells, Style style = Style::Plain) {
        widths_.resize(std::max(widths_.size(), cells.size()));
        alignment_.resize(std::max(alignment_.size(), cells.size()), 'l');
        for (size_t column = 0; column < cells.size(); ++column) {
            cells[column] = ol::escape_for_terminal(cells[column]);
            widths_[column] = std::max(widths_[column], std::min(cells[column].size(), widest_padded));
        }
        rows_.emplace_back(std::move(cells), style);
    }

    std::string text(std::FILE* stream = stdout) const {
        std::string out;
        for (const auto& [row, style] : rows_) {
            for (size_t column = 0; column < row.size(); ++column) {
                const std::string padding(widths_[column] - std::min(widths_[column], row[column].size()), ' ');
                const bool is_name = column == 0 && style == Style::Plain;
                const std::string cell = paint(is_name ? first_style_ : style, row[column], stream);
                const bool is_right = alignment_[column] == 'r';
                out.append(2, ' ').append(is_right ? padding : cell).append(is_right ? cell : padding);
            }
            out.erase(out.find_last_not_of(' ') + 1);
            out += '\n';
        }
        return out;
    }

    void print(std::FILE* stream = stdout) const { print_text(text(stream), stream); }

private:
    static constexpr size_t widest_padded = 60;  // One very long name does not push all the rows apart.

    std::string alignment_;
    std::vector<size_t> widths_;
    std::vector<std::pair<std::vector<std::string>, Style>> rows_;
    Style first_style_ = Style::Plain;
};

}  // namespace cli
