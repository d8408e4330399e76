// Gathers the steps' times over many runs, and reports them as tables, JSON or a trace.
#pragma once

#include <onnxlite/toolkit.hpp>

#include <span>
#include <string>
#include <vector>

#include "json.hpp"

namespace cli {

namespace ol = onnxlite;

/// It points into the executor's names, so it must not outlive the executor.
class Profile {
public:
    void add_run(std::span<const ol::StepProfile> steps);

    /// A row for each step and one for each operator, with median times.
    void print() const;
    Json json_steps() const;

    /// The last run, in the Trace Event format of Chrome and Perfetto.
    std::string trace() const;

    std::vector<ol::StepProfile> median_steps() const;
    double median_planning_seconds() const;

private:
    std::vector<ol::StepProfile> last_run_;
    std::vector<std::vector<double>> seconds_;  ///< By step, then by run.
    std::vector<double> planning_seconds_;      ///< By run.
};

/// The value that `share` of the samples lie at or below. There is at least one sample.
double percentile(std::vector<double> samples, double share);

}  // namespace cli
