#include "core/document/route.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

namespace warplens {

bool isRouteLayout(const Value& value) {
    return hasLayout(value) && asShape(value).rank() >= 2;
}

bool isRouteCopy(const Value& value) {
    return value.get<TiledCopy>() != nullptr || value.get<ThreadCopy>() != nullptr;
}

Route evaluateRoute(const RouteText& text, std::string_view source, EvaluationOptions options,
                    const Catalogue& catalogue) {
    constexpr std::size_t mostParts = 6;
    if (text.layouts.size() + text.copies.size() > mostParts) {
        throw InputError("A and B each take one shared-memory layout, one copy into it and one out of it");
    }
    const auto valuesOf = [&](const std::vector<std::string>& expressions, std::string_view kind,
                              bool (*fits)(const Value&)) {
        std::vector<Value> values;
        for (const std::string& expression : expressions) {
            options.select = expression;
            try {
                values.push_back(evaluate(source, catalogue, options).subject);
            } catch (const InputError& error) {
                throw InputError(
                    fmt::format("for the {} '{}': {}", kind, shortened(expression, 80), error.diagnostic().message),
                    error.diagnostic().hint);
            }
            if (!fits(values.back())) {
                throw InputError(
                    fmt::format("'{}' is {}, and no {}", shortened(expression, 80), kindOf(values.back()), kind));
            }
        }
        return values;
    };
    return {valuesOf(text.layouts, "layout of rows and columns", isRouteLayout),
            valuesOf(text.copies, "tiled copy", isRouteCopy)};
}

} // namespace warplens
