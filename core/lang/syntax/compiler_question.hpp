#pragma once

#include "core/base/diagnostic.hpp"

#include <compare>
#include <cstdint>
#include <map>
#include <string>

namespace warplens {

/// Something in a C++ source that warplens cannot evaluate, and that the real compiler can be asked for.
struct CompilerQuestion {
    enum class Kind : std::uint8_t {
        Type,
        Constant,   ///< The answer is its value.
        Member,     ///< It is a type or a constant in a class, whose name follows the last `::`.
        Expression, ///< The answer is its type.
    };

    std::string spelling; ///< How it would be written after the end of the source.
    Kind kind = Kind::Type;

    auto operator<=>(const CompilerQuestion&) const = default;
};

/// The compiler's answers as C++ text, by the spelling of their questions.
using CompilerAnswers = std::map<std::string, std::string>;

/// Returns the warning that marks a value as resting on the compiler's answer for `spelling`.
[[nodiscard]] Diagnostic compilerAnswerNote(std::string_view spelling, std::optional<Span> span = {});

} // namespace warplens
