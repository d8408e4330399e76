// Matches names with RE2, which takes time linear in the name, where std::regex overflows the stack on a long one.
#include "name_pattern.hpp"

#ifdef CLI_HAS_RE2
#include <re2/re2.h>
#endif

#include <memory>

#include "arguments.hpp"

namespace cli {

NamePattern compile_pattern(const std::string& option, [[maybe_unused]] const std::string& pattern) {
#ifdef CLI_HAS_RE2
    const auto compiled = std::make_shared<const RE2>(pattern, RE2::Quiet);
    if (!compiled->ok()) {
        throw UsageError(option + " takes a regular expression: " + compiled->error());
    }
    return [compiled](const std::string& text) { return RE2::PartialMatch(text, *compiled); };
#else
    throw Failure(option + " needs RE2, and this program was built without it; install libre2-dev and build again");
#endif
}

}  // namespace cli
