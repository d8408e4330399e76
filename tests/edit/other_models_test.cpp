// A save changes what no other model computes, and gives the saved model a data file of its own.
#include <filesystem>
#include <map>
#include <random>

#include "support/catch.hpp"
#include "support/documents.hpp"
#include "support/temporary_folder.hpp"

namespace onnxlite::test::other_models {

namespace fs = std::filesystem;
using edit::WeightPlace;

/// Its output is its two weights, which `seed` tells from those of any other.
edit::Document model_of(unsigned seed) {
    return document_of({}, {{"Concat", {"a", "b"}, {"y"}, {{"axis", 0}}}},
                       {{"a", random_tensor({300}, seed)}, {"b", random_tensor({300}, seed + 1000)}});
}

std::string output_of(const Result<Model>& model) {
    Result<Executor<>> executor = model ? Executor<>::create(*model) : model.error();
    if (!executor) {
        return "";
    }
    const Tensor output = executor->run().value()[0];
    return std::to_string(detail::hash_text({static_cast<const char*>(output.data()), output.size_bytes()}));
}

struct Folder : TemporaryFolder {
    void save(unsigned seed, const std::string& name, const std::string& data_file = {}) const {
        model_of(seed).save(path(name), {WeightPlace::External, data_file}).value();
    }

    edit::Document open(const std::string& name) const { return edit::Document::open(path(name)).value(); }

