#include "core/base/spelling.hpp"
#include "core/base/text.hpp"
#include "core/document/containers.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <array>

namespace warplens {

using namespace std::string_literals;

TEST_CASE("a file gives the same text however it was saved") {
    const auto [why, bytes] = GENERATE(table<std::string, std::string>({
        {"UTF-8", "4:1\n//\xC3\xA9"},
        {"with a byte-order mark", "\xEF\xBB\xBF"s + "4:1\n//\xC3\xA9"},
        {"CRLF", "4:1\r\n//\xC3\xA9"},
        {"CR", "4:1\r//\xC3\xA9"},
        {"Latin-1", "4:1\n//\xE9"},
        {"UTF-16LE", "\xFF\xFE"s + "4\0:\0"s + "1\0\r\0\n\0/\0/\0\xE9\0"s},
        {"UTF-16LE without a mark", "4\0:\0"s + "1\0\n\0/\0/\0\xE9\0"s},
        {"UTF-16BE", "\xFE\xFF\0"s + "4\0:\0"s + "1\0\n\0/\0/\0\xE9"s},
    }));
    CAPTURE(why);
    CHECK(decodeText(bytes) == "4:1\n//é");
}

TEST_CASE("binary and oversized input is refused") {
    CHECK_CONTAINS(errorOf([] { return decodeText("\x89PNG\r\n\x1A\n\0\0\0\r"s); }).message, "binary");
    CHECK_CONTAINS(errorOf([] { return openBytes(std::string(maxSourceBytes + 1, ' ')); }).message, "4 MiB");
    CHECK(openBytes(std::string(maxSourceBytes, ' ')).document.recipe.source.size() == maxSourceBytes);
}

TEST_CASE("carets stand under the span, counted in characters") {
    const std::string source = "first\n/*é*/ (4,8):(1,4,32)\nlast";
    const Diagnostic error{"too many", "drop one", Span{19, 27}};
    CHECK(render(error, "error", source) == "error: line 2: too many; drop one\n"
                                            "  /*é*/ (4,8):(1,4,32)\n"
                                            "              ^^^^^^^^\n");
}

TEST_CASE("a message about a very long line stays short and has no control characters") {
    const std::string source = std::string(5000, 'a') + "\x1B[2J" + std::string(5000, 'b');
    const std::string text = render({"bad", "", Span{5000, 5001}}, "error", source);
    CHECK(text.size() < 400);
    CHECK_FALSE(contains(text, "\x1B"));
}

TEST_CASE("suggestions are the closest names, and none when nothing is close") {
    constexpr auto names = std::to_array<std::string_view>({"coalesce", "complement", "composition"});
    CHECK(didYouMean("Compositon", names) == "did you mean composition?");
    CHECK(didYouMean("comp", names) == "did you mean complement or composition?");
    CHECK(didYouMean("banana", names).empty());
}

} // namespace warplens
