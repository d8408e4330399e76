// The whole program as a function, which the Python package calls too.
#pragma once

#include <string>
#include <vector>

namespace cli {

/// `words` follow the program's name. Prints any error, and returns the exit status.
int run_command_line(const std::vector<std::string>& words);

}  // namespace cli
