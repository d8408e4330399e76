#include <numeric>

#include "onnxlite/platform/float_control.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/values.hpp"

namespace onnxlite::test {
namespace {

using Reals = std::vector<float>;
using Integers = std::vector<int64_t>;

constexpr double missing = std::numeric_limits<double>::quiet_NaN();
constexpr double boundless = std::numeric_limits<double>::infinity();

/// One branch on feature 0, with the weight 1 where it is true and 2 where it is false. Later attributes win.
TestAttributes stump(const std::string& mode, double threshold, const std::string& prefix, TestAttributes more = {}) {
    const TestAttributes usual{
        {"nodes_treeids", {4, 4, 4}},
        {"nodes_nodeids", {7, 0, 9}},
        {"nodes_modes", Names{"LEAF", mode, "LEAF"}},
        {"nodes_featureids", {0, 0, 0}},
        {"nodes_values", Reals{0, static_cast<float>(threshold), 0}},
        {"nodes_truenodeids", {0, 7, 0}},
        {"nodes_falsenodeids", {0, 9, 0}},
        {prefix + "_treeids", {4, 4}},
        {prefix + "_nodeids", {7, 9}},
        {prefix + "_ids", {0, 0}},
        {prefix + "_weights", Reals{1, 2}},
    };
    const auto name_of = [](const TestAttribute& attribute) {
        const std::string_view bytes = attribute.encoded.bytes();
        return bytes.substr(2, static_cast<size_t>(bytes[1]));
    };
    for (const TestAttribute& attribute : usual) {
        if (std::ranges::find(more, name_of(attribute), name_of) == more.end()) {
            more.push_back(attribute);
        }
    }
    return more;
}

/// A random ensemble in TreeEnsemble's encoding, whose trees share subtrees, with a plain way to evaluate it.
struct RandomForest {
    static constexpr int features = 5;
    static constexpr int targets = 3;
    static constexpr int branches = 60;

    Integers feature, if_true, if_false, true_leaf, false_leaf, nan_true, target, roots;
    std::vector<double> mode, split, weight, members;
    std::vector<std::vector<double>> sets{branches};

    RandomForest(unsigned seed, int trees) {
        std::mt19937 engine(seed);
        const auto below = [&](int bound) { return static_cast<int>(engine() % static_cast<unsigned>(bound)); };
        for (int i = 0; i < branches; ++i) {
            feature.push_back(below(features));
            mode.push_back(below(7));
            split.push_back(below(5) - 2);
            nan_true.push_back(below(2));
            for (auto [links, leafs] : {std::pair(&if_true, &true_leaf), std::pair(&if_false, &false_leaf)}) {
                leafs->push_back(i + 1 == branches || below(4) == 0 ? 1 : 0);
                links->push_back(leafs->back() != 0 ? below(branches) : i + 1 + below(branches - 1 - i));
            }
            if (mode.back() == 6) {
                sets.at(mode.size() - 1) = {below(3) - 2.0, below(3) + 0.0};
                members.insert(members.end(), {sets[mode.size() - 1][0], sets[mode.size() - 1][1], missing});
            }
            target.push_back(below(targets));
            weight.push_back(below(9) - 4);
        }
        for (int i = 0; i < trees; ++i) {
            roots.push_back(below(branches));
        }
    }

    size_t leaf_of(int64_t root, const Tensor& x, size_t row) const {
        for (auto at = static_cast<size_t>(root);;) {
            const double v = number_at(x.view(), row * features + static_cast<size_t>(feature[at]));
            const double t = split[at];
            const bool tests[] = {v <= t, v<t, v >= t, v> t, v == t, v != t, std::ranges::count(sets[at], v) > 0};
            const bool is_true = std::isnan(v) ? nan_true[at] != 0 : tests[static_cast<int>(mode[at])];
            const auto next = static_cast<size_t>(is_true ? if_true[at] : if_false[at]);
            if ((is_true ? true_leaf[at] : false_leaf[at]) != 0) {
                return next;
            }
            at = next;
        }
    }

    Tensor scores(const Tensor& x, int aggregate) const {
        std::vector<double> all;
        for (size_t row = 0; row < x.size() / features; ++row) {
            std::vector<double> votes[targets];
            for (const int64_t root : roots) {
                votes[target[leaf_of(root, x, row)]].push_back(weight[leaf_of(root, x, row)]);
            }
            for (const std::vector<double>& list : votes) {
                const double sum = std::accumulate(list.begin(), list.end(), 0.0);
                const double results[] = {sum / static_cast<double>(roots.size()), sum,
                                          list.empty() ? 0 : std::ranges::min(list),
                                          list.empty() ? 0 : std::ranges::max(list)};
                all.push_back(results[aggregate]);
            }
        }
        return tensor_of(x.type(), {x.shape()[0], targets}, all);
    }

