// A file that we write appears whole or not at all, on a full disk or when it is also the input.
#include "support/catch.hpp"
#include "support/forked.hpp"
#include "support/models.hpp"
#include "support/temporary_folder.hpp"

#if defined(__unix__) || defined(__APPLE__)
#include <sys/resource.h>

#include <csignal>

namespace onnxlite::test {
namespace {

/// While it lives, writing fails once a file has that many bytes.
class FullDisk {
public:
    explicit FullDisk(rlim_t room) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
        getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit limit{room, before_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
    }

    ~FullDisk() {
        setrlimit(RLIMIT_FSIZE, &before_);
        std::signal(SIGXFSZ, handler_);
    }

    FullDisk(const FullDisk&) = delete;
    FullDisk& operator=(const FullDisk&) = delete;

private:
    void (*handler_)(int);
    rlimit before_{};
};

std::string model_with(const Tensor& weights) {
    TestGraph graph;
    return graph.output(graph.add("Relu", {graph.constant(weights, "weights")})).bytes();
}

TEST_CASE("On a full disk the old file stays, and no other is left") {
    // The small one fails only when its stream is closed.
    const Tensor weights = random_tensor({GENERATE(100, 100'000)}, 1);
    const std::string file = model_with(weights);
    const edit::Document document(Model::parse(file).value());
    const std::function<Result<void>(const std::string&)> writers[] = {
        [&](const std::string& path) { return save_npy(path, weights); },
        [&](const std::string& path) { return save_pb(path, weights); },
        [&](const std::string& path) { return document.save(path); },
    };
    for (const auto& write : writers) {
        const TemporaryFolder folder;
        folder.write("old", "kept");
        for (const char* name : {"old", "new"}) {
            const Result<void> written = (FullDisk(200), write(folder.path(name)));
            REQUIRE(!written);
            CHECK(written.error().code() == ErrorCode::Io);
        }
        CHECK(folder.read("old") == "kept");
        CHECK(folder.count() == 1);
    }
}

#ifdef ONNXLITE_TEST_FORKS
TEST_CASE("A save that is killed leaves the old model whole, and retries leave no litter") {
    const Tensor old_weights = random_tensor({10'000}, 1);
    const Tensor new_weights = random_tensor({10'000}, 2);
    const edit::SaveOptions options{GENERATE(edit::WeightPlace::Inside, edit::WeightPlace::External)};
    const TemporaryFolder folder;
    const auto save = [&](const Tensor& weights) {
        return edit::Document(Model::parse(ModelBytes::own(model_with(weights))).value())
            .save(folder.path("m"), options);
    };
    const auto mismatch_with = [&](const Tensor& weights) {
        const Model model = Model::open(folder.path("m")).value();
        return mismatch(model.load_tensor(model.graph().initializer("weights")).value(), weights, 0, 0);
    };
    REQUIRE(save(old_weights));
    const std::ptrdiff_t files = folder.count();
    for (int attempt = 0; attempt < 3; ++attempt) {
        constexpr int killed = 9;
        CHECK(exit_status_of_child([&] {
                  const FullDisk disk(20'000);
                  std::signal(SIGXFSZ, [](int) { _exit(killed); });
                  return save(new_weights).has_value();
              }) == killed);
        CHECK(mismatch_with(old_weights) == "");
        CHECK(folder.count() <= files + 1);  // Not every file system has files without a name.
    }
    REQUIRE(save(new_weights));
    CHECK(mismatch_with(new_weights) == "");
    CHECK(folder.count() == files);
}
#endif

TEST_CASE("A model may be saved over the file that it is mapped from") {
    const Tensor weights = random_tensor({100'000}, 1);
    const TemporaryFolder folder;
    const std::string path = folder.write("model.onnx", model_with(weights));
    const Model before = Model::open(path).value();
    REQUIRE(edit::Document(before).save(path));
    const Model after = Model::open(path).value();
    for (const Model& model : {before, after}) {
        CHECK(mismatch(model.load_tensor(model.graph().initializer("weights")).value(), weights, 0, 0) == "");
    }
}

}  // namespace
}  // namespace onnxlite::test

#endif
