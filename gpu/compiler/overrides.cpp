#include "gpu/compiler/overrides.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "gpu/compiler/compilation.hpp"
#include "gpu/compiler/source_tokens.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::compiler {
namespace {

std::string_view nameIn(std::string_view definition) {
    return definition.substr(0, definition.find_first_of("=("));
}

/// From "a.h(7): warning" or "a.h:7: warning".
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
    const SourceTokens tokens(text);
    const std::vector<std::string_view>* undefinition = nullptr;
    for (const std::vector<std::string_view>& directive : tokens.directives) {
        const bool isNamed = directive.size() > 1 && std::ranges::count(definitions, directive[1], nameIn) > 0;
        if (isNamed && directive[0] == "define" && undefinition != nullptr && (*undefinition)[1] == directive[1]) {
            const auto isBetween = [&](std::string_view token) {
                return token.data() > undefinition->front().data() && token.data() < directive[0].data();
            };
            // A `#` alone is a directive that does nothing.
            for (const std::string_view token : *undefinition) {
                std::fill_n(text.begin() + (token.data() - text.data()),
                            std::ranges::any_of(tokens.code, isBetween) ? 0 : token.size(), ' ');
            }
        }
        if (isNamed && directive[0] == "undef") {
            undefinition = &directive;
        } else if (directive.empty() || directive[0] != "endif") {
            undefinition = nullptr;
        }
    }
    return text;
}

std::vector<std::string> overridesIn(std::string_view log, std::span<const std::string> definitions) {
    const std::vector<std::string_view> lines = split(log, "\n");
    std::vector<std::string> sentences;
    for (const std::string& definition : definitions) {
        // As NVRTC and as GCC say it.
        const auto warning = std::ranges::find_if(lines, [&](std::string_view line) {
            return !line.starts_with(' ') && !line.starts_with("warplens-sycl") && !line.starts_with("<command") &&
                   (holds(line, fmt::format("redefinition of macro \"{}\"", nameIn(definition))) ||
                    holds(line, fmt::format("\"{}\" redefined", nameIn(definition))));
        });
        if (warning != lines.end()) {
            sentences.push_back(fmt::format("-D {} is overridden: the source defines {} anew{}.",
                                            shortened(definition, 80), nameIn(definition), placeOf(*warning)));
        }
    }
    return sentences;
}

} // namespace warplens::compiler
