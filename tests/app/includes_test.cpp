// Headers and modules for layouts. The expected values are what g++ and python3 compute for the same files.

#include "app/platform/files/files.hpp"
#include "tests/app/harness.hpp"
#include "tests/app/kernels.hpp"
#include "tests/app/project.hpp"
#include "tests/app/window_driver.hpp"
#include "tests/support/catch.hpp"

#include <QTest>

namespace warplens {
namespace {

Outcome evalIn(const Project& project, const char* file, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"eval", project.path(file).toStdString()});
    return runWarplens(more);
}

} // namespace

TEST_CASE("headers are found as a compiler finds them, and read once under a guard") {
    const Project project(
        {{"main.cu", "#include \"a/near.h\"\n#include <size.h>\n#include \"a/../a/near.h\"\n"
                     "#include <cute/tensor.hpp>\n#ifdef WIDE\nconstexpr int n = Near<N>::twice + far;\n#endif\n"},
         {"a/near.h",
          "#pragma once\n#include \"size.h\"\ntemplate <int K> struct Near { static constexpr int twice = 2 * K; };"},
         {"a/size.h", "#ifndef A_SIZE_H\n#define A_SIZE_H\n#include \"near.h\"\n#define N 8\n#define WIDE\n#endif"},
         {"size.h", "constexpr int far = 1000;"},
         {"lib/size.h", "constexpr int far = 100;"},
         {"lib/cute/tensor.hpp", "static_assert(false);"}});
    const Outcome outcome = evalIn(project, "main.cu", {"--all", "-I", project.path("lib").toStdString()});
    CHECK(outcome.out == "n = 116\n");
    CHECK(outcome.err.empty());
}

TEST_CASE("an error in a header names its file and line, and a missing header is named") {
    const Project project({{"main.cu", "\n#include \"outer.h\"\nInt<bad>{}"},
                           {"outer.h", "#include \"inner.h\""},
                           {"inner.h", "\n\nconstexpr int bad = 1 / 0;"},
                           {"lost.cu", "#include \"gone.h\"\nInt<kRows>{}"},
                           {"loop.cu", "#include \"loop.h\"\n8:1"},
                           {"loop.h", "#include \"loop.h\"\n#include \"loop.h\""}});
    CHECK_CONTAINS(evalIn(project, "main.cu").err, "error: line 2: in inner.h, line 3: ");
    CHECK_CONTAINS(evalIn(project, "lost.cu").err, "the header gone.h was not found");
    CHECK_CONTAINS(evalIn(project, "loop.cu").err, "may include itself");
}

TEST_CASE("each form of import reaches the project's modules, whose names are their own") {
    const auto [source, expected] = GENERATE(table<std::string, std::string>({
        {"import kit.tiles\nkit.tiles.rows()", "_16"},
        {"import kit.tiles as t\nt.rows()", "_16"},
        {"from kit import tiles\nROWS = 3\ntiles.rows()", "_16"},
        {"from kit import WIDTH\nWIDTH", "_5"},
        {"from kit.tiles import *\nrows() + ROWS", "_32"},
        {"from kit.tiles import grow, rows\nROWS = 3\ngrow()\nrows() + ROWS", "_20"},
        {"from kit.tiles import Base\nclass Mine(Base):\n    pass\nMine(2).size", "_32"},
        {"from kit.tiles import make_layout\nmake_layout(4)", "_5"},
        {"from kit.deep.user import total\ntotal", "_21"},
        {"from kit import tiles\ntiles.coalesce(8)", "has no name 'coalesce'"},
        {"from kit import tiles\ndef helper():\n    return 1\ntiles.lost()", "in tiles.py, line 13: unknown name"},
    }));
    const Project project(
        {{"main.py", "import cutlass\n" + source},
         {"kit/__init__.py", "WIDTH = 5"},
         {"kit/deep/user.py", "from .. import WIDTH\nfrom ..tiles import rows\ntotal = rows() + WIDTH"},
         {"kit/tiles.py", "ROWS = 16\ndef rows():\n    return ROWS\ndef grow():\n    global ROWS\n    ROWS += 1\n"
                          "class Base:\n    def __init__(self, n):\n        self.size = n * rows()\n"
                          "def make_layout(n):\n    return n + 1\ndef lost():\n    return other.helper()\n"
                          "if __name__ == \"__main__\":\n    ROWS = 0"}});
    CAPTURE(source);
    const Outcome outcome = evalIn(project, "main.py");
    CHECK_CONTAINS(outcome.code == 0 ? outcome.out : outcome.err, expected + (outcome.code == 0 ? "\n" : ""));
}

