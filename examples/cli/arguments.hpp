// Describes a command, and splits what follows its name into options and operands.
#pragma once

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
    std::string_view value;  ///< What the help calls its value; empty for a switch.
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
    /// Returns how many of the following words the option took as its value.
    size_t add_option(const Command& command, std::span<const std::string> words) {
        const size_t equals = words[0].find('=');
        const std::string name = words[0].substr(0, equals);
        const auto option = std::ranges::find(command.options, name, &Option::name);
        if (option == command.options.end()) {
            throw UsageError("unknown option '" + name + "'");
        }
        if (option->value.empty() && equals != std::string::npos) {
            throw UsageError(name + " takes no value");
        }
        if (option->value.empty() || equals != std::string::npos) {
            options_.emplace_back(name, words[0].substr(equals + 1));
            return 0;
        }
        if (words.size() < 2) {
            throw UsageError(name + " needs a value: " + std::string(option->value));
        }
        options_.emplace_back(name, words[1]);
        return 1;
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
