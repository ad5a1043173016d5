#include "core/kernel/compiler/overrides.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/compiler/compilation.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::compiler {
namespace {

std::string_view nameIn(std::string_view definition) {
    return definition.substr(0, definition.find_first_of("=("));
}

/// Turns the start of a warning, "a.h(7): warning" or "a.h:7: warning", into words for its place.
std::string placeOf(std::string_view warning) {
    const std::vector<std::string_view> parts = split(warning, "():");
    if (parts.size() < 2) {
        return {};
    }
    return fmt::format(" on line {}{}", parts[1],
                       parts[0].ends_with(mainName) ? ""
                                                    : " of " + std::string(parts[0].substr(parts[0].rfind('/') + 1)));
}

} // namespace

std::string withPlainRedefinitions(std::string text, std::span<const std::string> definitions) {
    if (definitions.empty() || !holds(text, "undef")) {
        return text;
    }
    const std::string original = text;
    const frontend::LexedFile file(original);
    TokenSpan undefinition;
    for (const TokenSpan part : file.parts()) {
        const std::string_view word = directiveOf(part);
        const bool isNamed = part.size() > 2 && std::ranges::count(definitions, part[2].text, nameIn) > 0;
        if (isNamed && word == "define" && !undefinition.empty() && undefinition[2].is(part[2].text)) {
            // A `#` alone is a directive that does nothing.
            for (const Token& token : undefinition.subspan(1)) {
                text.replace(token.span.begin, token.span.end - token.span.begin, token.span.end - token.span.begin,
                             ' ');
            }
        }
        if (word != "endif") {
            undefinition = isNamed && word == "undef" ? part : TokenSpan();
        }
    }
    return text;
}

std::vector<std::string> overridesIn(std::string_view log, std::span<const std::string> definitions) {
    const std::vector<std::string_view> lines = split(log, "\n");
    std::vector<std::string> sentences;
    for (const std::string& definition : definitions) {
        // NVRTC and GCC word this warning differently.
        const auto warning = std::ranges::find_if(lines, [&](std::string_view line) {
            return !line.starts_with(' ') && !line.starts_with("warplens-sycl") && !line.starts_with("<command") &&
                   (holds(line, fmt::format("redefinition of macro \"{}\"", nameIn(definition))) ||
                    holds(line, fmt::format("\"{}\" redefined", nameIn(definition))));
        });
        if (warning != lines.end()) {
            sentences.push_back(fmt::format("The definition {} is overridden: the source defines {} again{}.",
                                            shortened(definition, 80), nameIn(definition), placeOf(*warning)));
        }
    }
    return sentences;
}

} // namespace warplens::compiler
