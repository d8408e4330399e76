// A file appears whole or not at all.
#include "onnxlite/platform/write_file.hpp"

#include "onnxlite/platform/mapped_file.hpp"
#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

TEST_CASE("write_file replaces a file and leaves nothing else behind") {
    const TemporaryFolder folder;
    REQUIRE(onnxlite::write_file(folder.path("a"), "first"));
    REQUIRE(onnxlite::write_file(folder.path("a"), "2nd"));
    CHECK(folder.read("a") == "2nd");
    CHECK(folder.count() == 1);
}

TEST_CASE("write_file names the file and the cause when it fails") {
    const TemporaryFolder folder;
    folder.write("taken/inside", "kept");
    for (const char* name : {"taken", "missing/file"}) {
        const auto result = onnxlite::write_file(folder.path(name), "bytes");
        REQUIRE(!result);
        CHECK(result.error().code() == onnxlite::ErrorCode::Io);
        CHECK_THAT(result.error().what(), ContainsSubstring(name));
    }
    CHECK(folder.count() == 1);
    CHECK(folder.read("taken/inside") == "kept");
}

TEST_CASE("write_file spares those who have the file mapped") {
    const TemporaryFolder folder;
    {
        const auto first = onnxlite::detail::MappedFile::open(folder.write("a", "first")).value();
        REQUIRE(onnxlite::write_file(folder.path("a"), "second"));
        const auto second = onnxlite::detail::MappedFile::open(folder.path("a")).value();
        REQUIRE(onnxlite::write_file(folder.path("a"), "third"));
        first->release_pages(first->bytes().substr(1));
        CHECK(std::string(first->bytes()) == "first");
        CHECK(std::string(second->bytes()) == "second");
        CHECK(folder.read("a") == "third");
    }
    CHECK(folder.count() == 1);
}

TEST_CASE("A path is UTF-8, and may be long") {
    const TemporaryFolder folder;
    const std::u8string name = u8"mod\u00e8le \u6a21\u578b \U0001F600";
    const std::string short_path = folder.path() + std::string(name.begin(), name.end());
    const std::string long_path = short_path + std::string(230, 'x');
    for (const std::string& path : {short_path, long_path}) {
        REQUIRE(onnxlite::write_file(path, "bytes"));
        CHECK(std::string(onnxlite::detail::MappedFile::open(path).value()->bytes()) == "bytes");
        CHECK(onnxlite::detail::real_path(path).ends_with(path.substr(folder.path().size())));
    }
    CHECK(std::filesystem::exists(std::filesystem::path(folder.path()) / name));
    onnxlite::detail::remove_file(long_path);
    CHECK(folder.count() == 1);
}

TEST_CASE("Mapping takes an empty file, and names a folder as such") {
    const TemporaryFolder folder;
    CHECK(onnxlite::detail::MappedFile::open(folder.write("empty", "")).value()->bytes().empty());
    CHECK_THAT(onnxlite::detail::MappedFile::open(folder.path()).error().what(), ContainsSubstring("a directory"));
}

#if !defined(_WIN32)
TEST_CASE("write_file follows a link and keeps permissions") {
    namespace fs = std::filesystem;
    const TemporaryFolder folder;
    fs::permissions(folder.write("target", "old"), fs::perms::owner_read | fs::perms::owner_write);
    fs::create_symlink("target", folder.path("link"));
    REQUIRE(onnxlite::write_file(folder.path("link"), "new"));
    CHECK(fs::is_symlink(folder.path("link")));
    CHECK(folder.read("target") == "new");
    CHECK(fs::status(folder.path("target")).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("write_file writes to a descriptor where that stands") {
    const TemporaryFolder folder;
    onnxlite::detail::OpenFile log;
    REQUIRE(log.open(folder.write("log", "first "), O_WRONLY | O_APPEND) == 0);
    std::filesystem::create_symlink("/dev/fd/" + std::to_string(log.descriptor()), folder.path("link"));
    REQUIRE(onnxlite::write_file(folder.path("link"), "second"));
    CHECK(folder.read("log") == "first second");
    CHECK(folder.count() == 2);
}

TEST_CASE("write_file removes what a dead writer left, but not what a living one is writing") {
    const TemporaryFolder folder;
    onnxlite::detail::OpenFile living;
    REQUIRE(living.open_to_read(folder.write(".onnxlite-partial-0", "living")) == 0);
    REQUIRE(flock(living.descriptor(), LOCK_EX) == 0);
    folder.write(".onnxlite-partial-1", "dead");
    REQUIRE(onnxlite::write_file(folder.write("a", "old"), "new"));
    CHECK(folder.read(".onnxlite-partial-0") == "living");
    CHECK(folder.read("a") == "new");
    CHECK(folder.count() == 2);
}
#endif
