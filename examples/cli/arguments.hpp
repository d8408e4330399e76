// Describes a command, and splits what follows its name into options and operands.
#pragma once

#include <onnxlite/toolkit.hpp>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace cli {

/// The command line is wrong: exit status 2.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A model, an input or a file is at fault: exit status 1.
struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Option {
    std::string_view name;
    std::string_view value;  ///< What the help calls its value, or choices as in "npy|pb"; empty for a switch.
    std::string_view help;
};

class Arguments;

struct Command {
    std::string_view name;
    std::string_view operands;  ///< As in "MODEL", "A [B]" or "PATH ...", which also says how many there may be.
    std::string_view summary;
    std::vector<Option> options;
    int (*run)(const Arguments&) = nullptr;
};

/// All of `text` as a number, or nothing.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
    const std::string copy{text};
    if constexpr (std::is_floating_point_v<Number>) {
        char* end = nullptr;  // Not every standard library has from_chars for floats.
        const double value = std::strtod(copy.c_str(), &end);
        return !copy.empty() && *end == 0 ? std::optional<Number>{value} : std::nullopt;
    } else {
        Number value{};
        const auto [end, error] = std::from_chars(copy.data(), copy.data() + copy.size(), value);
        return error == std::errc{} && *end == 0 ? std::optional{value} : std::nullopt;
    }
}

inline std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (size_t start = 0; !text.empty() && start <= text.size();) {
        const size_t end = std::min(text.find(separator, start), text.size());
        parts.emplace_back(text.substr(start, end - start));
        start = end + 1;
    }
    return parts;
}

/// "; did you mean 'name'?" for the nearest of `names`, or nothing.
template <class Names>
std::string did_you_mean(std::string_view mistyped, const Names& names) {
    const std::string nearest(onnxlite::nearest_name(mistyped, names));
    return nearest.empty() ? "" : "; did you mean '" + nearest + "'?";
}

/// Refuses a value of `option` that is none of `choices`, which are written as in "npy|pb".
inline void check_choice(const std::string& option, const std::string& value, std::string_view choices) {
    const std::vector<std::string> names = split(choices, '|');
    if (std::ranges::find(names, value) != names.end()) {
        return;
    }
    std::string message = option + " takes " + names[0];
    for (size_t index = 1; index < names.size(); ++index) {
        message += (index + 1 < names.size() ? ", " : " or ") + names[index];
    }
    throw UsageError(message + ", not '" + value + "'" + did_you_mean(value, names));
}

class Arguments {
public:
    /// Takes `--name value` and `--name=value` anywhere among the operands. After `--` all are operands.
    Arguments(const Command& command, std::span<const std::string> words) {
        bool options_ended = false;
        for (size_t index = 0; index < words.size(); ++index) {
            const std::string& word = words[index];
            if (options_ended || word.size() < 2 || word[0] != '-') {
                operands_.push_back(word);
            } else if (word == "--") {
                options_ended = true;
            } else {
                index += add_option(command, words.subspan(index));
            }
        }
        check_operand_count(command);
    }

    const std::vector<std::string>& operands() const { return operands_; }

    bool has(std::string_view name) const { return !all(name).empty(); }

    /// Every value of an option that may be repeated.
    std::vector<std::string> all(std::string_view name) const {
        std::vector<std::string> values;
        for (const auto& [option, value] : options_) {
            if (option == name) {
                values.push_back(value);
            }
        }
        return values;
    }

    /// The last value given.
    std::optional<std::string> get(std::string_view name) const {
        const std::vector<std::string> values = all(name);
        return values.empty() ? std::nullopt : std::optional{values.back()};
    }

    std::string required(std::string_view name) const {
        if (!has(name)) {
            throw UsageError(std::string(name) + " is required");
        }
        return *get(name);
    }

    template <class Number>
    Number number(std::string_view name, Number fallback, Number least = 0) const {
        const std::optional<std::string> text = get(name);
        const std::optional<Number> value = text ? parse_number<Number>(*text) : fallback;
        if (text && !(value && *value >= least && *value <= std::numeric_limits<Number>::max())) {
            throw UsageError(std::string(name) + " takes a " + (std::is_integral_v<Number> ? "whole " : "") +
                             "number from " + std::to_string(static_cast<long long>(least)) + " up, not '" + *text +
                             "'");
        }
        return *value;
    }

private:
    /// Dashes are left out of the comparison, or any two short options would look alike.
    static std::string unknown_option(const Command& command, const std::string& name) {
        const auto without_dashes = [](std::string_view text) {
            return text.substr(std::min(text.find_first_not_of('-'), text.size()));
        };
        std::vector<std::string_view> names = {"help"};
        for (const Option& option : command.options) {
            names.push_back(without_dashes(option.name));
        }
        const std::string nearest(onnxlite::nearest_name(without_dashes(name), names));
        const std::string meant = (nearest.size() > 1 ? "--" : "-") + nearest;
        return "unknown option '" + name + "'" + (nearest.empty() ? "" : "; did you mean '" + meant + "'?");
    }

    /// Returns how many of the following words the option took as its value.
    size_t add_option(const Command& command, std::span<const std::string> words) {
        const size_t equals = words[0].find('=');
        const std::string name = words[0].substr(0, equals);
        const auto option = std::ranges::find(command.options, name, &Option::name);
        if (option == command.options.end()) {
            throw UsageError(unknown_option(command, name));
        }
        if (option->value.empty() && equals != std::string::npos) {
            throw UsageError(name + " takes no value");
        }
        const bool takes_next = !option->value.empty() && equals == std::string::npos;
        if (takes_next && words.size() < 2) {
            throw UsageError(name + " needs a value: " + std::string(option->value));
        }
        options_.emplace_back(name, takes_next ? words[1] : words[0].substr(equals + 1));
        const bool has_choices = option->value.find('|') != std::string_view::npos && option->value[0] >= 'a';
        if (has_choices) {
            check_choice(name, options_.back().second, option->value);
        }
        return takes_next ? 1 : 0;
    }

    void check_operand_count(const Command& command) const {
        const std::vector<std::string> names = split(command.operands, ' ');
        const size_t count = operands_.size();
        if (count < names.size() && names[count] != "..." && names[count][0] != '[') {
            throw UsageError(names[count] + " is missing");
        }
        if (count > names.size() && !command.operands.ends_with("...")) {
            throw UsageError("unexpected argument '" + operands_[names.size()] + "'");
        }
    }

    std::vector<std::string> operands_;
    std::vector<std::pair<std::string, std::string>> options_;
};

}  // namespace cli
