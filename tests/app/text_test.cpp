// Bytes into text on the way in, and text into bytes that cannot steer a terminal on the way out.

#include "app/platform/files/files.hpp"
#include "core/base/text.hpp"
#include "tests/app/kernels.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <QTemporaryDir>

namespace warplens {
namespace {

using namespace std::string_literals;

std::string withLineEnds(std::string_view text, std::string_view ending) {
    std::string changed;
    for (const char letter : text) {
        changed += letter == '\n' ? ending : std::string_view(&letter, 1);
    }
    return changed;
}

std::string asUtf16(std::string_view latin1, bool isBigEndian) {
    std::string bytes = isBigEndian ? "\xFE\xFF" : "\xFF\xFE";
    for (const char letter : latin1) {
        bytes += isBigEndian ? std::string{'\0', letter} : std::string{letter, '\0'};
    }
    return bytes;
}

bool canSteerTerminal(const std::string& text) {
    return text.find_first_of("\x1B\a\r\b\x7F\x9B") != std::string::npos;
}

} // namespace

TEST_CASE("a file gives the same text however it was saved") {
    const auto [why, bytes] = GENERATE(table<std::string, std::string>({
        {"UTF-8", "4:1\n//\xC3\xA9"},
        {"with a byte-order mark", "\xEF\xBB\xBF"s + "4:1\n//\xC3\xA9"},
        {"CRLF", "4:1\r\n//\xC3\xA9"},
        {"CR", "4:1\r//\xC3\xA9"},
        {"UTF-16LE", "\xFF\xFE"s + "4\0:\0"s + "1\0\r\0\n\0/\0/\0\xE9\0"s},
        {"UTF-16BE", "\xFE\xFF\0"s + "4\0:\0"s + "1\0\n\0/\0/\0\xE9"s},
    }));
    CAPTURE(why);
    CHECK(decodeText(bytes) == "4:1\n//é");
}

TEST_CASE("a byte that is no UTF-8 takes no line with it, and binary data is refused") {
    CHECK(decodeText("//\xE9\n4:1") == "//\uFFFD\n4:1");
    CHECK_CONTAINS(errorOf([] { return decodeText("\x89PNG\r\n\x1A\n\0\0\0\r"s); }).message, "binary");
    CHECK_CONTAINS(errorOf([] { return decodeText("4\0:\0"s); }).hint, "byte-order mark");
}

TEST_CASE("a document opens the same however it was saved again") {
    const std::string clean = R"({"format": "warplens", "version": 1, "view": null, "source": "a\r\nb"})";
    for (const std::string& bytes :
         {"\xEF\xBB\xBF" + clean, "\r\n" + replaced(clean, ", ", ",\r\n\t") + "\r\n", asUtf16(clean, false)}) {
        CHECK(openBytes(bytes).document == Document{{"a\nb"}});
    }
}

TEST_CASE("every pasted case gives its clean result however the file was saved") {
    for (const Row& row : rowsOf("pasted.jsonl")) {
        const std::string& clean = row.at("input");
        if (row.contains("error") || std::ranges::any_of(clean, [](char byte) { return byte < 0 || byte == '\r'; })) {
            continue;
        }
        CAPTURE(clean);
        const bool isPython = Evaluator(clean, catalogue()).outline().language == Language::Python;
        const std::string commented = (isPython ? "# Gr\xF6\xDF"
                                                  "e\n"
                                                : "// Gr\xF6\xDF"
                                                  "e\n") +
                                      clean;
        const std::string windows = withLineEnds(commented, "\r\n");
        for (const std::string& bytes : {"\xEF\xBB\xBF" + clean, withLineEnds(clean, "\r"), commented, windows,
                                         asUtf16(windows, false), asUtf16(commented, true)}) {
            CHECK(toString(evaluate(decodeText(bytes), catalogue()).subject) == row.at("expect"));
        }
    }
}

TEST_CASE("no control character of the user's reaches the terminal") {
    requireNvrtc();
    const QTemporaryDir folder;
    writeFile(folder.filePath("k.cu").toStdString(),
              "// \x1B]0;title\a \xC2\x9B"
              "2J\n__global__ void k(int* a) { printf(\"\\033[2J\\r\\177\\233\"); *a = 1; }\n");
    const std::string command =
        GENERATE(as<std::string>(), "trace k.cu --grid 1 --block 1 --arg 'int[1]'",
                 "trace k.cu --grid 1 --block 1 --arg 'int[1]' --json", "show k.cu --grid 1 --block 1 --arg 'int[1]'",
                 "code k.cu --stage cuda", R"(eval 8:1 $'--\e[2J')", R"(eval $'./\e[2J\x9b.h')", R"(atoms $'\e[2J')",
                 R"(export 8:1 -D $'A=1/*\e[2J*/' --source -o a.svg)");
    const Outcome outcome = runScript("warplens " + command, folder.path());
    CAPTURE(command);
    CHECK_CONTAINS(outcome.out + outcome.err, "2J");
    CHECK_FALSE(canSteerTerminal(outcome.out + outcome.err));
}

TEST_CASE("a list that is cut says so") {
    std::string mmas;
    for (int stride = 2; stride < 27; ++stride) {
        mmas += QString("auto m%1 = make_tiled_mma(SM80_16x8x16_F16F16F16F16_TN{}, Layout<Shape<Int<%1>,_1,_1>, "
                        "Stride<Int<%1>,_1,_1>>{});\n")
                    .arg(stride)
                    .toStdString();
    }
    CHECK_CONTAINS(runWarplens({"eval", "--all", mmas}).err, " more warnings");
    requireNvrtc();
    std::string arrays;
    for (int number = 0; number < 30; ++number) {
        arrays += QString("__shared__ int s%1[2]; s%1[0] = 1; ").arg(number).toStdString();
    }
    CHECK_CONTAINS(
        runWarplens({"show", "-", "--grid", "1", "--block", "1"}, "__global__ void k() {" + arrays + "}").out,
        "Only 24 of 30 arrays are drawn");
}

TEST_CASE("show lists a trace's findings, and export warns of them") {
    requireNvrtc();
    const std::string racy = "__global__ void k(int* a) {\n*a = threadIdx.x; }";
    for (const char* subject : {"arrays", "launch", "graph"}) {
        const Texts launch{"-", "--grid", "1", "--block", "2", "--arg", "int[1]", "--subject", subject};
        const auto run = [&](Texts words) {
            words.insert(words.end(), launch.begin(), launch.end());
            return runWarplens(words, racy);
        };
        CHECK(run({"show"}).code == 1);
        CHECK_CONTAINS(run({"show"}).out, "line 2: race");
        CHECK_CONTAINS(run({"show", "--json"}).out, "line 2: race");
        CHECK_CONTAINS(run({"export", "--format", "svg", "-o", "-"}).err, "warning: line 2: race");
    }
}

} // namespace warplens
