// A file appears whole or not at all.
#include "onnxlite/platform/write_file.hpp"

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

#if !defined(_WIN32)
TEST_CASE("write_file follows a link, keeps permissions and spares those who have the file mapped") {
    namespace fs = std::filesystem;
    const TemporaryFolder folder;
    fs::permissions(folder.write("target", "old"), fs::perms::owner_read | fs::perms::owner_write);
    fs::create_symlink("target", folder.path("link"));
    const auto mapped = onnxlite::detail::MappedFile::open(folder.path("target")).value();
    REQUIRE(onnxlite::write_file(folder.path("link"), "new"));
    CHECK(fs::is_symlink(folder.path("link")));
    CHECK(folder.read("target") == "new");
    CHECK(fs::status(folder.path("target")).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
    CHECK(std::string(mapped->bytes()) == "old");
}
#endif
