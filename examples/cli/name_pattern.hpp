// Regular expressions for names.
#pragma once

#include <functional>
#include <string>

namespace cli {

/// Whether the expression matches anywhere in the text.
using NamePattern = std::function<bool(const std::string& text)>;

/// Throws an error that names the option.
NamePattern compile_pattern(const std::string& option, const std::string& pattern);

}  // namespace cli
