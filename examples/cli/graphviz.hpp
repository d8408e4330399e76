// Has Graphviz lay a picture out.
#pragma once

#include <string>
#include <string_view>

namespace cli {

/// Runs the program `dot` from the PATH, with no shell, and returns the file in `format`: "svg" or "png".
std::string run_graphviz(std::string_view dot_text, std::string_view format);

}  // namespace cli
