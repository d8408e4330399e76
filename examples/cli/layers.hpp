// The table of layers that `info` shows.
#pragma once

#include "json.hpp"
#include "looking.hpp"

namespace cli {

/// `workload` is null if the model could not be planned.
void print_layers(const ol::Outline& outline, const ol::Workload* workload);
Json layers_json(const ol::Outline& outline, const ol::Workload* workload);

inline std::string count_text(double count) {
    return with_commas(static_cast<int64_t>(std::min(count, 9e18)));
}

}  // namespace cli
