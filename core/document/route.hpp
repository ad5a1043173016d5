#pragma once

#include "core/lang/evaluator.hpp"

#include <string>
#include <vector>

namespace warplens {

/// The shared-memory layouts and the copies that data should go through when it is verified, as names or expressions.
struct RouteText {
    std::vector<std::string> layouts;
    std::vector<std::string> copies;

    bool operator==(const RouteText&) const = default;
};

/// Their values.
struct Route {
    std::vector<Value> layouts;
    std::vector<Value> copies;
};

[[nodiscard]] bool isRouteLayout(const Value& value);
[[nodiscard]] bool isRouteCopy(const Value& value);

/// Each is evaluated with the source's names in scope. Throws InputError, without a span.
[[nodiscard]] Route evaluateRoute(const RouteText& text, std::string_view source, EvaluationOptions options,
                                  const Catalogue& catalogue);

} // namespace warplens
