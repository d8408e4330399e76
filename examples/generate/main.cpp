// Continues a text token by token, always with the likeliest token. The arguments are how many to add, and the ids
// of the tokens to start from: here "The quick brown fox".
//
//     generate distilgpt2/model.onnx distilgpt2/vocab.json 40 464 2068 7586 21831
//
// These commands make the folder from Hugging Face's distilbert/distilgpt2:
//
//     pip install 'optimum-onnx[onnxruntime]'
//     optimum-cli export onnx --model distilbert/distilgpt2 --task text-generation-with-past distilgpt2
#include <onnxlite/run.hpp>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <numeric>

#include "vocabulary.hpp"

namespace ol = onnxlite;

namespace {

constexpr int64_t end_of_text = 50256;
constexpr size_t longest_text = 1024;  // The model has no embedding for a later position.

/// Ties each output `present.*` to its input `past_key_values.*`: [batch, heads, length, size], empty at first.
std::vector<ol::State> attention_cache(const ol::Model& model) {
    constexpr std::string_view past = "past_key_values";
    std::vector<ol::State> cache;
    for (const ol::ValueInfoView input : model.graph().inputs()) {
        const auto dimensions = input.type().shape();
        if (input.name().starts_with(past) && dimensions.size() == 4) {
            const ol::Shape empty{1, dimensions[1].value().value_or(0), 0, dimensions[3].value().value_or(0)};
            cache.push_back(
                {"present" + std::string(input.name().substr(past.size())), std::string(input.name()), empty});
        }
    }
    if (cache.empty()) {
        throw std::runtime_error("the model has no cache: export it with --task text-generation-with-past");
    }
    return cache;
}

/// Gives the model the tokens that it has not seen. The cache stands for the `seen` ones before them.
int64_t next_token(ol::Executor<>& executor, std::span<const int64_t> tokens, size_t seen) {
    const std::span<const int64_t> fresh = tokens.subspan(seen);
    const std::vector<int64_t> mask(tokens.size(), 1);
    std::vector<int64_t> positions(fresh.size());
    std::iota(positions.begin(), positions.end(), static_cast<int64_t>(seen));
    const ol::NamedTensor inputs[] = {
        {"input_ids", {fresh, {1, fresh.size()}}},
        {"attention_mask", {mask, {1, mask.size()}}},
        {"position_ids", {positions, {1, positions.size()}}},
    };
    const ol::Outputs outputs = executor.run(inputs).value();
    const std::span<const float> logits = outputs["logits"].as<float>();
    const std::span<const float> last = logits.last(logits.size() / fresh.size());
    return std::ranges::max_element(last) - last.begin();
}

int64_t whole_number(const std::string& text) {
    int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || *end != '\0' || number < 0) {
        throw std::runtime_error("'" + text + "' is not a whole number");
    }
    return number;
}

/// Bytes as they are, since one character may span tokens. ASCII's control characters would steer a terminal.
void print_token(const std::map<int64_t, std::string>& texts, int64_t token) {
    if (!texts.contains(token)) {
        throw std::runtime_error("the vocabulary has no token " + std::to_string(token));
    }
    for (const char byte : texts.at(token)) {
        const bool is_control = static_cast<unsigned char>(byte) < ' ' && byte != '\n' && byte != '\t';
        std::putchar(is_control ? '?' : byte);
    }
    std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc < 5) {
        std::fputs("Usage: generate MODEL VOCAB.json COUNT TOKEN...\n", stderr);
        return 2;
    }
    const ol::Model model = ol::Model::open(argv[1]).value();
    ol::Executor executor{model, {.threads = 0, .state = attention_cache(model)}};
    const std::map<int64_t, std::string> texts = media::decode_file(argv[2], vocabulary::decode);
    const int64_t count = whole_number(argv[3]);

    std::vector<int64_t> tokens;
    for (int index = 4; index < argc; ++index) {
        print_token(texts, tokens.emplace_back(whole_number(argv[index])));
    }
    for (int64_t added = 0; added < count; ++added) {
        if (tokens.size() > longest_text) {
            throw std::runtime_error("the model cannot continue a text of more than 1024 tokens");
        }
        const int64_t token = next_token(executor, tokens, added == 0 ? 0 : tokens.size() - 1);
        if (token == end_of_text) {
            break;
        }
        print_token(texts, tokens.emplace_back(token));
    }
    std::putchar('\n');
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "generate: %s\n", error.what());
    return 1;
}
