#include "core/kernel/trace/template_arguments.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

namespace warplens::trace {

std::vector<std::string> templateArgumentsOf(std::string_view name) {
    const std::size_t open = name.find('<');
    const std::size_t close = name.rfind('>');
    std::vector<std::string> arguments;
    if (close == std::string_view::npos || open >= close) {
        return arguments;
    }
    int brackets = 0;
    int angles = 0;
    for (std::size_t at = open + 1, start = at; at <= close; ++at) {
        if (name.substr(at).starts_with("<<")) {
            ++at; // A shift.
            continue;
        }
        const char character = name[at];
        brackets += static_cast<int>(character == '(' || character == '{') -
                    static_cast<int>(character == ')' || character == '}');
        angles += brackets == 0 ? static_cast<int>(character == '<') - static_cast<int>(character == '>') : 0;
        if (at == close || (character == ',' && brackets == 0 && angles <= 0)) {
            arguments.emplace_back(trimmed(name.substr(start, at - start)));
            start = at + 1;
        }
    }
    return arguments;
}

std::string withTemplateArguments(std::string_view name, std::span<const std::string> arguments) {
    while (!arguments.empty() && arguments.back().empty()) {
        arguments = arguments.first(arguments.size() - 1);
    }
    return arguments.empty() ? std::string(name) : fmt::format("{}<{}>", name, join(arguments, ", "));
}

} // namespace warplens::trace
