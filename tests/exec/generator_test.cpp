// Generator: on each form of language model, against one plain run of the whole text.
#include "support/catch.hpp"
#include "support/decoders.hpp"

namespace generator_test {

using namespace onnxlite;
using namespace onnxlite::test;
using Ids = std::vector<int64_t>;

const Ids prompt = {7, 49, 0, 13, 13, 22, 5, 31, 8, 40, 2};

Tensor logits_of(Generator<>& generator) {
    const std::span<const float> logits = generator.logits().value();
    return Tensor::copy_of({logits, {logits.size()}}).value();
}

std::string logit_mismatch(Generator<>& generator, const TinyDecoder& decoder) {
    const double tolerance = decoder.reals == DataType::Float ? 1e-4 : 2e-2;
    return mismatch(logits_of(generator), decoder.expected_logits(generator.tokens()), tolerance, tolerance);
}

Ids answer(Generator<>& generator, size_t count, const Sampling& sampling = {}) {
    Ids ids(count);
    std::generate(ids.begin(), ids.end(), [&] { return generator.next(sampling).value(); });
    return ids;
}

template <class T>
bool fails_with(const Result<T>& result, ErrorCode code, std::string_view part) {
    UNSCOPED_INFO((result ? "no error" : result.error().what()));
    return !result && result.error().code() == code && contains(result.error().message(), part);
}

TEST_CASE("a generator follows a text that grows and is cut back") {
    const TinyDecoder decoders[] = {
        {},
        {.ids = DataType::Int32, .reals = DataType::Float16},
        {.window = 4, .forgets = true},
        {.short_length = 6},   // Passed within the prompt,
        {.short_length = 12},  // and within the answer.
        {.form = TinyDecoder::Positions},
        {.form = TinyDecoder::Positions, .ids = DataType::Int32, .reals = DataType::Float16},
        {.form = TinyDecoder::SquareMask},
        {.form = TinyDecoder::Merged},
        {.form = TinyDecoder::Recurrent},
    };
    for (const TinyDecoder& decoder : decoders) {
        CAPTURE(&decoder - decoders);
        Generator<> generator{decoder.model(), {.piece_length = 4}};
        CHECK(generator.vocabulary_size() == TinyDecoder::vocabulary);
        CHECK(generator.max_length() == TinyDecoder::positions);
        generator.append(prompt).value();
        CHECK(logit_mismatch(generator, decoder) == "");

        const Tensor logits = logits_of(generator);
        const Ids first = answer(generator, 3);
        CHECK(first[0] == std::ranges::max_element(logits.as<float>()) - logits.as<float>().begin());
        generator.append({3, 1, 4}).value();
        CHECK(generator.length() == prompt.size() + 6);
        CHECK(logit_mismatch(generator, decoder) == "");

        generator.rewind(prompt.size()).value();
        CHECK(answer(generator, 3) == first);
        answer(generator, 9);
        generator.append({3, 6}).value();
        CHECK(logit_mismatch(generator, decoder) == "");
        generator.rewind(5).value();
        generator.release_memory();
        generator.append(generator.tokens()).value();
        CHECK(logit_mismatch(generator, decoder) == "");
        generator.rewind(0).value();
        generator.release_memory();
        generator.append({9}).value();
        CHECK(logit_mismatch(generator, decoder) == "");
    }
}

TEST_CASE("a second answer starts from the same bits, and another text does not") {
    const TinyDecoder decoder;
    Generator<> generator{decoder.model()};
    generator.append(prompt).value();
    const Tensor before = logits_of(generator);
    answer(generator, 4);
    generator.rewind(prompt.size()).value();
    CHECK(mismatch(logits_of(generator), before, 0, 0) == "");

    generator.rewind(prompt.size() - 1).value();
    REQUIRE(generator.next().value() != prompt.back());
    CHECK(logit_mismatch(generator, decoder) == "");
}

TEST_CASE("rewinding keeps the cache of the text that stays") {
    Generator<> generator{TinyDecoder().model(), {.executor = {.profile = true}}};
    generator.append(prompt).value();
    generator.rewind(7).value();
    generator.append({1, 2}).value();
    const auto product =
        std::ranges::find_if(generator.profile(), [](const auto& step) { return step.multiply_adds > 0; });
    CHECK(product->output_shape[1] == 2);
}

TEST_CASE("the layers after the last attention see only the last token") {
    Generator<> generator{TinyDecoder().model(), {.executor = {.profile = true}}};
    generator.append(prompt).value();
    double multiply_adds = 0;
    for (const StepProfile& step : generator.profile()) {
        multiply_adds += contains(step.op_type, "Attention") ? 0 : step.multiply_adds;
    }
    constexpr int64_t width = TinyDecoder::hidden;
    const int64_t before_attention = std::ssize(prompt) * width * 2 * width;
    CHECK(multiply_adds == static_cast<double>(before_attention + width * (2 * width + TinyDecoder::vocabulary)));
}

TEST_CASE("an error leaves a generator's text as it was") {
    const TinyDecoder decoder;
    Generator<> generator{decoder.model(), {.max_length = 13, .piece_length = 2}};
    CHECK(fails_with(generator.next(), ErrorCode::InvalidArgument, "the text is empty"));
    generator.append(prompt).value();

    CHECK(fails_with(generator.append({1, 50}), ErrorCode::InvalidInput, "id 50 at index 1"));
    CHECK(fails_with(generator.append({-1}), ErrorCode::InvalidInput, "expected 0 to 49"));
    CHECK(fails_with(generator.append({1, 2, 3}), ErrorCode::LimitExceeded, "holds 11 of at most 13 tokens"));
    CHECK(fails_with(generator.rewind(12), ErrorCode::InvalidArgument, "the text has 11"));
    CHECK(fails_with(generator.next({.temperature = -1}), ErrorCode::InvalidArgument, "temperature"));
    CHECK(fails_with(generator.next({.temperature = NAN}), ErrorCode::InvalidArgument, "temperature"));
    CHECK(fails_with(generator.next({.top_k = -1}), ErrorCode::InvalidArgument, "top_k"));
    CHECK(fails_with(generator.next({.top_p = 2}), ErrorCode::InvalidArgument, "top_p"));
    const std::atomic<bool> cancel = true;
    CHECK(fails_with(generator.append({1, 2}, {.cancel = &cancel}), ErrorCode::Cancelled, ""));
    CHECK(std::ranges::equal(generator.tokens(), prompt));

    answer(generator, 2);
    CHECK(fails_with(generator.next(), ErrorCode::LimitExceeded, "the context is full"));
    generator.rewind(12).value();
    CHECK(logit_mismatch(generator, decoder) == "");
}

TEST_CASE("a prompt that is cancelled between its pieces leaves no trace") {
    const TinyDecoder decoder;
    std::atomic<bool> cancel = false;
    int runs = 0;
    const auto observer = [&](const NodeResult& result) {
        cancel = cancel || (result.name == "logits" && ++runs == 3);
    };
    Generator<> generator{decoder.model(), {.piece_length = 2, .executor = {.observer = observer}}};
    generator.append({4}).value();
    CHECK(fails_with(generator.append(prompt, {.cancel = &cancel}), ErrorCode::Cancelled, ""));
    generator.append({6, 6}).value();
    CHECK(generator.length() == 3);
    CHECK(logit_mismatch(generator, decoder) == "");
}

/// Its logits are `scores`, whatever the text.
TestGraph constant_scores(const std::vector<double>& scores) {
    TestGraph g;
    g.node("Gather",
           {g.constant(floats({1, scores.size()}, scores)), g.add("Mul", {"input_ids", g.constant(ints({0}))})},
           {"logits"});
    g.declare("input_ids", DataType::Int64, Shape{-1, -1});
    g.node("Neg", {g.declare("past", DataType::Float, Shape{1})}, {"present"});
    return g.output("logits").output("present");
}

Result<Generator<>> generator_of(const TestGraph& graph, const GeneratorOptions& options = {}) {
    return Generator<>::create(Model::parse(ModelBytes::own(graph.bytes())).value(), options);
}

TEST_CASE("a generator says what it cannot run") {
    TestGraph other;
    other.output(other.add("Relu", {other.declare("x", DataType::Float)}));
    CHECK(fails_with(generator_of(other), ErrorCode::InvalidArgument, "no output 'logits'"));

    TestGraph cacheless;
    cacheless.node("Gather", {cacheless.constant(random_tensor({3, 3}, 1)), "input_ids"}, {"logits"});
    cacheless.declare("input_ids", DataType::Int64, Shape{-1, -1});
    CHECK(fails_with(generator_of(cacheless.output("logits")), ErrorCode::InvalidArgument, "with-past"));

    TestGraph listener = constant_scores({1, 2});
    listener.output(listener.declare("encoder_hidden_states", DataType::Float));
    CHECK(fails_with(generator_of(listener), ErrorCode::Unsupported, "'encoder_hidden_states'"));

    TestGraph shapeless = constant_scores({1, 2});
    shapeless.node("Neg", {shapeless.declare("past.1", DataType::Float, Shape{-1, 2, -1, -1})}, {"present.1"});
    CHECK(fails_with(generator_of(shapeless.output("present.1")), ErrorCode::Unsupported, "the cache 'past.1'"));

    CHECK(fails_with(generator_of(constant_scores({1}), {.piece_length = 0}), ErrorCode::InvalidArgument,
                     "piece_length"));

    Generator<> broken = generator_of(constant_scores({NAN, -HUGE_VAL})).value();
    broken.append({0}).value();
    CHECK(fails_with(broken.next(), ErrorCode::RunFailed, "every logit is NaN"));
}

TEST_CASE("sampling draws each token as often as it should") {
    struct Case {
        std::vector<double> weights;  // Their logarithms are the logits.
        Sampling sampling;
        std::vector<double> expected;  // In proportion.
    };
    const Case cases[] = {
        {{1, 4, 2, 3}, {.temperature = 1}, {1, 4, 2, 3}},
        {{1, 4, 2, 3}, {.temperature = 0.5F}, {1, 16, 4, 9}},
        {{1, 4, 2, 3}, {.temperature = 1, .top_k = 2}, {0, 4, 0, 3}},
        {{1, 4, 2, 3}, {.temperature = 1, .top_k = 9, .top_p = 0.75F}, {0, 4, 2, 3}},
        {{1, 4, 2, 3}, {.temperature = 1, .top_k = 3, .top_p = 0.75F}, {0, 4, 0, 3}},
        {{1, 4, 2, 3}, {.temperature = 1, .top_p = 0}, {0, 1, 0, 0}},
        {{1, 4, 2, 3}, {.temperature = 1e-40F}, {0, 1, 0, 0}},
        {{1, 4, 2, 3}, {.top_p = 0.9F}, {0, 1, 0, 0}},
        {{1000, 1003, 1001, 1002}, {.temperature = 1, .top_k = 2}, {0, 1, 0, 1}},
        {{1, 1, 1, 1}, {.temperature = 1, .top_k = 3}, {1, 1, 1, 0}},
        {{NAN, 1, 0, 3}, {.temperature = 1}, {0, 1, 0, 3}},
        {{1, HUGE_VAL, 2, 3}, {.temperature = 1}, {0, 1, 0, 0}},
    };
    constexpr int draws = 4000;
    for (const Case& test : cases) {
        CAPTURE(&test - cases);
        std::vector<double> scores(19, -HUGE_VAL);  // The four lie across the end of the first vector's worth.
        std::ranges::transform(test.weights, scores.begin() + 14, [](double weight) { return std::log(weight); });
        Generator<> generator = generator_of(constant_scores(scores)).value();
        generator.append({0}).value();
        std::map<int64_t, double> shares;
        for (int draw = 0; draw < draws; ++draw) {
            shares[generator.next(test.sampling).value() - 14] += 1.0 / draws;
            generator.rewind(1).value();
        }
        const double total = std::accumulate(test.expected.begin(), test.expected.end(), 0.0);
        for (int token = 0; token < 4; ++token) {
            const double share = test.expected[token] / total;
            CHECK(shares[token] == Approx(share).margin(4 * std::sqrt(share * (1 - share) / draws)));
        }
        CHECK(shares.size() == 4);
    }
}

TEST_CASE("the seed decides what is sampled") {
    const auto sample = [](uint64_t seed) {
        Generator<> generator = generator_of(constant_scores({0, 0, 0, 0}), {.seed = seed}).value();
        generator.append({0}).value();
        return answer(generator, 20, {.temperature = 1});
    };
    CHECK(sample(1) == sample(1));
    CHECK(sample(1) != sample(2));
}

}  // namespace generator_test
