// The command generate.
#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/decoders.hpp"

namespace generate_test {

using namespace onnxlite;
using test::Names;

struct DecoderFile : TemporaryFolder {
    test::TinyDecoder decoder;

    DecoderFile() { write("m.onnx", decoder.graph().bytes()); }

    std::string generate(int status, Names arguments) const {
        arguments.insert(arguments.begin(), {"generate", "m.onnx"});
        const CommandOutcome outcome = run_onnxlite(*this, arguments);
        CAPTURE(arguments, outcome.out, outcome.err);
        CHECK(outcome.status == status);
        return status == 0 ? outcome.out : outcome.err;
    }

    std::string first_line(const Names& arguments) const {
        const std::string text = generate(0, arguments);
        return text.substr(0, text.find('\n'));
    }

    std::string likeliest(const std::vector<int64_t>& text) const {
        const Tensor logits = decoder.expected_logits(text);
        return std::to_string(std::ranges::max_element(logits.as<float>()) - logits.as<float>().begin());
    }
};

TEST_CASE_METHOD(DecoderFile, "generate continues ids") {
    const std::string first = likeliest({1, 2, 3});
    const std::string second = likeliest({1, 2, 3, std::stoi(first)});
    const std::string json = generate(0, {"--ids", "1,2,3", "--max-tokens", "2", "--json"});
    CHECK_THAT(json, ContainsSubstring("\"ids\": [" + first + ", " + second + "]"));
    for (const char* key : {"load_ms", "prompt_tokens_per_s", "tokens_per_s", "peak_memory_mb"}) {
        CHECK_THAT(json, ContainsSubstring('"' + std::string(key) + "\": "));
    }
    CHECK(first_line({"--ids", "1, 2, 3", "--max-tokens", "2"}) == first + "," + second);
    CHECK(first_line({"--ids", "1,2,3", "--stop", "99," + first, "--logits", "l.npy"}) == first);
    const Tensor expected = decoder.expected_logits(std::vector<int64_t>{1, 2, 3});
    const Tensor row = Tensor::copy_of({expected.as<float>(), {1, expected.size()}}).value();
    CHECK(test::mismatch(load_npy(path("l.npy")).value(), row, 1e-4, 1e-4) == "");
    CHECK_THAT(generate(0, {"--ids", "1", "--max-tokens", "3", "--profile"}), ContainsSubstring("Attention"));

    const auto sampled = [&](const char* seed) {
        return first_line({"--ids", "1", "--max-tokens", "9", "--temperature", "5", "--top-k", "40", "--seed", seed});
    };
    CHECK(sampled("1") == sampled("1"));
    CHECK(sampled("1") != sampled("2"));
}

TEST_CASE_METHOD(DecoderFile, "generate measures perplexity") {
    const Tensor logits = decoder.expected_logits(std::vector<int64_t>{1});
    double odds = 0;
    for (const float logit : logits.as<float>()) {
        odds += std::exp(static_cast<double>(logit - logits.as<float>()[2]));
    }
    const std::string json = generate(0, {"--ids", "1,2", "--max-tokens", "0", "--perplexity", "--json"});
    CHECK(std::stod(json.substr(json.rfind(':') + 1)) == Approx(odds).epsilon(1e-4));
}

TEST_CASE_METHOD(DecoderFile, "generate names what is wrong") {
    CHECK_THAT(generate(2, {}), ContainsSubstring("--ids is required"));
    CHECK_THAT(generate(2, {"--ids", ""}), ContainsSubstring("at least one id"));
    CHECK_THAT(generate(2, {"--ids", "1,two"}), ContainsSubstring("'two'"));
    CHECK_THAT(generate(2, {"--ids", "1", "--top-p", "0.5"}), ContainsSubstring("need --temperature"));
    CHECK_THAT(generate(1, {"--ids", "1,50"}), ContainsSubstring("token id 50"));
    CHECK_THAT(generate(1, {"--ids", "1", "--max-tokens", "40"}), ContainsSubstring("the context is full"));
    CHECK_THAT(generate(1, {"--ids", "1", "--max-tokens", "1", "--logits", "m.onnx"}), ContainsSubstring("m.onnx"));
}

}  // namespace generate_test
