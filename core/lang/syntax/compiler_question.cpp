#include "core/lang/syntax/compiler_question.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

namespace warplens {

Diagnostic compilerAnswerNote(std::string_view spelling, std::optional<Span> span) {
    // The arguments of a template are long, and the same for all its members.
    const std::size_t owner = spelling.rfind(">::");
    const std::string name =
        owner == std::string_view::npos
            ? shortened(spelling, 80)
            : fmt::format("{}<…{}", spelling.substr(0, spelling.find('<')), spelling.substr(owner));
    return {fmt::format("this is the compiler's answer for {}, which warplens cannot work out itself",
                        name.substr(name.starts_with("::") ? 2 : 0)),
            {},
            span};
}

} // namespace warplens
