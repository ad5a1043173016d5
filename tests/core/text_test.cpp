#include "core/base/spelling.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/document/containers.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <array>

namespace warplens {

TEST_CASE("oversized source is refused") {
    CHECK_CONTAINS(errorOf([] { return openText(std::string(maxSourceBytes + 1, ' ')); }).message, "4 MiB");
    CHECK(openText(std::string(maxSourceBytes, ' ')).document.recipe.source.size() == maxSourceBytes);
}

TEST_CASE("a list has its whole words and no others, be it a literal or not") {
    const std::string text = "if iff ( <<= x else_";
    for (const WordList& words : {WordList("if iff ( <<= x else_"), WordList(text)}) {
        for (const std::string_view word : split(text, " ")) {
            CHECK(words.contains(word));
        }
        for (const std::string_view word : {"", " ", "i", "ff", "<<", "=", "else", "else__", "X"}) {
            CHECK_FALSE(words.contains(word));
        }
    }
}

TEST_CASE("a confined source reads only below the folders that were allowed") {
    const FileAccess access{"/home/a/doc", true, {"/opt/include/", "/home/a/doc/sub"}};
    const auto [name, path] = GENERATE(table<std::string, std::string>({
        {"/opt/include/a/../b.h", "/opt/include/b.h"},
        {"sub/a.h", "/home/a/doc/sub/a.h"},
        {"/opt/include/../secret.h", ""},
        {"/opt/include2/a.h", ""},
        {"beside.h", ""},
        {"sub/../../keys.h", ""},
    }));
    CHECK(access.pathOf(name).value_or("") == path);
    CHECK(FileAccess{"/home/a/doc"}.pathOf(name));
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