    bool gives(const std::string& name, unsigned seed) const {
        return output_of(Model::open(path(name))) == output_of(model_of(seed).to_model());
    }
};

TEST_CASE("The data of a model that was read is safe, even if the document no longer uses it") {
    const Folder folder;
    folder.save(1, "m", "weights.bin");
    edit::Document document = folder.open("m");
    document.graph.initializers = model_of(2).graph.initializers;
    const auto says_so = ContainsSubstring("holds the weights of");
    CHECK_THAT(message_of(document.save(folder.path("q"), {WeightPlace::External, "weights.bin"})), says_so);
    CHECK_THAT(message_of(document.save(folder.path("weights.bin"))), says_so);
    CHECK_THAT(message_of(model_of(3).save(folder.path("weights.bin"))), says_so);
    CHECK(folder.gives("m", 1));
    CHECK(folder.count() == 2);

    REQUIRE(document.save(folder.path("m"), {WeightPlace::External, "weights.bin"}));
    CHECK(folder.gives("m", 2));
    CHECK(folder.count() == 2);
}

TEST_CASE("A name that is taken is refused if it was asked for, and otherwise avoided") {
    const Folder folder;
    folder.write("m.data", "notes");
    CHECK_THAT(message_of(model_of(1).save(folder.path("m"), {WeightPlace::External, "m.data"})),
               ContainsSubstring("has that name already"));
    std::string said;
    const auto listen = [&](std::string_view message) { said = message; };
    for (const unsigned seed : {1U, 2U, 3U}) {
        REQUIRE(model_of(seed).save(folder.path("m"), {.weights = WeightPlace::External, .on_message = listen}));
        CHECK_THAT(std::exchange(said, ""), ContainsSubstring("the weights are in 'm.2.data'"));
        CHECK(folder.gives("m", seed));
        CHECK(folder.count() == 3);
    }
    CHECK(folder.read("m.data") == "notes");
}

TEST_CASE("Models that share a data file, as version 0.1.0 saved them, stay whole") {
    const Folder folder;
    folder.save(1, "m");
    folder.write("older", folder.read("m"));
    const WeightPlace place = GENERATE(WeightPlace::Unchanged, WeightPlace::Inside, WeightPlace::External);
    REQUIRE(folder.open("m").save(folder.path("m"), {place}));
    CHECK(folder.gives("m", 1));
    folder.save(2, "m");
    CHECK(folder.gives("older", 1));
    CHECK(folder.gives("m", 2));
    CHECK(folder.count() == 4);
}

TEST_CASE("A model in the folder above may use the data too") {
    const Folder folder;
    fs::create_directory(folder.path("a"));
    folder.save(1, "a/m");
    folder.save(1, "x", "a_m.data");
    std::string bytes = folder.read("x");
    for (size_t at = bytes.find("a_m"); at != std::string::npos; at = bytes.find("a_m")) {
        bytes[at + 1] = '/';
    }
    folder.write("above.onnx", bytes);
    folder.save(2, "a/m");
    CHECK(folder.gives("above.onnx", 1));
}

TEST_CASE("A model that replaces itself keeps data that it uses up, and drops what it does not") {
    const Folder folder;
    folder.save(1, "m");
    const detail::FileStamp before = detail::stamp_of(folder.path("m.data"));
    edit::Document document = folder.open("m");
    REQUIRE(document.save(folder.path("m")));
    CHECK(detail::stamp_of(folder.path("m.data")).is_same_file(before));

    document.graph.nodes[0].inputs.pop_back();
    document.graph.clean_up();
    for (const std::string name : {"part", "m"}) {
        REQUIRE(document.save(folder.path(name)));
        CHECK(folder.read(name + ".data").size() == 1200);
    }
    REQUIRE(document.save(folder.path("m"), {WeightPlace::Inside}));
    CHECK(folder.count() == 3);
}

TEST_CASE("Tied weights are written once") {
    const Folder folder;
    folder.save(1, "m");
    edit::Document document = folder.open("m");
    document.graph.initializers[1].stored = document.graph.initializers[0].stored;
    REQUIRE(document.save(folder.path("tied")));
    CHECK(folder.read("tied.data").size() == 1200);
    CHECK(output_of(Model::open(folder.path("tied"))) == output_of(document.to_model()));
}

TEST_CASE("A reference to missing data does not come to mean that of another model") {
    const Folder folder;
    const Folder other;
    folder.save(1, "m");
    fs::remove(folder.path("m.data"));
    other.save(2, "m");
    CHECK_THAT(message_of(folder.open("m").save(other.path("n"))), ContainsSubstring("would be another file"));
}

// Windows makes links only for some users, and WebAssembly has no hard ones.
#if !defined(_WIN32) && !defined(__EMSCRIPTEN__)
TEST_CASE("A link whose data lies beside it is not left with a new graph and old weights") {
    const Folder folder;
    fs::create_directory(folder.path("app"));
    folder.save(1, "m");
    fs::create_symlink("../m", folder.path("app/m"));
    fs::copy_file(folder.path("m.data"), folder.path("app/m.data"));
    CHECK_THAT(message_of(folder.open("app/m").save(folder.path("m"))), ContainsSubstring("save to the link instead"));
    CHECK(folder.gives("app/m", 1));
}

TEST_CASE("A stream that leads into the model's own file is refused") {
    const Folder folder;
    folder.save(1, "m");
    std::FILE* appending = std::fopen(folder.path("m").c_str(), "ab");
    REQUIRE(appending != nullptr);
    const Result<void> saved = folder.open("m").save("/dev/fd/" + std::to_string(fileno(appending)));
    std::fclose(appending);
    CHECK_THAT(message_of(saved), ContainsSubstring("a file of the model that was read"));
    CHECK(folder.gives("m", 1));
}

TEST_CASE("Saving in a download cache leaves the other revisions alone") {
    const Folder folder;
    const std::string data = GENERATE("m.onnx.data", "m.onnx_data");
    folder.save(1, "m.onnx", data);
    for (const std::string& name : {std::string("m.onnx"), data}) {
        folder.write("blobs/of-" + name, folder.read(name));
        for (const std::string revision : {"snapshots/old/", "snapshots/new/"}) {
            fs::create_directories(folder.path(revision));
            fs::create_symlink("../../blobs/of-" + name, folder.path(revision + name));
        }
    }
    const bool is_changed = GENERATE(false, true);
    edit::Document document = folder.open("snapshots/new/m.onnx");
    if (is_changed) {
        document.graph.initializers = model_of(2).graph.initializers;
    }
    REQUIRE(document.save(folder.path("snapshots/new/m.onnx"),
                          {is_changed ? WeightPlace::External : WeightPlace::Unchanged}));
    CHECK(folder.gives("snapshots/new/m.onnx", is_changed ? 2 : 1));
    CHECK(folder.gives("snapshots/old/m.onnx", 1));
    CHECK(folder.count("blobs") == 2);
}

class Shuffler {
public:
    explicit Shuffler(unsigned seed) : random_(seed) {}

    void step() {
        const std::string from = folder_.path(pick(model_names));
        const std::string to = folder_.path(pick(model_names));
        std::error_code ignored;
        switch (random_() % 10) {
            case 0:
                return fs::rename(from, to, ignored);
            case 1:
                return fs::create_symlink(fs::path(from).filename(), to, ignored);
            case 2:
                return fs::create_hard_link(from, to, ignored);
            case 3:
                fs::copy_file(from, to, ignored);
                return;
            case 4:
                fs::remove(from, ignored);
                return;
            default:
                return save(document_from(from));
        }
    }

