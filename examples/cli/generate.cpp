// The generate command: continues token ids with a language model, and times it.
#include <cmath>

#include "../media/files.hpp"
#include "commands.hpp"
#include "opening.hpp"
#include "profile.hpp"
#include "read_files.hpp"
#include "running.hpp"
#include "stopwatch.hpp"
#include "text.hpp"

namespace cli {
namespace {

using TokenIds = std::vector<int64_t>;

struct Continuation {
    TokenIds ids;
    double load_ms = 0;
    double prompt_ms = 0;    ///< Up to the first new token.
    double decoding_ms = 0;  ///< For the others.
    std::optional<double> perplexity;
    std::vector<float> logits;
    Profile profile;
};

TokenIds parse_ids(const std::string& option, const std::string& text) {
    TokenIds ids;
    for (const std::string& word : split(text, ',')) {
        const std::optional<int64_t> id = parse_number<int64_t>(media::trimmed(word));
        if (!id) {
            throw UsageError(join({option, " takes whole numbers as in 1,2,3, not '", shortened(word), "'"}, ""));
        }
        ids.push_back(*id);
    }
    return ids;
}

ol::Sampling read_sampling(const Arguments& arguments) {
    const ol::Sampling sampling{.temperature = arguments.number("--temperature", 0.0F),
                                .top_k = arguments.number("--top-k", 0),
                                .top_p = arguments.number("--top-p", 1.0F)};
    if (sampling.top_p > 1) {
        throw UsageError("--top-p takes a number from 0 to 1, not '" + *arguments.get("--top-p") + "'");
    }
    if (!arguments.has("--temperature") && (arguments.has("--top-k") || arguments.has("--top-p"))) {
        throw UsageError("--top-k and --top-p need --temperature");
    }
    return sampling;
}

ol::GeneratorOptions generator_options(const Arguments& arguments) {
    ol::GeneratorOptions options{.executor = executor_options(arguments)};
    options.threads = options.executor.threads;
    options.seed = options.executor.seed;
    options.piece_length = arguments.number<size_t>("--piece-length", options.piece_length, 1);
    options.executor.half_cache = arguments.has("--half-cache");
    options.executor.profile = arguments.has("--profile");
    return options;
}

/// Reads the prompt a token at a time, and returns how surprised the model is by those after the first.
double read_with_perplexity(ol::Generator<>& generator, const TokenIds& prompt) {
    generator.append({prompt[0]}).value();
    double surprise = 0;
    for (const int64_t id : std::span(prompt).subspan(1)) {
        const std::span<const float> view = generator.logits().value();
        const std::vector<double> logits(view.begin(), view.end());
        generator.append({id}).value();
        const double best = *std::ranges::max_element(logits);
        double sum = 0;
        for (const double logit : logits) {
            sum += std::exp(logit - best);
        }
        surprise += std::log(sum) + best - logits[static_cast<size_t>(id)];
    }
    return std::exp(surprise / static_cast<double>(prompt.size() - 1));
}

struct Request {
    TokenIds prompt;
    TokenIds stops;
    size_t max_tokens = 0;
    ol::Sampling sampling;
    bool with_perplexity = false;
    bool with_logits = false;
};

Request read_request(const Arguments& arguments) {
    const Request request{.prompt = parse_ids("--ids", arguments.required("--ids")),
                          .stops = parse_ids("--stop", join(arguments.all("--stop"), ",")),
                          .max_tokens = arguments.number<size_t>("--max-tokens", 64),
                          .sampling = read_sampling(arguments),
                          .with_perplexity = arguments.has("--perplexity"),
                          .with_logits = arguments.has("--logits")};
    if (request.prompt.size() < (request.with_perplexity ? 2U : 1U)) {
        throw UsageError(request.with_perplexity ? "--perplexity needs at least two ids"
                                                 : "--ids needs at least one id");
    }
    return request;
}

void continue_text(ol::Generator<>& generator, const Request& request, Continuation& result) {
    Progress progress("generating");
    const Stopwatch watch;
    if (request.with_perplexity) {
        result.perplexity = read_with_perplexity(generator, request.prompt);
    } else {
        generator.append(request.prompt).value();
    }
    result.prompt_ms = watch.milliseconds();
    for (bool has_stopped = false; !has_stopped && result.ids.size() < request.max_tokens;) {
        if (request.with_logits) {
            const std::span<const float> logits = generator.logits().value();
            result.logits.insert(result.logits.end(), logits.begin(), logits.end());
        }
        result.ids.push_back(generator.next(request.sampling).value());
        has_stopped = std::ranges::find(request.stops, result.ids.back()) != request.stops.end();
        if (result.ids.size() == 1) {
            result.prompt_ms = watch.milliseconds();
        } else {
            result.decoding_ms = watch.milliseconds() - result.prompt_ms;
            result.profile.add_run(generator.profile());
        }
        progress.update(static_cast<double>(result.ids.size()), static_cast<double>(request.max_tokens));
    }
    if (result.ids.size() < 2) {
        result.profile.add_run(generator.profile());
    }
}

Json figures_of(const Continuation& result, const Request& request) {
    const auto rate = [](size_t count, double ms) { return ms > 0 ? 1000 * static_cast<double>(count) / ms : 0; };
    Json json = {
        {"ids", result.ids},
        {"load_ms", result.load_ms},
        {"first_token_ms", result.load_ms + result.prompt_ms},
        {"prompt_tokens_per_s", rate(request.prompt.size(), result.prompt_ms)},
        {"tokens_per_s", rate(result.ids.size() - 1, result.decoding_ms)},
        {"peak_memory_mb", peak_memory_mb()},
    };
    if (result.perplexity) {
        json["perplexity"] = *result.perplexity;
    }
    return json;
}

/// The ids come as --ids takes them.
void print_continuation(const Json& figures) {
    const std::string list = figures["ids"].dump();
    print_line(list.substr(1, list.size() - 2));
    const char* const rows[][3] = {
        {"perplexity", "perplexity", ""},
        {"load_ms", "load", " ms"},
        {"prompt_tokens_per_s", "prompt", " tokens/s"},
        {"tokens_per_s", "decoding", " tokens/s"},
        {"peak_memory_mb", "peak memory", " MB"},
    };
    Table table;
    for (const auto& [key, title, unit] : rows) {
        if (const double value = figures.value(key, 0.0); value != 0) {
            table.add({title, with_digits(value, 5) + unit});
        }
    }
    table.with_names().print();
}

int run_generate(const Arguments& arguments) {
    const Request request = read_request(arguments);
    const ol::GeneratorOptions options = generator_options(arguments);

    const Stopwatch loading;
    const ol::Model model = open_model(arguments.operands()[0], arguments);
    ol::Generator<> generator{model, options};
    Continuation result;
    result.load_ms = loading.milliseconds();

    const std::optional<std::string> logits_path = arguments.get("--logits");
    if (logits_path) {
        ReadFiles(arguments, model).refuse(*logits_path);
    }
    continue_text(generator, request, result);
    if (logits_path) {
        ol::save_npy(*logits_path, {result.logits, {result.ids.size(), generator.vocabulary_size()}}).value();
    }

    Json figures = figures_of(result, request);
    if (arguments.has("--json")) {
        if (options.executor.profile) {
            figures["planning_ms"] = 1e3 * result.profile.median_planning_seconds();
            figures["profile"] = result.profile.json_steps();
        }
        print_line(json_line(figures));
        return 0;
    }
    if (options.executor.profile) {
        result.profile.print();
    }
    print_continuation(figures);
    return 0;
}

}  // namespace

Command generate_command() {
    return {
        "generate", "MODEL", "Continues token ids with a language model, and times it.",
        with_executor_options({
            {"--ids", "1,2,3", "The tokens to start from."},
            {"--max-tokens", "N", "How many to add at most (default: 64)."},
            {"--stop", "1,2,3", "End after any of these tokens."},
            {"--temperature", "T", "Sample, from --seed (default: 0, which takes the likeliest token)."},
            {"--top-k", "K", "Sample among the K likeliest tokens."},
            {"--top-p", "P", "Sample among the likeliest tokens that have P of the probability."},
            {"--piece-length", "N", "How many tokens of the prompt one run reads."},
            {"--half-cache", "", "Keep the attention cache in float16."},
            {"--perplexity", "", "Read the given ids one by one, and show the model's perplexity on them."},
            {"--logits", "FILE", "Write the logits that each new token was chosen from, as a .npy file."},
            {"--json", "", "Print JSON."},
            {"--profile", "", "Also show the steps of decoding, or with --max-tokens 1 of the prompt's last piece."},
        }),
        run_generate};
}

}  // namespace cli
