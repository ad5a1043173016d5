#pragma once

#include "core/atoms/catalogue.hpp"
#include "core/base/diagnostic.hpp"
#include "core/base/names.hpp"
#include "core/lang/value.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// Decides what a bare integer is: dynamic in C++, static in Python, and in printed notation static unless the text
/// marks its static integers with `_`.
enum class Dialect : std::uint8_t { Cpp, Python, Printed };
inline constexpr Names<Dialect, 3> dialectNames{"a dialect", {"cpp", "python", "printed"}};

struct EvaluationOptions {
    std::optional<Dialect> dialect;       ///< Detected when absent.
    std::vector<std::string> definitions; ///< `NAME=VALUE`, in scope before the first statement.
    std::string select;                   ///< An expression to take as the subject, in place of the last statement.

    bool operator==(const EvaluationOptions&) const = default;
};

struct Binding {
    std::string name;
    Value value;
    bool isType = false;
};

struct Evaluation {
    Value subject;
    std::optional<Span> subjectSpan; ///< Absent when the subject was selected from outside the source.
    std::vector<Binding> names;      ///< In the order of their definition.
    std::vector<Diagnostic> warnings;
};

/// Throws InputError, whose span, if it has one, lies in `source`.
[[nodiscard]] Evaluation evaluate(std::string_view source, const Catalogue& catalogue,
                                  const EvaluationOptions& options = {});

} // namespace warplens