TEST_CASE("a project's compile commands and its package give the folders and macros") {
    const Project project({{"src/k.cu", "#include <size.h>\nconstexpr int n = SCALE * size;"},
                           {"src/k.cuh", "#include <size.h>\nconstexpr int n = SCALE + size;"},
                           {"inc/size.h", "#ifdef GONE\n#error\n#endif\nconstexpr int size = 7;"},
                           {"build/flags.rsp", "-I../inc"},
                           {"pkg/__init__.py", ""},
                           {"pkg/sub/__init__.py", ""},
                           {"pkg/sub/main.py", "from pkg.sizes import n\nn"},
                           {"pkg/sizes.py", "n = 9"}});
    writeFile(
        project.path("build/compile_commands.json").toStdString(),
        R"([{"directory": ")" + project.path("build").toStdString() +
            R"(", "file": "../src/k.cu", "command": "nvcc -DGONE -D SCALE=3 -UGONE --options-file flags.rsp -c ../src/k.cu"}])");
    CHECK(evalIn(project, "src/k.cu").out == "21\n");
    CHECK(evalIn(project, "src/k.cuh").out == "10\n");
    CHECK(evalIn(project, "src/k.cu", {"-D", "SCALE=2"}).out == "14\n");
    CHECK(evalIn(project, "pkg/sub/main.py").out == "_9\n");
}

TEST_CASE("a trace takes the macros of the project's build") {
    requireNvrtc();
    const Project project({{"k.cu", "__global__ void k(int* a) { a[AT] = 1; }"}});
    writeFile(project.path("compile_commands.json").toStdString(),
              R"([{"directory": ")" + project.path(".").toStdString() +
                  R"(", "file": "k.cu", "command": "nvcc -DAT=4 -c k.cu"}])");
    std::vector<std::string> words{"trace", project.path("k.cu").toStdString(), "--grid", "1", "--block", "1", "--arg",
                                   "int[4]"};
    CHECK_CONTAINS(runWarplens(words).out, "out-of-bounds");
    words.insert(words.end(), {"-D", "AT=3"});
    CHECK(runWarplens(words).code == 0);
}

TEST_CASE("a picture carries the headers of its layout only on request, and a received one reads no other") {
    const Project project({{"src/main.cu", "#include \"rows.h\"\nLayout<Shape<Int<kRows>,_2>>{}"},
                           {"src/rows.h", "constexpr int kRows = 3;"},
                           {"src/got.warplens",
                            R"({"format": "warplens", "version": 1, "source": "#include \"rows.h\"\nInt<kRows>{}"})"}});
    const std::string picture = project.path("a.svg").toStdString();
    const std::string source = project.path("src/main.cu").toStdString();
    CHECK(runWarplens({"export", source, "-o", picture}).code == 0);
    CHECK_FALSE(contains(contentsOf(project.path("a.svg")), "kRows"));
    CHECK_CONTAINS(runWarplens({"export", source, "--source", "-o", picture}).err, "header rows.h");
    CHECK(evalIn(project, "a.svg").out == "(_3,_2):(_1,_3)\n");

    CHECK(evalIn(project, "src/got.warplens").code == 2);
    CHECK(evalIn(project, "src/got.warplens", {"--trust"}).out == "_3\n");
    CHECK(runWarplens({"export", source, "--format", "svg", "-o", project.path("src/rows.h").toStdString()}).code == 2);
}

TEST_CASE("the window follows a layout's header on disk, and takes its folder in a field", "[window]") {
    const Project project({{"main.cu", "#include \"rows.h\"\nLayout<Shape<Int<kRows>,_2>>{}"},
                           {"lib/rows.h", "constexpr int kRows = 3;"}});
    const WindowDriver driver;
    driver.tabs().openFile(project.path("main.cu"));
    CHECK_CONTAINS(driver.textOf("problems"), "rows.h was not found");
    driver.click("name");
    driver.type("sourceFolders", project.path("lib").toStdString() + "\r");
    const auto rows = [&] { return driver.workspace().figure()->grids.at(0).extent.rows; };
    CHECK(rows() == 3);
    writeFile(project.path("lib/rows.h").toStdString(), "constexpr int kRows = 16;");
    CHECK(QTest::qWaitFor([&] { return rows() == 16; }));
}

} // namespace warplens