    int saves = 0;

private:
    static constexpr const char* model_names[] = {"a.onnx", "b.onnx", "c", "d.onnx"};
    static constexpr const char* target_names[] = {"a.onnx", "b.onnx", "c", "d.onnx", "a.onnx", "a.onnx.data", "w.bin"};
    static constexpr const char* data_names[] = {"", "", "", "", "w.bin", "a.onnx.data", "b.onnx"};
    static constexpr WeightPlace places[] = {WeightPlace::Unchanged, WeightPlace::External, WeightPlace::External,
                                             WeightPlace::Inside};

    template <class T, size_t Count>
    T pick(const T (&choices)[Count]) {
        return choices[random_() % Count];
    }

    edit::Document document_from(const std::string& path) {
        const edit::Document fresh = model_of(static_cast<unsigned>(random_() % 1000));
        edit::Document document = output_of(Model::open(path)).empty() ? fresh : edit::Document::open(path).value();
        for (size_t index = random_() % 3; index < 2; ++index) {
            document.graph.initializers[index] = fresh.graph.initializers[index];
        }
        return document;
    }

    /// A link to the target is the target by another name.
    bool is_target(fs::path path, const fs::path& target) const {
        for (int link = 0; link < 10 && path != target && fs::is_symlink(path); ++link) {
            path = folder_.path(fs::read_symlink(path).string());
        }
        return path == target;
    }

    void save(const edit::Document& document) {
        const std::string target = folder_.path(pick(target_names));
        std::map<std::string, std::string> before;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder_.path())) {
            before[entry.path().string()] = output_of(Model::open(entry.path()));
        }
        const std::string expected = output_of(document.to_model());
        const WeightPlace place = pick(places);
        const bool is_saved = document.save(target, {place, pick(data_names)}).has_value();
        CAPTURE(target, is_saved);
        for (const auto& [path, output] : before) {
            if (!output.empty() && !(is_saved && is_target(path, target))) {
                CAPTURE(path);
                REQUIRE(output_of(Model::open(path)) == output);
                REQUIRE_FALSE((is_saved && share_data(path, target)));
            }
        }
        REQUIRE((!is_saved || output_of(Model::open(target)) == expected));
        saves += is_saved ? 1 : 0;
    }

    static bool share_data(const std::string& a, const std::string& b) {
        const std::vector<std::string> paths = Model::open(a)->data_paths();
        return !paths.empty() && paths == Model::open(b)->data_paths();
    }

    std::mt19937 random_;
    Folder folder_;
};

TEST_CASE("After any saves, renames and links, each model that was no target gives its old outputs") {
    Shuffler shuffler(GENERATE(range(0U, 12U)));
    for (int step = 0; step < 60; ++step) {
        CAPTURE(step);
        shuffler.step();
    }
    CHECK(shuffler.saves >= 8);
}
#endif

TEST_CASE("Renaming reaches annotations and training, and tidying keeps the initializers that they name") {
    using detail::Writer;
    const auto file_with = [](const std::string& weight, const std::string& scale) {
        edit::Document document =
            document_of({}, {{"Neg", {weight}, {"y"}}}, {{weight, scalar(1)}, {scale, scalar(2)}});
        const Writer annotation = Writer().text(1, weight).message(2, Writer().text(1, "SCALE_TENSOR").text(2, scale));
        const Writer algorithm = Writer().message(1, Writer().text(1, weight).text(2, "next").text(4, "Abs"));
        Writer training = Writer().message(2, algorithm).message(3, Writer().text(1, weight).text(2, "w"));
        training.message(4, Writer().text(1, weight).text(2, "next"));
        Writer file = Writer().raw(document.to_bytes().value());
        file.message(7, Writer().message(14, annotation)).message(20, training);
        return edit::Document(Model::parse(ModelBytes::own(std::string(file.bytes()))).value());
    };
    edit::Document document = file_with("w", "s");
    CHECK_THAT(message_of(document.graph.rename("w", "next")), ContainsSubstring("another value has that name"));
    document.graph.rename("w", "between").value();
    document.graph.rename("between", "weight").value();
    document.graph.rename("s", "scale").value();
    document.graph.clean_up();
    CHECK(document.to_bytes().value() == file_with("weight", "scale").to_bytes().value());
}

}  // namespace onnxlite::test::other_models
