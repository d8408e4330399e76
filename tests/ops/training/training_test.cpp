// Random numbers, losses and optimisers.
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

constexpr int draws = 20000;

/// The share of a node's output elements that lie below each bound is as expected, within five standard deviations.
void check_distribution(const OpCase& test, const std::vector<std::pair<double, double>>& shares) {
    const Tensor drawn = graph_of(test).run().value()[0];
    REQUIRE(drawn.size() == draws);
    for (const auto& [bound, share] : shares) {
        double below = 0;
        for (size_t i = 0; i < drawn.size(); ++i) {
            below += number_at(drawn.view(), i) < bound ? 1 : 0;
        }
        CAPTURE(test.op, bound);
        CHECK(std::abs(below / draws - share) <= 5 * std::sqrt(share * (1 - share) / draws));
    }
}

}  // namespace

TEST_CASE("Random operators follow their distributions") {
    const Tensor quarters = floats({draws}, std::vector<double>(draws, 0.25));
    const double never = -std::numeric_limits<double>::infinity();
    check_distribution({"RandomUniform", {}, {{"shape", {2, draws / 2}}, {"low", -1.0}, {"high", 3.0}}},
                       {{-1, 0}, {0, 0.25}, {2, 0.75}, {3, 1}});
    check_distribution({"RandomUniformLike", {quarters}, {{"dtype", DataType::Float16}}}, {{0, 0}, {0.5, 0.5}, {1, 1}});
    check_distribution({"RandomNormal", {}, {{"shape", {draws}}, {"mean", 1.0}, {"scale", 2.0}}},
                       {{-3, 0.02275}, {1, 0.5}, {3, 0.84134}});
    check_distribution({"RandomNormalLike", {quarters}, {{"seed", 3.0}}}, {{-1, 0.15866}, {2, 0.97725}});
    check_distribution({"Bernoulli", {quarters}, {{"dtype", DataType::Bool}}}, {{1, 0.75}});
    check_distribution({"Multinomial", {floats({1, 3}, {500, never, 500 + std::log(3)})}, {{"sample_size", draws}}},
                       {{1, 0.25}, {2, 0.25}, {3, 1}});
    check_distribution({"Dropout", {quarters, scalar(0.75), tensor<bool>({}, {true})}}, {{0.999, 0.75}, {1.001, 1}});
    CHECK(contains(refusal_of({"Multinomial", {floats({1, 1}, {never})}}), "no class a chance"));
}

TEST_CASE("Seeds decide the numbers") {
    const std::string file = graph_of({"RandomUniform", {}, {{"shape", {4}}}}).bytes();
    Executor<> executor(Model::parse(file).value(), {.seed = 1});
    const auto first_run = [&](uint64_t seed) {
        return Executor<>(Model::parse(file).value(), {.seed = seed}).run({}).value()[0];
    };
    CHECK(mismatch(executor.run({}).value()[0], first_run(1)) == "");
    CHECK(mismatch(executor.run({}).value()[0], first_run(1)) != "");
    CHECK(mismatch(first_run(2), first_run(1)) != "");
    const TestGraph seeded = graph_of({"RandomUniform", {}, {{"shape", {4}}, {"seed", 7.0}}});
    CHECK(mismatch(seeded.run({.seed = 1}).value()[0], seeded.run({.seed = 2}).value()[0]) == "");
}

TEST_CASE("Dropout") {
    const Tensor x = floats({5}, {1, 2, 3, 4, 5});
    const Tensor yes = tensor<bool>({}, {true});
    // NumPy's RandomState(0) starts with 0.549, 0.715, 0.603, 0.545 and 0.424.
    CHECK(failure_of({"Dropout",
                      {x, scalar(0.6), yes},
                      {{"seed", 0}},
                      {floats({5}, {0, 5, 7.5, 0, 0}), tensor_of(DataType::Bool, {5}, {0, 1, 1, 0, 0})}}) == "");
    CHECK(failure_of({"Dropout", {x}, {{"ratio", 0.9}}, {x, floats({5}, {1, 1, 1, 1, 1})}, 7}) == "");
    CHECK(graph_of({"Dropout", {x, scalar(0.5), tensor<bool>({}, {false})}}, Feeding::ConstantsAfterFirst)
              .steps()
              .empty());
    CHECK(contains(refusal_of({"Dropout", {x, scalar(1), yes}}), "ratio is 1"));
}

TEST_CASE("Losses and optimisers") {
    const Tensor scores = floats({3, 2}, {-1, -2, -3, -4, -5, -6});
    const std::string domain = "ai.onnx.preview.training.";
    const Tensor once = tensor<int64_t>({}, {1});
    const auto momentum = [](const char* mode) {
        return TestAttributes{{"alpha", 0.5}, {"beta", 2.0}, {"norm_coefficient", 1.0}, {"mode", mode}};
    };
    const OpCase cases[] = {
        {"NegativeLogLikelihoodLoss",
         {scores, ints({1, -9, 0}), floats({2}, {3, 1})},
         {{"ignore_index", -9}},
         {scalar(17.0 / 4)}},
        {"NegativeLogLikelihoodLoss",
         {floats({1, 2, 2}, {1, 2, 3, 4}), tensor<int32_t>({1, 2}, {1, 0})},
         {{"reduction", "none"}},
         {floats({1, 2}, {-3, -2})}},
        {"NegativeLogLikelihoodLoss", {floats({0, 2}, {}), ints({})}, {{"reduction", "sum"}}, {scalar(0)}},
        {"SoftmaxCrossEntropyLoss",
         {floats({1, 2, 1}, {7, 7}), tensor<int64_t>({1, 1}, {0})},
         {},
         {scalar(0.6931472), floats({1, 2, 1}, {-0.6931472, -0.6931472})},
         12},
        {domain + "Momentum",
         {scalar(0.5), once, floats({2}, {1, 2}), scalar(1), scalar(2)},
         momentum("standard"),
         {floats({2}, {-1.5, -1.5}), floats({2}, {5, 7})}},
        {domain + "Momentum",
         {scalar(1), once, scalar(1), scalar(1), scalar(2)},
         momentum("nesterov"),
         {scalar(-3.5), scalar(5)}},
        {domain + "Adagrad",
         {scalar(10), once, scalar(1), scalar(3), scalar(16)},
         {{"decay_factor", 1.0}},
         {scalar(-2), scalar(25)}},
        {domain + "Adam",
         {scalar(1), once, scalar(5), scalar(2), scalar(0), scalar(0)},
         {{"alpha", 0.5}, {"beta", 0.75}, {"norm_coefficient_post", 0.5}},
         {scalar(2), scalar(1), scalar(1)}},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
    CHECK(contains(refusal_of({"NegativeLogLikelihoodLoss", {scores, ints({0, 2, 0})}}), "target 2 is out of range"));
    CHECK(contains(refusal_of({"NegativeLogLikelihoodLoss", {scores, ints({0})}}), "do not fit"));
    CHECK(contains(refusal_of({domain + "Adam", {scalar(1), once, scalar(1)}}), "whole groups"));
}

}  // namespace onnxlite::test