    OpCase test(const Tensor& x, int aggregate) const {
        const auto list = [](DataType type, const std::vector<double>& items) {
            return tensor_of(type, {items.size()}, items);
        };
        return {"ai.onnx.ml.TreeEnsemble",
                {x},
                {{"aggregate_function", aggregate},
                 {"n_targets", targets},
                 {"tree_roots", roots},
                 {"nodes_featureids", feature},
                 {"nodes_truenodeids", if_true},
                 {"nodes_falsenodeids", if_false},
                 {"nodes_trueleafs", true_leaf},
                 {"nodes_falseleafs", false_leaf},
                 {"nodes_missing_value_tracks_true", nan_true},
                 {"leaf_targetids", target},
                 {"nodes_modes", list(DataType::UInt8, mode)},
                 {"nodes_splits", list(x.type(), split)},
                 {"leaf_weights", list(x.type(), weight)},
                 {"membership_values", list(x.type(), members)}},
                {scores(x, aggregate)}};
    }
};

void check_ml_cases(std::vector<OpCase> cases) {
    for (OpCase& test : cases) {
        test.op = "ai.onnx.ml." + test.op;
        CHECK(failure_of(test) == "");
    }
}

}  // namespace

TEST_CASE("Packed trees agree with a plain walk") {
    for (const int trees : {1, 2, 3, 8, 10, 21}) {
        for (const int aggregate : {0, 1, 2, 3}) {
            const auto seed = static_cast<unsigned>(trees * 4 + aggregate);
            std::mt19937 engine(seed);
            std::vector<double> numbers(size_t{300} * RandomForest::features);
            for (double& number : numbers) {
                const double choices[] = {-2, -1, -0.5, -0.0, 0, 1, 1.5, 2, boundless, -boundless, missing};
                number = choices[engine() % std::size(choices)];
            }
            const DataType type = trees % 2 == 0 ? DataType::Float : DataType::Double;
            const OpCase test =
                RandomForest(seed, trees).test(tensor_of(type, {300, RandomForest::features}, numbers), aggregate);
            CHECK(failure_of(test) == "");
            CHECK(graph_of(test).optimization_mismatch(0, 0) == "");
        }
    }
}

TEST_CASE("Trees with node ids, at the edges of their thresholds") {
    const Tensor x = floats({4, 1}, {-boundless, 0, 1, missing});
    const auto column = [](const std::vector<double>& scores) {
        return std::vector{floats({scores.size(), 1}, scores)};
    };
    const std::string op = "TreeEnsembleRegressor";
    check_ml_cases({
        {op, {x}, stump("BRANCH_LEQ", 0, "target"), column({1, 1, 2, 2})},
        {op,
         {x},
         stump("BRANCH_LT", 0, "target", {{"nodes_missing_value_tracks_true", {0, 1, 0}}}),
         column({1, 2, 2, 1})},
        {op, {x}, stump("BRANCH_LT", -boundless, "target"), column({2, 2, 2, 2})},
        {op, {x}, stump("BRANCH_GTE", -boundless, "target"), column({1, 1, 1, 2})},
        {op, {x}, stump("BRANCH_GT", missing, "target"), column({2, 2, 2, 2})},
        {op, {ints({1})}, stump("BRANCH_EQ", 1, "target", {{"base_values", Reals{10}}}), column({11})},
        {op,
         {floats({1, 1}, {0.1})},
         stump("BRANCH_LEQ", 0, "target", {{"nodes_values_as_tensor", tensor<double>({3}, {0, 0.1, 0})}}),
         column({2})},
        {op, {floats({0, 1}, {})}, stump("BRANCH_LEQ", 0, "target"), column({})},
    });
}

TEST_CASE("A denormal feature is below 0, also on a thread that flushes denormals") {
    const double tiny = detail::can_keep_denormals ? 1e-42 : 1e-37;
    const OpCase test{"ai.onnx.ml.TreeEnsembleRegressor",
                      {floats({4, 1}, {-tiny, -0.0, 0, tiny})},
                      stump("BRANCH_LT", 0, "target"),
                      {floats({4, 1}, {1, 2, 2, 2})}};
    for (const bool flushes : {false, true}) {
        const detail::DenormalMode mode(flushes ? detail::Denormals::Flushed : detail::Denormals::Kept);
        CHECK(failure_of(test) == "");
    }
}

TEST_CASE("Tree classifiers of two classes") {
    const Tensor x = floats({2, 1}, {0, 1});
    const auto with = [](TestAttributes more) {
        more.emplace_back("classlabels_strings", Names{"no", "yes"});
        return stump("BRANCH_LEQ", 0, "class", more);
    };
    const std::string op = "TreeEnsembleClassifier";
    const Tensor labels = string_list({"no", "yes"});
    check_ml_cases({
        {op, {x}, with({{"class_weights", Reals{0.25F, 1}}}), {labels, floats({2, 2}, {0.75, 0.25, 0, 1})}},
        {op, {x}, with({{"class_weights", Reals{-3, 2}}}), {labels, floats({2, 2}, {3, -3, -2, 2})}},
        {op,
         {x},
         with({{"post_transform", "LOGISTIC"}, {"base_values", Reals{-1}}}),
         {labels, floats({2, 2}, {0.5, 0.5, 0.2689414, 0.7310586})}},
        {op, {x}, with({{"class_ids", {0, 1}}}), {labels, floats({2, 2}, {1, 0, 0, 2})}},
    });
}

TEST_CASE("Faulty trees are refused") {
    const std::pair<TestAttribute, const char*> faults[] = {
        {{"nodes_truenodeids", {0, 0, 0}}, "cycle"},      {{"nodes_truenodeids", {0, 5, 0}}, "tree 4 has no node 5"},
        {{"nodes_nodeids", {7, 0, 7}}, "node 7 twice"},   {{"nodes_featureids", {0, 1, 0}}, "read feature 1"},
        {{"nodes_featureids", {0, -1, 0}}, "feature -1"}, {{"nodes_featureids", {0, 0}}, "lengths 3 and 2"},
        {{"target_ids", {0, 1}}, "target 1 of 1"},        {{"post_transform", "CUBE"}, "'CUBE'"},
        {{"base_values", Reals{1, 2}}, "2 base values"},
    };
    for (const auto& [attribute, words] : faults) {
        const std::string message = refusal_of(
            {"ai.onnx.ml.TreeEnsembleRegressor", {floats({1, 1}, {0})}, stump("BRANCH_LT", 0, "target", {attribute})});
        CAPTURE(message);
        CHECK(contains(message, words));
    }
}

TEST_CASE("Linear models, support vector machines and the transforms of scores") {
    const Tensor x = floats({2, 2}, {1, 2, -3, 0});
    const auto transformed = [](const char* name) {
        return TestAttributes{{"coefficients", Reals{0.975F, 0, 0.5F}}, {"targets", 3}, {"post_transform", name}};
    };
    const TestAttributes two_classes{{"classlabels_ints", {5, 6}},
                                     {"vectors_per_class", {1, 1}},
                                     {"rho", Reals{0.5F}},
                                     {"support_vectors", Reals{1, 0, 0, 1}},
                                     {"coefficients", Reals{-1, -1}}};
    TestAttributes calibrated = two_classes;
    calibrated.insert(calibrated.end(), {{"prob_a", Reals{-1}}, {"prob_b", Reals{0}}});
    check_ml_cases({
        {"LinearRegressor",
         {x},
         {{"coefficients", Reals{1, 10}}, {"intercepts", Reals{100}}},
         {floats({2, 1}, {121, 97})}},
        {"LinearRegressor", {ints({1})}, transformed("PROBIT"), {floats({1, 3}, {1.959964, -boundless, 0})}},
        {"LinearRegressor", {ints({1})}, transformed("SOFTMAX"), {floats({1, 3}, {0.500231, 0.188683, 0.311086})}},
        {"LinearRegressor", {ints({1})}, transformed("SOFTMAX_ZERO"), {floats({1, 3}, {0.616567, 0, 0.383433})}},
        {"LinearClassifier",
         {x},
         {{"coefficients", Reals{1, 0}}, {"intercepts", Reals{0}}, {"classlabels_ints", {5, 6}}},
         {ints({6, 5}), floats({2, 2}, {-1, 1, 3, -3})}},
        {"SVMRegressor",
         {x},
         {{"n_supports", 1},
          {"support_vectors", Reals{1, 1}},
          {"coefficients", Reals{2}},
          {"rho", Reals{1}},
          {"kernel_type", "RBF"},
          {"kernel_params", Reals{1, 0, 0}}},
         {floats({2, 1}, {1.7357589, 1})}},
        {"SVMRegressor",
         {x},
         {{"coefficients", Reals{1, 1}}, {"rho", Reals{0}}, {"one_class", 1}},
         {floats({2, 1}, {1, -1})}},
        {"SVMClassifier", {x}, two_classes, {ints({6, 5}), floats({2, 2}, {2.5, -2.5, -3.5, 3.5})}},
        {"SVMClassifier", {floats({1, 2}, {1, 0})}, calibrated, {ints({6}), floats({1, 2}, {0.3775, 0.6225})}, 1, 0.01},
    });
    CHECK(contains(refusal_of({"ai.onnx.ml.LinearRegressor", {x}, {{"coefficients", Reals{1, 2, 3}}}}),
                   "3 coefficients"));
}

TEST_CASE("Features and encoders") {
    const Tensor x = floats({2, 2}, {3, -4, 0, 0});
    const Tensor words = string_list({"b", "?", "a"});
    check_ml_cases({
        {"Scaler", {ints({3, 5})}, {{"offset", Reals{1, 2}}, {"scale", Reals{0.5F}}}, {floats({2}, {1, 1.5})}},
        {"Binarizer", {ints({-1, 0})}, {{"threshold", -0.5}}, {ints({0, 1})}},
        {"Normalizer", {x}, {{"norm", "L2"}}, {floats({2, 2}, {0.6, -0.8, 0, 0})}},
        {"Normalizer", {ints({1, -3})}, {{"norm", "L1"}}, {floats({2}, {0.25, -0.75})}},
        {"Imputer",
         {floats({1, 2}, {1, missing})},
         {{"imputed_value_floats", Reals{7, 8}}, {"replaced_value_float", missing}},
         {floats({1, 2}, {1, 8})}},
        {"Imputer", {ints({0, 2})}, {{"imputed_value_int64s", {9}}}, {ints({9, 2})}},
        {"FeatureVectorizer", {x, x}, {{"inputdimensions", {1, 3}}}, {floats({2, 4}, {3, 3, -4, 0, 0, 0, 0, 0})}},
        {"ArrayFeatureExtractor", {words, ints({2, 0})}, {}, {string_tensor({1, 2}, {"a", "b"})}},
        {"LabelEncoder", {words}, {{"classes_strings", Names{"a", "b"}}}, {ints({1, -1, 0})}, 1},
        {"LabelEncoder",
         {floats({3}, {missing, -0.0, 1})},
         {{"keys_floats", Reals{0, NAN, 0}}, {"values_strings", Names{"x", "y", "z"}}},
         {string_list({"y", "z", "_Unused"})}},
        {"CategoryMapper",
         {ints({8, 1})},
         {{"cats_strings", Names{"a"}}, {"cats_int64s", {8}}, {"default_string", ""}},
         {string_list({"a", ""})}},
        {"OneHotEncoder", {words}, {{"cats_strings", Names{"a", "b"}}}, {floats({3, 2}, {0, 1, 0, 0, 1, 0})}},
        {"OneHotEncoder", {floats({1}, {4})}, {{"cats_int64s", {3, 4}}}, {floats({1, 2}, {0, 1})}},
    });
    CHECK(contains(refusal_of({"ai.onnx.ml.OneHotEncoder", {words}, {{"cats_strings", Names{"b"}}, {"zeros", 0}}}),
                   "'?' is not"));
    CHECK(contains(refusal_of({"ai.onnx.ml.ArrayFeatureExtractor", {x, ints({2})}}), "index 2 is out of range"));
    CHECK(contains(refusal_of({"ai.onnx.ml.Scaler", {x}, {{"scale", Reals{1, 2, 3}}}}), "3 scales for 2 features"));
}

TEST_CASE("Maps") {
    const Tensor labels = string_list({"a", "b"});
    const auto map_of = [](const Tensor& keys, const std::vector<double>& values) {
        return container_of(DataType::Map, {keys, floats({values.size()}, values)});
    };
    check_ml_cases({
        {"ZipMap",
         {floats({2, 2}, {1, 2, 3, 4})},
         {{"classlabels_strings", Names{"a", "b"}}},
         {container_of(DataType::Sequence, {map_of(labels, {1, 2}), map_of(labels, {3, 4})})}},
        {"DictVectorizer",
         {map_of(labels, {1, 2})},
         {{"string_vocabulary", Names{"c", "b"}}},
         {floats({1, 2}, {0, 2})}},
        {"CastMap",
         {map_of(ints({7, -1, 3}), {1, 2, 3})},
         {{"cast_to", "TO_INT64"}},
         {tensor<int64_t>({1, 3}, {2, 3, 1})}},
        {"CastMap", {map_of(ints({2}), {5})}, {{"map_form", "SPARSE"}, {"max_map", 3}}, {floats({1, 3}, {0, 0, 5})}},
    });
    CHECK(contains(refusal_of({"ai.onnx.ml.CastMap", {map_of(labels, {1, 2})}}), "keys are string"));
    CHECK(contains(refusal_of({"ai.onnx.ml.CastMap", {map_of(ints({2}), {5})}, {{"map_form", "SPARSE"}}}), "key 2"));
}

}  // namespace onnxlite::test
