// The files of `examples/`, which the manual's commands use and which are installed with it.

#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

namespace warplens {

TEST_CASE("the examples are ordinary files, which survive an archive or a copy of their folder") {
    int files = 0;
    for (const auto& entry : std::filesystem::directory_iterator(sourcePath("examples"))) {
        CAPTURE(entry.path());
        CHECK(std::filesystem::is_regular_file(entry.symlink_status()));
        ++files;
    }
    CHECK(files > 0);
}

TEST_CASE("an example agrees with its copy in the window's menu or among the kernels that a GPU measured") {
    const auto textAt = [](const std::string& path) {
        std::ostringstream text;
        text << std::ifstream(sourcePath(path)).rdbuf();
        return text.str();
    };
    const auto [example, copy] = GENERATE(table<std::string, std::string>({
        {"examples/attention.h", "resources/examples/d-attention.compare.txt"},
        {"examples/conflict.h", "resources/examples/c-conflict.banks.txt"},
        {"examples/matmul.cu", "tests/data/kernels/matmul_tiled.cu"},
        {"examples/scan_bug.cu", "tests/data/kernels/bug_scan_plus_equals.cu"},
    }));
    CAPTURE(example, copy);
    CHECK_FALSE(textAt(example).empty());
    CHECK(textAt(example) == textAt(copy));
}

} // namespace warplens
