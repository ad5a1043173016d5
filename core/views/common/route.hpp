#pragma once

#include "core/lang/eval/evaluator.hpp"

#include <string>
#include <vector>

namespace warplens {

/// The shared-memory layouts and the copies that data should go through when it is verified, as names or expressions.
struct RouteText {
    std::vector<std::string> layouts;
    std::vector<std::string> copies;

    bool operator==(const RouteText&) const = default;
};

/// The values of the expressions in a RouteText.
struct Route {
    std::vector<Value> layouts;
    std::vector<Value> copies;
};

[[nodiscard]] bool isRouteLayout(const Value& value);
[[nodiscard]] bool isRouteCopy(const Value& value);

/// Returns the letters of a value's operands: "ABC" for an MMA, "SD" for a copy, and otherwise none.
[[nodiscard]] std::string_view operandsOf(const Value& value);

/// What an expression is meant to be.
struct Expectation {
    std::string_view kind; ///< Its name in an error message, such as "tiled copy".
    bool (*fits)(const Value&);
};

/// Throws InputError unless `value`, which `expression` has, is what was expected.
void requireFit(const std::string& expression, const Expectation& expected, const Value& value);

/// Writes `ATOM for MMA:OPERAND`, which stands for the copy that `make_tiled_copy_A`, `_B` or `_C` makes of the two.
/// It is no expression of C++ or Python, so it serves for both.
[[nodiscard]] std::string copyForOperand(std::string_view atom, std::string_view mma, Operand operand);

/// Evaluates an expression, or a text of copyForOperand(), with the source's names in scope. An empty one is the
/// source's subject. Throws InputError, without a span.
[[nodiscard]] Evaluation evaluatePart(const std::string& expression, const Expectation& expected,
                                      std::string_view source, EvaluationOptions options, const Catalogue& catalogue);

/// Evaluates each expression with the source's names in scope. Throws InputError, without a span.
[[nodiscard]] Route evaluateRoute(const RouteText& text, std::string_view source, const EvaluationOptions& options,
                                  const Catalogue& catalogue);

} // namespace warplens
