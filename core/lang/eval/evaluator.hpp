#pragma once

#include "core/base/diagnostic.hpp"
#include "core/cute/atoms/catalogue.hpp"
#include "core/hardware/architecture.hpp"
#include "core/lang/source/dialect.hpp"
#include "core/lang/value/value.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

struct EvaluationOptions {
    std::optional<Dialect> dialect;       ///< Detected when absent.
    std::vector<std::string> definitions; ///< `NAME=VALUE`, for names that the source gives no value.
    std::string select;                   ///< A name or an expression to take in place of the last statement.
    Architecture architecture;            ///< C++ is read as the compiler's device pass for it reads it.

    bool operator==(const EvaluationOptions&) const = default;
};

/// The definition by which a source follows the selected thread.
inline constexpr std::string_view threadName = "threadIdx.x";

/// The value that `options` gives `name`; empty if none.
[[nodiscard]] std::string definitionOf(const EvaluationOptions& options, std::string_view name);
/// Replaces that value, or takes it away if `value` is blank.
void define(EvaluationOptions& options, std::string_view name, std::string_view value);

struct Evaluation {
    Value subject;
    std::optional<Span> subjectSpan; ///< Absent when the subject is an expression from outside the source.
    std::vector<Diagnostic> warnings;
    bool followsThread = false; ///< It depends on `threadIdx.x`.
};

/// A name that the source sets.
struct NamedValue {
    /// `Traits::SmemLayout`. All but the last of several with one name end in `#1`, `#2`…. `select` takes it.
    std::string name;
    Span span; ///< Of its last word, where it is set.
    std::optional<Value> value;
    Diagnostic whyNot; ///< If it has no value.
    std::vector<std::string> missing;
    std::vector<Diagnostic> warnings; ///< What its value rests on.
};

/// The value on one line, or why there is none.
[[nodiscard]] std::string summaryOf(const NamedValue& named);

/// A name that the user may give a value.
struct Field {
    std::string name;
    std::string fallback;  ///< What holds without one. Empty if nothing does.
    bool isNeeded = false; ///< The subject has no value without it.

    bool operator==(const Field&) const = default;
};

/// What a source holds, whether or not its subject has a value.
struct Outline {
    Dialect dialect = Dialect::Cpp;
    Language language = Language::Cpp;
    std::vector<NamedValue> names; ///< In the order of the source.
    std::vector<Field> fields;
    std::vector<Diagnostic> faultyCopies; ///< The calls of `copy` that CuTe would not compile.
    std::optional<std::size_t> subject;   ///< Which of the names that is, if any.
    std::optional<Span> lastStatement;
    /// The last statement only happens to end a struct or a function, and was not put there to be drawn.
    bool endsInside = false;
    std::size_t end = 0; ///< Of the last statement that is inside no other.
};

/// Evaluates as much of a source as is asked for. `source` and `catalogue` must outlive it.
class Evaluator {
public:
    /// Throws InputError for input past a limit, and for a malformed definition.
    Evaluator(std::string_view source, const Catalogue& catalogue, const EvaluationOptions& options = {});
    Evaluator(const Evaluator&) = delete;
    Evaluator& operator=(const Evaluator&) = delete;
    ~Evaluator();

    /// Makes one of the outline's names the subject, or with "" the last statement. Any other text changes nothing.
    void choose(const std::string& name);

    /// Throws InputError, whose span, if it has one, lies in the source.
    [[nodiscard]] Evaluation subject();
    /// Throws likewise for what no subject could get past: a false `static_assert`, or a definition without a value.
    void requireSound();
    [[nodiscard]] Outline outline();

private:
    class State;

    std::unique_ptr<State> m_state;
};

/// The subject alone.
[[nodiscard]] Evaluation evaluate(std::string_view source, const Catalogue& catalogue,
                                  const EvaluationOptions& options = {});

} // namespace warplens
