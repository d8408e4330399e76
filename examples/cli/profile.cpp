// Gathers the steps' times over many runs, and reports them as tables, JSON or a trace.
#include "profile.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "devices.hpp"
#include "text.hpp"

namespace cli {
namespace {

struct Total {
    std::string label;
    int steps = 0;
    double seconds = 0;
    double multiply_adds = 0;

    void add(const ol::StepProfile& step) {
        ++steps;
        seconds += step.seconds;
        multiply_adds += step.multiply_adds;
    }
};

/// Milliseconds, share and GFLOP/s, followed by `rest`.
std::vector<std::string> cost_row(double seconds, double multiply_adds, double whole, std::vector<std::string> rest) {
    rest.insert(rest.begin(),
                {with_decimals(1e3 * seconds, 4), with_decimals(whole > 0 ? 100 * seconds / whole : 0, 1),
                 multiply_adds > 0 && seconds > 0 ? with_decimals(2e-9 * multiply_adds / seconds, 1) : ""});
    return rest;
}

/// Picks out the steps that take a tenth of the time or more.
Style style_of_share(double seconds, double whole) {
    return seconds > 0.1 * whole ? Style::Warning : Style::Plain;
}

std::vector<Total> totals_by_operator(const std::vector<ol::StepProfile>& steps) {
    std::map<std::string, Total> by_label;
    for (const ol::StepProfile& step : steps) {
        by_label[join({step.op_type, step.kernel}, " ")].add(step);
    }
    std::vector<Total> totals;
    for (const auto& [label, total] : by_label) {
        totals.push_back(total);
        totals.back().label = label;
    }
    std::ranges::sort(totals, std::greater(), &Total::seconds);
    return totals;
}

Json step_json(const ol::StepProfile& step) {
    return {
        {"node", step.node},
        {"op_type", step.op_type},
        {"kernel", step.kernel},
        {"shape", Json::array_t(step.output_shape.begin(), step.output_shape.end())},
        {"ms", 1e3 * step.seconds},
        {"multiply_adds", json_count(step.multiply_adds)},
        {"place", place_name(step.place)},
        {"reason", text_or_null(step.reason)},
    };
}

Json trace_event(std::string_view name, double start_seconds, double seconds, int thread = 0) {
    return {{"name", name},        {"ph", "X"}, {"pid", 1}, {"tid", 1 + thread}, {"ts", 1e6 * start_seconds},
            {"dur", 1e6 * seconds}};
}

}  // namespace

double percentile(std::vector<double> samples, double share) {
    const auto rank = static_cast<std::ptrdiff_t>(std::ceil(share * static_cast<double>(samples.size())));
    const auto chosen = samples.begin() + std::max<std::ptrdiff_t>(rank - 1, 0);
    std::nth_element(samples.begin(), chosen, samples.end());
    return *chosen;
}

void Profile::add_run(std::span<const ol::StepProfile> steps) {
    constexpr size_t most_runs = 1000;  // Enough for a median, and it bounds the memory.
    last_run_.assign(steps.begin(), steps.end());
    seconds_.resize(steps.size());
    if (planning_seconds_.size() < most_runs) {
        planning_seconds_.push_back(0);
        for (const ol::StepProfile& step : steps) {
            planning_seconds_.back() += step.planning_seconds;
        }
    }
    for (size_t index = 0; index < steps.size() && seconds_[index].size() < most_runs; ++index) {
        seconds_[index].push_back(steps[index].seconds);
    }
}

std::vector<ol::StepProfile> Profile::median_steps() const {
    std::vector<ol::StepProfile> steps = last_run_;
    for (size_t index = 0; index < steps.size(); ++index) {
        steps[index].seconds = seconds_[index].empty() ? steps[index].seconds : percentile(seconds_[index], 0.5);
    }
    return steps;
}

double Profile::median_planning_seconds() const {
    return planning_seconds_.empty() ? 0 : percentile(planning_seconds_, 0.5);
}

void Profile::print() const {
    const std::vector<ol::StepProfile> steps = median_steps();
    Total all;
    for (const ol::StepProfile& step : steps) {
        all.add(step);
    }
    const bool has_device = std::ranges::any_of(
        steps, [](const ol::StepProfile& step) { return step.place != ol::Place::Cpu || !step.reason.empty(); });
    Table by_step("rrr");
    by_step.add({"ms", "%", "GFLOP/s", "operator", "kernel", "output", "node", has_device ? "runs on" : ""},
                Style::Heading);
    for (const ol::StepProfile& step : steps) {
        by_step.add(
            cost_row(step.seconds, step.multiply_adds, all.seconds,
                     {std::string(step.op_type), std::string(step.kernel), list_text(step.output_shape),
                      std::string(step.node),
                      has_device ? join({place_name(step.place), step.reason}, step.reason.empty() ? "" : ": ") : ""}),
            style_of_share(step.seconds, all.seconds));
    }
    print_line(by_step.text());

    Table by_operator("rrrr");
    by_operator.add({"ms", "%", "GFLOP/s", "steps", "operator and kernel"}, Style::Heading);
    std::vector<Total> totals = totals_by_operator(steps);
    if (const double planning = median_planning_seconds(); planning > 0) {
        totals.push_back({"planning for new shapes", 0, planning});
        all.seconds += planning;
    }
    totals.push_back(all);
    totals.back().label = "total";
    for (const Total& total : totals) {
        by_operator.add(
            cost_row(total.seconds, total.multiply_adds, all.seconds, {std::to_string(total.steps), total.label}));
    }
    print_line(by_operator.text());
}

Json Profile::json_steps() const {
    Json items = Json::array();
    for (const ol::StepProfile& step : median_steps()) {
        items.push_back(step_json(step));
    }
    return items;
}

std::string Profile::trace() const {
    Json events = Json::array();
    for (const ol::StepProfile& step : last_run_) {
        if (step.planning_seconds > 0) {
            events.push_back(
                trace_event("planning", step.start_seconds - step.planning_seconds, step.planning_seconds));
        }
        events.push_back(trace_event(step.op_type, step.start_seconds, step.seconds, step.thread));
        events.back()["args"] = step_json(step);
    }
    return json_line({{"traceEvents", std::move(events)}}) + '\n';
}

}  // namespace cli
