// The bench command: times loading, the first run and the runs after it.
#include "commands.hpp"
#include "opening.hpp"
#include "profile.hpp"
#include "read_files.hpp"
#include "running.hpp"
#include "stopwatch.hpp"
#include "text.hpp"

namespace cli {
namespace {

struct Timings {
    double load_ms = 0;
    double first_run_ms = 0;
    double peak_memory_mb = 0;
    std::vector<double> runs_ms;
    Profile profile;
};

void time_runs(ol::Executor<>& executor, const Values& values, double seconds, Timings& timings) {
    const std::vector<ol::NamedTensor> inputs = as_named_tensors(values);
    const auto time_one = [&] {
        const Stopwatch watch;
        executor.run(inputs).value();
        return watch.milliseconds();
    };
    Progress progress("timing");
    timings.first_run_ms = time_one();
    const size_t fewest_runs = seconds > 0 ? 3 : 1;
    const Stopwatch all;
    while (timings.runs_ms.size() < fewest_runs || all.milliseconds() < 1000 * seconds) {
        timings.runs_ms.push_back(time_one());
        timings.profile.add_run(executor.profile());
        progress.update(all.milliseconds(), 1000 * seconds);
        if (timings.runs_ms.size() == 1) {
            timings.peak_memory_mb = peak_memory_mb();  // Before the list of times adds to it.
        }
    }
}

void print_json(const Timings& timings, const ol::Executor<>& executor, const ol::Device& device, bool with_profile) {
    Json json = {
        {"load_ms", timings.load_ms},
        {"first_run_ms", timings.first_run_ms},
        {"median_ms", percentile(timings.runs_ms, 0.5)},
        {"min_ms", percentile(timings.runs_ms, 0)},
        {"p99_ms", percentile(timings.runs_ms, 0.99)},
        {"runs", timings.runs_ms.size()},
        {"threads", executor.threads()},
        {"isa", ol::name_of(executor.isa())},
        {"device", device.name()},
        {"device_steps", executor.step_counts().device},
        {"host_steps", executor.step_counts().cpu},
        {"transfer_steps", executor.step_counts().transfers},
    };
    if (timings.peak_memory_mb > 0) {
        json["peak_memory_mb"] = timings.peak_memory_mb;
    }
    if (with_profile) {
        json["profile"] = timings.profile.json_steps();
        json["planning_ms"] = 1e3 * timings.profile.median_planning_seconds();
    }
    print_line(json_line(json));
}

void print_timings(const Timings& timings, const ol::Executor<>& executor, const ol::Device& device,
                   const Values& inputs) {
    const auto in_ms = [](double milliseconds) { return with_digits(milliseconds, 5) + " ms"; };
    Table table;
    for (const ol::StoredValue& input : inputs) {
        table.add({"input", input.name + ": " + type_and_shape(input.value)});
    }
    table.add({"runs", join({with_commas(std::ssize(timings.runs_ms)), "on", ol::name_of(executor.isa()), "with",
                             std::to_string(executor.threads()), "thread(s)"},
                            " ")});
    if (const ol::StepCounts steps = executor.step_counts(); !device.is_cpu()) {
        table.add({"device", std::string(device.name())});
        table.add({"steps", with_commas(steps.device) + " on the device, " + with_commas(steps.cpu) + " on the CPU, " +
                                with_commas(steps.transfers) + " copying"});
    }
    table.add({"load", in_ms(timings.load_ms)});
    table.add({"first run", in_ms(timings.first_run_ms)});
    table.add({"fastest", in_ms(percentile(timings.runs_ms, 0))});
    table.add({"median", in_ms(percentile(timings.runs_ms, 0.5))}, Style::Heading);
    table.add({"p99", in_ms(percentile(timings.runs_ms, 0.99))});
    if (timings.peak_memory_mb > 0) {
        table.add({"peak memory", with_decimals(timings.peak_memory_mb, 1) + " MB"});
    }
    table.with_names().print();
}

int run_bench(const Arguments& arguments) {
    const double seconds = arguments.number("--seconds", 2.0);
    ol::Options options = executor_options(arguments);
    options.on_message = options.device.is_cpu() ? nullptr : show_warning;
    options.profile = arguments.has("--profile") || arguments.has("--trace");

    Timings timings;
    const Stopwatch opening;
    const ol::Model model = open_model(arguments.operands()[0], arguments);
    timings.load_ms = opening.milliseconds();
    if (const auto path = arguments.get("--trace")) {
        ReadFiles(arguments, model).refuse(*path);
    }
    const Values inputs =
        inputs_before_loading(model, options, [&] { return given_or_made_up_inputs(model, arguments); });

    const Stopwatch loading;
    ol::Executor<> executor{model, options};
    timings.load_ms += loading.milliseconds();
    time_runs(executor, inputs, seconds, timings);

    if (const auto path = arguments.get("--trace")) {
        ol::write_file(*path, timings.profile.trace()).value();
    }
    if (arguments.has("--json")) {
        print_json(timings, executor, options.device, arguments.has("--profile"));
        return 0;
    }
    if (arguments.has("--profile")) {
        timings.profile.print();
    }
    print_timings(timings, executor, options.device, inputs);
    return 0;
}

}  // namespace

Command bench_command() {
    return {"bench", "MODEL", "Times loading and running. Inputs that are not given are made up.",
            with_executor_options({
                data_set_option,
                input_option,
                shape_option,
                {"--seconds", "S", "How long to keep running (default: 2)."},
                {"--json", "", "Print JSON."},
                {"--profile", "", "Also show time, share, GFLOP/s and kernel for each step and each operator."},
                {"--trace", "FILE", "Write the last run's steps as a trace for Perfetto or Chrome."},
            }),
            run_bench};
}

}  // namespace cli
